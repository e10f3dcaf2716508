TEST_PACKAGES += chromium

.PHONY: screenshot

screenshot: $(VENV)/.dev test-packages ## Retake the picture in docs/guide/first-week.md
	$(BIN)/python -m tests.setup_page.screenshot docs/guide/setup-page.webp
