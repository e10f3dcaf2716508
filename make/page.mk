TEST_PACKAGES += chromium

.PHONY: screenshot

screenshot: $(VENV)/.dev test-packages ## Retake the picture in docs/setup-page.md
	$(BIN)/python -m tests.setup_page.screenshot docs/setup-page.webp
