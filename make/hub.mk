HUB_TOOLS := build/hub-tools

.PHONY: hub-tools bench-hub test-hub-kills hub-screenshot

test: hub-tools

hub-tools:
	@sh make/hub-tools.sh $(HUB_TOOLS)

bench-hub: $(VENV)/.dev test-packages hub-tools ## Measure the hub, in 80 minutes. ARGS=--help lists the parts
	@$(BIN)/python -m benchmarks.hub $(ARGS)

test-hub-kills: $(VENV)/.dev test-packages hub-tools ## Kill hub, broker or ntfy 200 times during alerts
	$(BIN)/pytest -s -m extended tests/hub/test_kills.py

hub-screenshot: $(VENV)/.dev test-packages ## Retake the dashboard's picture in the README
	$(BIN)/python -m tests.hub.screenshot docs/guide/hub.webp
