TEST_PACKAGES += strace

.PHONY: audit bench-anonymize test-masks

audit: $(VENV)/.demo ## Measure what each thumbnail style and anonymize method gives away
	$(BIN)/python -m penumbra_calibration.audit $(DATA)

bench-anonymize: $(VENV)/.demo ## Time each anonymize method at 320x240
	$(BIN)/python benchmarks/deidentify.py $(DATA)/people-masks/hallandmonitor.mp4

test-masks: $(VENV)/.dev ## Check anonymize against the true masks of real video
	$(BIN)/pytest -m extended tests/privacy/file_tool
