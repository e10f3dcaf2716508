#!/bin/sh
# Puts ntfy, promtool and nginx into the named folder, for the hub's tests.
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

# Unpacked, not installed: these packages would start a service.
unpack() { # the folder, the program's path in it, and the package
    if [ -x "$1/$2" ] || command -v "${2##*/}" >/dev/null; then return; fi
    if ! command -v apt-get >/dev/null; then
        echo "Tests that need ${2##*/} will be skipped. Install $3." >&2
        return
    fi
    if [ "$(id -u)" -eq 0 ]; then apt-get update -qq; fi
    package=$(apt-cache pkgnames "${2##*/}" | grep -x "${2##*/}" || echo "$3")
    apt-get download -qq "$package"
    dpkg-deb --extract "$package"_*.deb "$1"
    rm "$package"_*.deb
}

unpack prometheus usr/bin/promtool prometheus
unpack nginx usr/sbin/nginx nginx
