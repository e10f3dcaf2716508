TEST_PACKAGES += strace

.PHONY: audit bench-anonymize test-masks

audit: $(VENV)/.demo ## Measure what each picture gives away, and fail on a leak
	$(BIN)/penumbra fetch-encoder
	$(BIN)/python -m penumbra_calibration.audit $(DATA) $(CHECKS) $(if $(HEADS),--heads $(HEADS))

bench-anonymize: $(VENV)/.demo ## Time each anonymize method at 320x240
	$(BIN)/python benchmarks/deidentify.py $(DATA)/people-masks/hallandmonitor.mp4

test-masks: $(VENV)/.dev ## Check anonymize against the true masks of real video
	$(BIN)/pytest -m extended tests/anonymizer
