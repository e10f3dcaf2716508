#!/bin/bash
# Stands in for systemd/build.sh in the booted guest, where pip and the compiler would run under
# emulation. It copies the installed release, with this checkout's `run` command in it.
set -eu
old=$(readlink /opt/penumbra/current)
cp -al "$old"/{bin,lib,pyvenv.cfg} "$1"
sed -i "s|$old|$1|" "$1/bin/penumbra"
cp --remove-destination "$(dirname "$0")/../edge/penumbra/cli/commands/run.py" \
    "$1"/lib/python3*/site-packages/penumbra/cli/commands/
