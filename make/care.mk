HOME_ASSISTANT := build/home-assistant

.PHONY: test-unseen-room test-week test-crashes test-fleet test-home-assistant

test-crashes: $(VENV)/.dev test-packages ## Kill node or broker at random moments, in 100 (or RUNS=n) runs
	$(BIN)/pytest -m '' --numprocesses 2 tests/daemon/test_crashes.py

test-fleet: $(VENV)/.dev test-packages ## Restart a broker under 200 nodes' links, and time it
	$(BIN)/pytest -s tests/link/test_fleet.py

# Home Assistant needs a newer Python than most systems have.
$(HOME_ASSISTANT)/.ready:
	@command -v micromamba >/dev/null || { echo "This needs micromamba: see mamba.readthedocs.io" >&2; exit 1; }
	micromamba create --yes --quiet --prefix $(abspath $(HOME_ASSISTANT)) --channel conda-forge python=3.14 pip
	$(HOME_ASSISTANT)/bin/pip install --quiet 'homeassistant==2026.12.2' paho-mqtt==2.1.0 aiohasupervisor==0.11.0 pillow
	touch $@

test-home-assistant: $(VENV)/.dev test-packages $(HOME_ASSISTANT)/.ready ## Try discovery and the blueprint in Home Assistant
	HOME_ASSISTANT_PYTHON=$(HOME_ASSISTANT)/bin/python $(BIN)/pytest -m extended tests/home_assistant

test-week: $(VENV)/.dev pretrained ## Simulate a week of ordinary life, whole nights, and planted emergencies
	$(BIN)/pytest -m '' tests/care/test_days.py

build/unseen-room.onnx: edge/penumbra/recognition/home.onnx | $(VENV)/.dev
	mkdir -p build
	$(BIN)/penumbra train $(DATA)/home --leave-out le2i-coffee-room --out $@

test-unseen-room: build/unseen-room.onnx test-packages ## Alert on a real fall with a model that never saw its room
	PENUMBRA_MODEL_WITHOUT_ROOM=$(abspath $<) $(BIN)/pytest -m extended tests/daemon/test_run.py

.PHONY: test-before-a-fall
test-before-a-fall: $(VENV)/.dev pretrained ## Measure the weekly note on generated months, and the bed alert on real clips
	$(BIN)/pytest -s -m extended tests/hub/test_months.py
	$(BIN)/python -m benchmarks.bed_alert $(DATA) --sit 10
