#!/bin/sh
# Puts ntfy and promtool into the named folder, for the hub's tests.
set -eu
mkdir -p "$1"
cd "$1"

if [ ! -x ntfy/bin/ntfy ] && ! command -v ntfy >/dev/null; then
    if command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$PWD/ntfy" --channel conda-forge 'ntfy>=2.16'
    else
        echo "Tests that need ntfy will be skipped. Install ntfy 2.16 or newer, or micromamba." >&2
    fi
fi

# Unpacked, not installed: Prometheus's package would start a service.
if [ ! -x prometheus/usr/bin/promtool ] && ! command -v promtool >/dev/null; then
    if command -v apt-get >/dev/null; then
        if [ "$(id -u)" -eq 0 ]; then apt-get update -qq; fi
        package=$(apt-cache pkgnames promtool | grep -x promtool || echo prometheus)
        apt-get download -qq "$package"
        dpkg-deb --extract "$package"_*.deb prometheus
        rm "$package"_*.deb
    else
        echo "The test that needs promtool will be skipped. It comes with Prometheus." >&2
    fi
fi
