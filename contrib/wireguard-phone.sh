#!/bin/sh
# Lets one more phone reach this board through WireGuard. See docs/guide/from-outside.md.
set -eu
umask 077
conf=${WIREGUARD_FOLDER:-/etc/wireguard}/penumbra.conf
network=10.77.0 port=51820

refuse() {
    echo "$*" >&2
    exit 2
}

[ $# = 2 ] || refuse "Usage: sudo $0 HOME NAME, with the home's name on the internet and the phone's owner"
case $1 in '' | *[!A-Za-z0-9.-]*) refuse "HOME is a host name or an IPv4 address, and nothing more." ;; esac
for program in wg qrencode; do
    command -v $program >/dev/null || refuse "Run: sudo apt install wireguard-tools qrencode"
done

[ -e "$conf" ] || cat >"$conf" <<END
[Interface]
Address = $network.1/24
ListenPort = $port
PrivateKey = $(wg genkey)
END
number=2
while grep -q "$network.$number/" "$conf"; do number=$((number + 1)); done
[ $number -lt 255 ] || refuse "There is no room for another phone. Remove one from $conf."
key=$(wg genkey)
cat >>"$conf" <<END

[Peer]
# $(printf %s "$2" | tr -d '[:cntrl:]')
PublicKey = $(echo "$key" | wg pubkey)
AllowedIPs = $network.$number/32
END
if [ -z "${WIREGUARD_FOLDER:-}" ]; then
    systemctl enable --quiet wg-quick@penumbra
    systemctl restart wg-quick@penumbra
fi

# The phone's key is shown once, and is stored nowhere on the board.
phone="[Interface]
Address = $network.$number/32
PrivateKey = $key

[Peer]
PublicKey = $(sed -n 's/^PrivateKey = //p' "$conf" | wg pubkey)
Endpoint = $1:$port
AllowedIPs = $network.1/32"
echo "Scan this in the WireGuard app, or import the text. Then open https://$network.1:8090" >&2
echo "$phone" | qrencode --type ansiutf8 >&2
echo "$phone"
