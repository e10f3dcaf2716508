# shellcheck shell=bash disable=SC2154
# Going from the release in $previous to the one in $release, and back. For install.sh, which also
# names the running services in $units.

readonly STAY_UP_S=40 # longer than the watchdog's time

# Each release has its own models, so that going back finds the ones that it was made for.
# Those that the old release has are not downloaded again.
add_models() {
    if [ -n "$previous" ] && [ -d "$previous/share/penumbra" ]; then
        mkdir -p "$release/share"
        cp -a "$previous/share/penumbra" "$release/share"
    fi
    "$release/bin/penumbra" fetch-encoder ${ENCODER_FROM:+--from "$ENCODER_FROM"} ||
        refuse "A model cannot be fetched, and nothing was changed. Check the network, or give ENCODER_FROM=FOLDER."
}

switch_to() {
    # What a power cut finds must be one whole version or the other.
    sync --file-system "$1"
    ln -sfn "$1" "$PREFIX/next"
    mv -T "$PREFIX/next" "$PREFIX/current"
    install -m 644 -t "$UNITS" "$1"/units/*
    ln -sfn "$PREFIX/current/bin/penumbra" "$COMMAND"
    if systemd_is_running; then systemctl daemon-reload; fi
}

restart_and_stay_up() {
    local processes
    systemctl restart "$@" || return
    processes=$(systemctl show --property MainPID --value "$@")
    echo "Making sure for $STAY_UP_S s that it stays up"
    sleep $STAY_UP_S
    ! grep -qx 0 <<<"$processes" &&
        [ "$(systemctl show --property MainPID --value "$@")" = "$processes" ]
}

# The new version may already have stored the state in a form that the old one cannot read.
go_back() {
    systemctl stop "${units[@]}"
    switch_to "$previous"
    with_state "$previous" restore
    systemctl restart "${units[@]}"
}

# Runs a release's backup or restore. The settings are left alone, since an upgrade writes none.
with_state() {
    "$1/bin/penumbra" "$2" "$release/before.zip" --state-dir "$STATE" --config-dir "$release/none"
}

# Runs however the script ends, a dropped SSH connection included.
undo_if_unfinished() {
    set +e
    trap '' HUP INT TERM PIPE
    if [ "$stage" = trying ]; then go_back >/dev/null 2>&1; fi
    if [ "$(readlink "$PREFIX/current")" != "$release" ]; then rm -rf "$release"; fi
}

upgrade_running_units() {
    # This can take long, and what happens after the backup would be lost in going back.
    sync --file-system "$release"
    # By the new version, so that a fault in the old one's backup cannot bar its own cure.
    with_state "$release" backup >/dev/null
    stage=trying
    switch_to "$release"
    restart_and_stay_up "${units[@]}" ||
        refuse "The new version does not stay up; going back to the old one. See: journalctl -u '${units[0]}'"
    stage=finished
    rm "$release/before.zip"
}
