.PHONY: sentences

# Apart from the environment, since nothing else needs it.
build/sentencepiece: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --target $@ sentencepiece

sentences: $(VENV)/.demo build/sentencepiece ## Embed the second check's sentences; downloads 813 MB
	PYTHONPATH=build/sentencepiece $(BIN)/python -m penumbra_calibration.checks
