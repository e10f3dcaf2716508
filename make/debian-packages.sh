#!/bin/sh
# Installs those of the named Debian packages that are missing, or says in one line how to.
set -eu

if ! command -v dpkg-query >/dev/null; then
    echo "Not a Debian system: if tests lack a program, install your system's packages for: $*" >&2
    exit 0
fi

missing=
for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

if [ "$(id -u)" -ne 0 ]; then
    echo "The tests need programs that only root can install: sudo apt-get install$missing" >&2
    exit 1
fi
apt-get update -qq
# shellcheck disable=SC2086 # one word for each package
DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $missing
