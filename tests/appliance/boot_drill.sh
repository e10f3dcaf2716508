#!/bin/bash
# Runs inside the booted guest of test_installer.py. Prints one line for each expectation.
# The camera is the kernel's virtual V4L2 device, vivid.
exec 2>&1
if ! grep -qw penumbra.drill /proc/cmdline; then
    echo "This unloads drivers and removes the service, so it runs only in the test's guest."
    exit 2
fi

expect() {
    if eval "$2"; then echo "passed: $1 ($SECONDS s)"; else echo "FAILED: $1"; fi
}

soon() {
    for _ in $(seq 100); do
        eval "$1" && return
        sleep 3
    done
    return 1
}

property() { systemctl show --value --property "$1" penumbra; }
fresh_health() { mosquitto_sub -R -C 1 -W 30 -t "penumbra/${1:-flat}/health"; }
sees() { fresh_health "$@" | grep -E '"fps": ([1-9]|0\.[1-9])'; }
fetch() {
    python3 -c 'import sys, urllib.request as r; print(r.urlopen(sys.argv[1], timeout=60).read())' "$1"
}

variant() {
    mkdir "/$1"
    (cd /src && cp -r --parents Makefile make systemd edge/penumbra/cli/commands/run.py "/$1")
    cat >>"/$1/edge/penumbra/cli/commands/run.py"
}

expect "it starts at boot, as its own user" \
    '[ "$(ps -o user= -p "$(property MainPID)")" = penumbra ]'
expect "it reads a V4L2 camera" 'soon sees'
expect "its memory is locked against the swap that is on" \
    'grep -q /swap /proc/swaps && fresh_health | grep -q "\"swap_safe\": true"'
expect "the template runs a second camera, which is down and says so" \
    'soon "mosquitto_sub -C 1 -W 5 -t penumbra/hall/status | grep -q no_frames"'
expect "with its camera down, a node keeps the watchdog fed" \
    'sleep 35; [ "$(systemctl show --value --property NRestarts penumbra@hall)" = 0 ]'
expect "the hardened unit lets it serve the set-up page" \
    'soon "fetch \$(penumbra page --config /etc/penumbra/hall.toml) | grep -qi \"<html\""'
systemctl disable --now penumbra@hall
mv /etc/penumbra/hall.toml / # or each upgrade would check it twice, and a start is dear here
expect "doctor passes the camera of the running node" \
    'penumbra doctor --only camera --only topics --only swap --only disk'

process=$(property MainPID)
echo vivid.0 >/sys/bus/platform/drivers/vivid/unbind
expect "an unplugged camera gives blind" \
    'soon "mosquitto_sub -C 1 -W 5 -t penumbra/flat/status | grep -q no_frames"'
soon 'rmmod vivid' && modprobe vivid vid_cap_nr=7
expect "the same process finds it again under another number" \
    'soon sees && [ -c /dev/video7 ] && [ "$(property MainPID)" = "$process" ]'

kill -STOP "$process"
expect "the watchdog kills a hung node, without a dump, and it comes back" \
    'soon "[ \$(property NRestarts) = 1 ]" && soon sees &&
     journalctl -u penumbra | grep "status=9/KILL"'

release=$(readlink /opt/penumbra/current)
variant bad <<'PYTHON'
import sqlite3
sqlite3.connect("/var/lib/penumbra/main/outbox.sqlite").execute("PRAGMA user_version = 99")
sys.exit("this version spoils the state, and then fails")
PYTHON
mosquitto_pub -t penumbra/flat/config/set -m '{"confirm_after_s": 42}'
kept() { mosquitto_sub -C 1 -W 5 -t penumbra/flat/config | grep -q '"confirm_after_s": 42'; }
expect "an upgrade that does not stay up is refused" '! make -C /bad install'
expect "the old version then runs, with its state" \
    '[ "$(readlink /opt/penumbra/current)" = "$release" ] && soon sees && kept'
expect "the state is the one from before the upgrade, and undamaged" 'sees | grep -qv _state'

variant good </dev/null
expect "a good upgrade replaces the running version, and keeps its state" \
    'make -C /good install && [ ! -e "$release" ] && soon sees && kept'

expect "uninstalling stops it" 'make -C /src uninstall && ! pgrep -u penumbra'
journalctl --no-pager -u penumbra -u penumbra@hall
echo "the drill is over"
sleep 2
