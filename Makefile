PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
DATA ?= ../shared/data
BUILD_INPUTS := pyproject.toml setup.py $(shell find firmware -name '*.[ch]')

# Debian packages that the tests need. Each file in make/ adds its own.
TEST_PACKAGES := mosquitto

QUICK_TESTS := tests/care tests/contract tests/settings tests/link/test_outbox.py \
	$(filter-out %browser.py %dashboard.py,$(shell grep -l hub_core tests/hub/test_*.py)) \
	--ignore-glob='*/test_days.py' --ignore-glob='*/test_real_video.py'

.DEFAULT_GOAL := help
.PHONY: help demo test test-quick check reference test-packages pretrained model head weights evaluate clean

help: ## List these targets
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | sort | expand -t 20

include $(wildcard make/*.mk)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[demo]'
	touch $@

$(VENV)/.dev: $(BUILD_INPUTS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[demo,dev]'
	touch $@ $(VENV)/.demo

# Without a network the demonstration goes on, from motion and silhouettes alone.
demo: $(VENV)/.demo ## Play a generated fall through the node and an embedded broker
	-$(BIN)/penumbra fetch-encoder --small
	$(BIN)/penumbra demo --still-body

test-packages:
	@sh make/debian-packages.sh $(TEST_PACKAGES)

pretrained: $(VENV)/.dev
	$(BIN)/penumbra fetch-encoder

test: $(VENV)/.dev test-packages pretrained ## Run the tests
	$(BIN)/pytest --numprocesses 3 --dist worksteal

test-quick: $(VENV)/.dev ## Test the parts that need no video, model, broker or browser
	$(BIN)/pytest -q --numprocesses 2 --dist worksteal $(QUICK_TESTS)

check: $(VENV)/.dev ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(VENV)/.demo ## Write docs/schemas and the tables of docs/reference from the code
	$(BIN)/python docs/generate.py

model: $(VENV)/.demo ## Rebuild the shipped model from $(DATA)/home
	$(BIN)/penumbra train $(DATA)/home --mocap $(DATA)/mocap --out edge/penumbra/recognition/home.onnx

head: $(VENV)/.demo ## Rebuild the head that reads postures from the encoder
	$(BIN)/penumbra fetch-encoder --small
	$(BIN)/python -m penumbra_calibration.looks $(DATA)/home $(DATA)/hmdb51

weights: $(VENV)/.demo ## Refit the belief's weights, and count the rings with each room left out
	$(BIN)/penumbra fetch-encoder
	$(BIN)/python -m penumbra_calibration.belief $(DATA) build/belief

evaluate: $(VENV)/.demo ## Measure the model card's figures; takes about two hours
	$(BIN)/penumbra fetch-encoder
	mkdir -p build
	$(BIN)/penumbra evaluate $(DATA)/home --mocap $(DATA)/mocap --as-one-room gmdcsa24 \
		--worse-cameras --learning --train-looks $(DATA)/hmdb51 --report build/home.html
	$(BIN)/penumbra evaluate $(DATA)/other-rooms --also $(DATA)/several-people \
		--also $(DATA)/nuisance --model edge/penumbra/recognition/home.onnx --report build/other.html
	$(BIN)/penumbra evaluate $(DATA)/weizmann --report build/weizmann.html
	$(BIN)/penumbra evaluate $(DATA)/hmdb51 --copies 2 --report build/hmdb51.html

clean: ## Remove the environment and all that was built
	rm -rf $(VENV) build dist *.egg-info
	find edge -name '*.so' -delete
