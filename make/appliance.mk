TEST_PACKAGES += gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
TEST_PACKAGES += gir1.2-gst-rtsp-server-1.0 gstreamer1.0-plugins-good gstreamer1.0-tools python3-gi
TEST_PACKAGES += shellcheck systemd

EXTENDED := $(BIN)/pytest -m extended -s

.PHONY: install uninstall endurance test-install test-packaging test-stalls test-damage
.PHONY: locks test-locks test-drill test-setup

install: ## With sudo: install or upgrade the service; CAMERA=name adds a camera, HUB=1 the hub
	@systemd/install.sh

uninstall: ## With sudo: remove the service; PURGE=1 also removes settings and state
	@systemd/uninstall.sh

endurance: $(VENV)/.dev test-packages ## Play 24 hours (or HOURS=n) of falls and faults at full speed
	$(EXTENDED) tests/appliance/test_endurance.py

test-damage: $(VENV)/.dev ## Harm each stored file in 1000 seeded ways
	SWEEP=1000 $(BIN)/pytest --timeout 0 tests/stored

test-stalls: $(VENV)/.dev test-packages ## Stall cameras under the daemon, also over real falls
	$(EXTENDED) tests/appliance/test_unattended.py tests/appliance/test_stalls.py

test-install: $(VENV)/.dev pretrained ## As root: install into a throw-away Debian, and boot it in qemu
	@sh make/debian-packages.sh debootstrap e2fsprogs qemu-system-x86
	$(EXTENDED) tests/appliance/test_installer.py

test-drill: $(VENV)/.dev hub-tools pretrained ## As root: faults and upgrades under real systemd, also from 0.2.0
	@sh make/debian-packages.sh debootstrap e2fsprogs qemu-system-x86
	$(EXTENDED) tests/appliance/test_released_upgrade.py \
		tests/appliance/test_installer.py::test_under_real_systemd

test-setup: $(VENV)/.dev test-packages hub-tools pretrained ## As root: join 40 boards; install and set up a throw-away Debian
	@sh make/debian-packages.sh debootstrap e2fsprogs qemu-system-x86
	$(EXTENDED) tests/wizard tests/appliance/test_setup.py

locks: $(VENV)/.dev ## Bring the installer's lock files up to pyproject.toml; UPGRADE=1 takes the newest
	UV=$(BIN)/uv sh make/locks.sh $(if $(UPGRADE),--upgrade)

test-locks: $(VENV)/.dev test-packages ## Install each lock file with its Python, and run a node's tests in it
	$(EXTENDED) tests/appliance/test_locks.py

test-packaging: $(VENV)/.dev test-packages ## Resolve aarch64 wheels; run from a wheel and a git URL
	$(EXTENDED) tests/appliance/test_wheels.py tests/appliance/test_packaging.py
