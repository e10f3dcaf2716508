PEERS := build/peers
ARM := build/arm
BENCH_PACKAGES := mosquitto gir1.2-gst-rtsp-server-1.0 gstreamer1.0-plugins-good python3-gi
BENCH_PACKAGES += libgl1 libglib2.0-0 # for the OpenCV that MediaPipe brings

.PHONY: bench bench-arm bench-kernel bench-late bench-memory bench-motion bench-packages

# Motion is unpacked, not installed: its package would start a service that records the camera.
$(PEERS)/.motion:
	mkdir -p $(PEERS)
	@sh make/debian-packages.sh $$(apt-cache depends motion | awk '/Depends: lib/ { print $$2 }')
	cd $(PEERS) && apt-get download -qq motion && dpkg-deb --extract motion_*.deb motion && rm motion_*.deb
	touch $@

# This release carries its pose model. It runs on Python 3.12 at the newest.
$(PEERS)/.pose:
	$(PYTHON) -m venv $(PEERS)/pose
	$(PEERS)/pose/bin/pip install --quiet --disable-pip-version-check mediapipe==0.10.14
	touch $@

bench-packages:
	@sh make/debian-packages.sh $(BENCH_PACKAGES)

bench: $(VENV)/.demo pretrained bench-packages $(PEERS)/.motion $(PEERS)/.pose ## Measure CPU, memory and delays; DATA may be one clip
	@$(BIN)/python -m benchmarks $(DATA) $(PEERS)

bench-motion: $(VENV)/.demo pretrained bench-packages $(PEERS)/.motion ## Only compare CPU and memory with Motion
	@$(BIN)/python -m benchmarks --only-motion $(DATA) $(PEERS)

bench-memory: $(VENV)/.demo pretrained bench-packages ## Measure a node's memory at rest and at its peak
	@$(BIN)/python -m benchmarks.memory $(DATA)

bench-late: $(VENV)/.demo pretrained ## Count the videos that ring otherwise when the models answer late
	@$(BIN)/python -m benchmarks.late_answers $(DATA)/other-rooms

bench-kernel: $(VENV)/.demo ## Time the entropy kernel against the literal FFT
	@$(BIN)/python -m benchmarks.kernel $(DATA)

$(ARM)/count.so: benchmarks/arm/set-up.sh benchmarks/arm/count.c | $(BIN)/python
	@sh make/debian-packages.sh gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
	sh benchmarks/arm/set-up.sh $(ARM) $(BIN)/python

bench-arm: $(VENV)/.demo pretrained $(ARM)/count.so ## Count the pipeline's instructions on emulated 64-bit ARM
	@$(BIN)/python -m benchmarks.arm $(DATA) $(ARM)
