TEST_PACKAGES += chromium

.PHONY: screenshot test-languages

test-languages: $(VENV)/.dev test-packages ## Open both pages in each of the six languages
	$(BIN)/pytest -m extended tests/setup_page/test_languages.py tests/hub/test_languages.py

screenshot: $(VENV)/.dev test-packages ## Retake the picture in docs/guide/first-week.md
	$(BIN)/python -m tests.setup_page.screenshot docs/guide/setup-page.webp
