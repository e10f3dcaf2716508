#!/usr/bin/env bash
# Installs or upgrades Penumbra as a service. CAMERA=NAME adds a further camera, and HUB=1 the hub.
#
# Each version is built and checked in a folder of its own while the old one goes on watching.
# A link then switches between them, and switches back unless the new one stays up.
set -euo pipefail
umask 022
checkout=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=systemd/layout.sh
source "$checkout/systemd/layout.sh"
# shellcheck source=systemd/switch.sh
source "$checkout/systemd/switch.sh"

readonly ROOM_MB=2000

check_system() {
    [ "$(getconf LONG_BIT)" = 64 ] ||
        refuse "This system is 32-bit. Install the 64-bit edition of your operating system."
    [[ ${CAMERA:-main} =~ ^[A-Za-z0-9_][A-Za-z0-9_-]{0,63}$ ]] ||
        refuse "CAMERA may hold only a-z, A-Z, 0-9, _ and -. Choose a name such as bedroom."
    [[ ${HUB:-0} =~ ^[01]$ ]] || refuse "HUB is neither 0 nor 1. Write HUB=1 to add the hub."
    if [[ (${HUB:-0} = 1 || -e $HUB_CONFIG) && (${CAMERA:-} = hub || -e $CONFIG/hub.toml) ]]; then
        refuse "A camera named hub would share the hub's state folder. Give it another name."
    fi
    require_root
    command -v systemctl >/dev/null || refuse "This system has no systemd. Use 'penumbra run'."
    sh "$checkout/make/debian-packages.sh" python3-venv python3-dev gcc libc6-dev espeak-ng alsa-utils
    /usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
        refuse "Python is older than 3.10. Use Raspberry Pi OS Bookworm, JetPack 6 or newer."
    mkdir -p "$PREFIX/releases"
    exec 9<"$PREFIX"
    flock --nonblock 9 || refuse "Another installation is running. Wait for it to end."
    [ "$(df --block-size=1M --output=avail "$PREFIX" | tail -n 1)" -ge $ROOM_MB ] ||
        refuse "Less than $ROOM_MB MB are free for $PREFIX. Make room."
}

build_release() {
    echo "Building $release"
    "$checkout/systemd/build.sh" "$release" ||
        refuse "The build failed, and nothing was changed. See the messages above."
    install -D -m 644 -t "$release/units" "$checkout/systemd/"{penumbra@.service,"$HUB_UNIT"}
    sed '1,2d; s/%i/main/g' "$release/units/penumbra@.service" >"$release/units/penumbra.service"
}

add_user_and_folders() {
    install -D -m 644 "$checkout/systemd/penumbra.sysusers" "$SYSUSERS"
    systemd-sysusers "$SYSUSERS"
    # With the set-group-id bit, a password file made here is readable by the service.
    install -d -m 2750 -o root -g penumbra "$CONFIG"
    install -d -m 750 -o penumbra -g penumbra "$STATE"
    # Earlier releases left these to root, out of reach of 'penumbra hub erase'.
    find "$STATE" -maxdepth 1 -type d -name '.before-restore-*' -exec chown -h penumbra: {} +
}

# Whether a release can start a camera. Says why not.
can_run() {
    "$1/bin/penumbra" doctor --config "$CONFIG/$2.toml" --only settings --only model --only kernel
}

is_running() {
    systemd_is_running && systemctl is-active --quiet "$(unit_of "$1")"
}

attached_camera() {
    local usb=(/dev/v4l/by-id/*-video-index0)
    if rpicam-vid --list-cameras 2>/dev/null | grep '^0 : .*(/base/.*i2c' >/dev/null; then
        echo picam
    elif [ -e "${usb[0]}" ]; then
        echo "${usb[0]}"
    elif [ -e /etc/nv_tegra_release ] && [ -e /dev/video0 ]; then
        echo jetson
    fi
}

add_camera() {
    local name=$1 node=$1 found='' text
    if [ "$name" = main ]; then
        # Written down, so that the node keeps its name on a new card.
        node=$(uname -n | cut -d . -f 1 | tr -c 'A-Za-z0-9_\n' -)
        found=$(attached_camera)
    fi
    text=$(<"$checkout/systemd/camera.toml")
    text=${text/@NODE@/$node}
    if [ -n "$found" ]; then text=${text/\#source/source}; fi
    install -m 640 -g penumbra /dev/null "$CONFIG/$name.toml"
    echo "${text/@SOURCE@/"${found:-picam}"}" >"$CONFIG/$name.toml"
}

start_camera() {
    local unit file=$CONFIG/$1.toml
    unit=$(unit_of "$1")
    install -d -m 700 -o penumbra -g penumbra "$STATE/$1"
    systemctl enable --quiet "$unit"
    if systemd_is_running && can_run "$release" "$1" >/dev/null; then systemctl start "$unit"; fi
    cat <<NEXT
To finish setting up this camera, whose settings are in $file:
  sudo penumbra setup$([ "$1" = main ] || echo " --camera $1")
NEXT
}

start_hub() {
    install -d -m 2770 -o root -g penumbra "$(dirname "$HUB_CONFIG")"
    install -d -m 700 -o penumbra -g penumbra "$STATE/hub"
    # As the service, which writes this folder and could have left a link in it.
    [ -e "$HUB_CONFIG" ] || (umask 027; runuser -u penumbra -- tee "$HUB_CONFIG") \
        <"$checkout/systemd/hub.toml" >/dev/null
    systemctl enable --quiet "$HUB_UNIT"
    if systemd_is_running && "$COMMAND" hub check >/dev/null; then systemctl start "$HUB_UNIT"; fi
    cat <<NEXT
To finish setting up the hub:
  sudo nano $HUB_CONFIG
  sudo penumbra hub check
  sudo penumbra hub user add NAME --manager
  sudo systemctl restart ${HUB_UNIT%.service}
NEXT
}

if [[ ${1:-} = -h || ${1:-} = --help ]]; then
    echo "Usage: sudo [CAMERA=NAME] [HUB=1] $0"
    echo "Installs or upgrades Penumbra as a service. Then run: sudo penumbra setup"
    exit 0
fi
check_system
previous=$(readlink "$PREFIX/current" || true)
release=$(mktemp -d "$PREFIX/releases/$(date +%Y%m%d-%H%M%S)-XXX")
chmod 755 "$release"
stage=building
trap undo_if_unfinished EXIT

build_release
add_models
add_user_and_folders
"$release/bin/penumbra" doctor --config /dev/null --only model --only kernel ||
    refuse "This version fails its checks, and nothing was changed. See the messages above."
units=()
for name in $(configured_cameras); do
    if is_running "$name"; then
        units+=("$(unit_of "$name")")
    elif [ -z "$previous" ] || ! can_run "$previous" "$name" >/dev/null; then
        continue # it did not work before either
    fi
    can_run "$release" "$name" ||
        refuse "This version cannot use $CONFIG/$name.toml, and nothing was changed. See above."
done
if systemd_is_running && systemctl is-active --quiet "$HUB_UNIT"; then
    units+=("$HUB_UNIT")
    "$release/bin/penumbra" hub check >/dev/null ||
        refuse "This version cannot use $HUB_CONFIG, and nothing was changed. See above."
fi

if [ -e "$CONFIG/broker/authority.pem" ]; then # as 'penumbra setup' does for a new broker
    install -D -m 644 "$checkout/systemd/mosquitto.conf" "$BROKER_DROP_IN"
fi

if [ ${#units[@]} -gt 0 ]; then upgrade_running_units; else switch_to "$release"; fi
find "$PREFIX/releases" -mindepth 1 -maxdepth 1 ! -path "$release" -exec rm -rf {} +
"$COMMAND" --version

if [[ ${HUB:-0} = 1 || (-z $previous && -e $HUB_CONFIG) ]]; then start_hub; fi
# A machine with the hub alone gets a camera only when asked.
if [[ -n ${CAMERA:-} || (-z $(configured_cameras) && ! -e $HUB_CONFIG) ]]; then
    [ -e "$CONFIG/${CAMERA:-main}.toml" ] || add_camera "${CAMERA:-main}"
    start_camera "${CAMERA:-main}"
elif [ -z "$previous" ]; then
    for name in $(configured_cameras); do start_camera "$name"; done
fi
