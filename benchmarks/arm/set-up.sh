#!/bin/sh
# Unpacks Debian's Python for 64-bit ARM and the daemon's wheels into a folder, and builds the
# instruction counter. It needs no root, and leaves the system's packages alone.
set -eu
folder=$(realpath --canonicalize-missing "$1")
python=$2
mkdir -p "$folder/apt/lists/partial" "$folder/apt/archives/partial" "$folder/root"
: > "$folder/apt/status"

arm_apt() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1 \
        -o APT::Sandbox::User="$(id -un)" -o Dir::State="$folder/apt" -o Dir::Cache="$folder/apt" \
        -o Dir::State::status="$folder/apt/status" "$@"
}
arm_apt update
arm_apt install --yes --download-only --no-install-recommends python3 libpython3-dev libstdc++6
for package in "$folder"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$folder/root"; done

# ONNX Runtime crashes on the host's description of its processor. The emulator prefers this one.
mkdir -p "$folder/root/proc"
for core in $(seq 0 $(($(nproc --all) - 1))); do
    printf 'processor\t: %s\nCPU implementer\t: 0x41\nCPU architecture: 8\n' "$core"
    printf 'CPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n'
done > "$folder/root/proc/cpuinfo"

version=$(readlink "$folder/root/usr/bin/python3")
"$python" -m pip install --quiet --disable-pip-version-check --target "$folder/wheels" --upgrade \
    --only-binary :all: --python-version "${version#python}" \
    --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 \
    av click numpy onnxruntime 'opencv-python-headless<5' paho-mqtt pillow pydantic tomli

cc -O2 -Wall -shared -fPIC "$(dirname "$0")/count.c" -o "$folder/count.so"
