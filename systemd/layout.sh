# shellcheck shell=bash disable=SC2034
# Where an installation lies, for install.sh and uninstall.sh.

readonly PREFIX=/opt/penumbra
readonly COMMAND=/usr/local/bin/penumbra
readonly CONFIG=/etc/penumbra
readonly STATE=/var/lib/penumbra
readonly HUB_CONFIG=$CONFIG/hub/hub.toml
readonly HUB_UNIT=penumbra-hub.service
readonly UNITS=/etc/systemd/system
readonly BROKER_DROP_IN=$UNITS/mosquitto.service.d/penumbra.conf
readonly SYSUSERS=/etc/sysusers.d/penumbra.conf

refuse() {
    echo "penumbra: $*" >&2
    exit 2
}

require_root() {
    [ "$(id -u)" -eq 0 ] || refuse "This needs root. Run it with sudo."
}

# False while an image is being prepared in a chroot.
systemd_is_running() {
    [ -d /run/systemd/system ]
}

unit_of() {
    if [ "$1" = main ]; then echo penumbra.service; else echo "penumbra@$1.service"; fi
}

configured_cameras() {
    find "$CONFIG" -maxdepth 1 -name '*.toml' -printf '%f\n' 2>/dev/null | sed 's/\.toml$//' | sort
}
