#!/bin/bash
# Stands in for systemd/build.sh in the booted guest, where pip and the compiler would run under
# emulation. It copies the installed release, with this checkout's `run` command in it.
set -eu
old=$(readlink /opt/penumbra/current)
packages=lib/python3.11/site-packages
mkdir -p "$1/$packages"
cp -al "$old"/{bin,pyvenv.cfg} "$1"
cp -al "$old/$packages"/penumbra* "$1/$packages" # the dependencies are shared
sed -i "s|$old|$1|" "$1/bin/penumbra"
cp --remove-destination "$(dirname "$0")/../edge/penumbra/cli/commands/run.py" \
    "$1/$packages/penumbra/cli/commands/"
