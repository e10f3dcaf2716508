#!/usr/bin/env bash
# Removes Penumbra. Settings, state and the user stay, unless PURGE=1.
set -euo pipefail
# shellcheck source=systemd/layout.sh
source "$(dirname "$0")/layout.sh"

[[ ${PURGE:-0} =~ ^[01]$ ]] || refuse "PURGE is neither 0 nor 1. Write PURGE=1 to remove everything."
require_root

if systemd_is_running; then systemctl stop 'penumbra.servic[e]' 'penumbra@*.service' 'penumbra-hu[b].service'; fi
rm -f "$UNITS"/{,*.wants/}penumbra{,@*,-hub}.service "$COMMAND"
rm -rf "$PREFIX"
if systemd_is_running; then systemctl daemon-reload; fi

if [ "${PURGE:-0}" = 1 ]; then
    if [ -e "$CONFIG/broker/authority.pem" ]; then # 'penumbra setup' made the broker's settings
        rm -rf /etc/mosquitto/conf.d/penumbra.conf /etc/mosquitto/penumbra "$BROKER_DROP_IN"
        if systemd_is_running; then systemctl daemon-reload; systemctl try-restart mosquitto || true; fi
    fi
    rm -rf "$CONFIG" "$STATE" "$SYSUSERS"
    if id penumbra >/dev/null 2>&1; then userdel penumbra; fi
    echo "Penumbra is removed, with its settings, state and user."
else
    echo "Penumbra is removed. $CONFIG and $STATE stay; add PURGE=1 to remove them too."
fi
