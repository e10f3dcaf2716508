#!/usr/bin/env bash
# Builds this checkout into the empty folder $1, as a Python environment. For install.sh.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
release=$1

# From a copy, so that root leaves no files in the checkout.
mkdir "$release/source"
tar -C "$checkout" --exclude='*.so' --exclude=__pycache__ -c \
    pyproject.toml setup.py MANIFEST.in README.md LICENSE calibration edge firmware |
    tar -C "$release/source" --no-same-owner --no-same-permissions -x

# The system's own: the service cannot see a Python in somebody's home folder.
/usr/bin/python3 -m venv "$release"
install=("$release/bin/python" -m pip install --quiet --disable-pip-version-check --no-cache-dir
    --only-binary :all: --no-binary evdev)
python=$("$release/bin/python" -c 'import sysconfig; print(sysconfig.get_python_version())')
lock=$checkout/systemd/locks/python$python.txt
if [ -e "$lock" ]; then
    "${install[@]}" --no-deps --requirement "$lock"
    "${install[@]}" --no-build-isolation --constraint "$lock" "$release/source"
else
    echo "penumbra: no versions were tested with Python $python, so the newest are taken." >&2
    "${install[@]}" "$release/source"
fi
rm -r "$release/source"
