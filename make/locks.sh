#!/bin/sh
# Pins every dependency for each supported Python, to versions with wheels for the oldest board.
# evdev has none, and is compiled in seconds.
# Versions that are already pinned stay, unless the arguments, which go to uv, say otherwise.
# There are no hashes: Raspberry Pi OS adds an index that has its own builds of the same versions.
set -eu
for python in 3.10 3.11 3.12 3.13; do
    echo 'setuptools>=77' | "${UV:-uv}" pip compile --quiet pyproject.toml - \
        --python-version $python --python-platform aarch64-manylinux_2_35 --only-binary :all: \
        --no-binary evdev \
        --no-python-downloads --no-annotate --custom-compile-command 'make locks' \
        --output-file systemd/locks/python$python.txt "$@"
done
