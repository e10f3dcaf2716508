.PHONY: test-container test-outside

build/compose:
	micromamba create --yes --quiet --prefix $(abspath $@) --channel conda-forge docker-compose

test-container: $(VENV)/.dev test-packages hub-tools build/compose ## As root: build the image, and play a fall through it
	@sh make/debian-packages.sh buildah debootstrap
	$(BIN)/pytest -m extended -s tests/container

test-outside: $(VENV)/.dev ## As root: reach the dashboard through WireGuard, between network namespaces
	@sh make/debian-packages.sh curl iproute2 qrencode wireguard-go wireguard-tools
	$(BIN)/pytest -m extended -s tests/appliance/test_from_outside.py
