"""docs/guide/from-outside.md, with a board and a phone in network namespaces of their own."""

import os
import secrets
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.broker import wait_until
from tests.support.hub import PASSWORD, HubProcess
from tests.support.node import PENUMBRA

pytestmark = [
    pytest.mark.extended,
    pytest.mark.skipif(os.geteuid() != 0, reason="only root can make network namespaces"),
]
SCRIPT = Path(__file__).parents[2] / "contrib/wireguard-phone.sh"
HOME, DASHBOARD = "192.0.2.1", "https://10.77.0.1:8090"


def run(command, **options):
    words = command.split() if isinstance(command, str) else command
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def test_only_a_phone_with_a_key_reaches_the_dashboard_through_the_tunnel(tmp_path, monkeypatch):
    board, phone = (f"pn{secrets.token_hex(3)}{end}" for end in "bp")
    confs = {board: tmp_path / f"{board}.conf", phone: tmp_path / f"{phone}.conf"}

    def add_phone(name):
        return run([SCRIPT, HOME, name], env=os.environ | {"WIREGUARD_FOLDER": str(tmp_path)})

    def tunnel(verb, side):
        # Not through a pipe, which wireguard-go would keep open.
        subprocess.run(["ip", "netns", "exec", side, "wg-quick", verb, confs[side]], check=True)

    def ask(path, *flags):
        curl = ["curl", "--silent", "--insecure", "--noproxy", "*", "--max-time", "8", *flags]
        curl += "--cookie", tmp_path / "jar", "--cookie-jar", tmp_path / "jar"
        curl += "--output", os.devnull, "--write-out", "%{http_code}", DASHBOARD + path
        return subprocess.run(["ip", "netns", "exec", phone, *curl], capture_output=True).stdout

    lost, ann = add_phone("Lost\nphone"), add_phone("Ann")
    head, _, kept = (tmp_path / "penumbra.conf").read_text().split("[Peer]")
    confs[board].write_text(f"{head}[Peer]{kept}")  # as the guide has a lost phone removed
    assert (tmp_path / "penumbra.conf").stat().st_mode & 0o077 == 0

    with ExitStack() as stack:
        for side in confs:
            run(f"ip netns add {side}")
            stack.callback(run, f"ip netns delete {side}")
        run(f"ip link add line netns {board} type veth peer name line netns {phone}")
        for side, address in [(board, HOME), (phone, "192.0.2.2")]:
            run(f"ip -n {side} address add {address}/24 dev line")
            for link in ("lo", "line"):
                run(f"ip -n {side} link set {link} up")
        monkeypatch.setattr("tests.support.hub.PENUMBRA", ["ip", "netns", "exec", board, *PENUMBRA])
        hub = HubProcess(tmp_path / "hub", "mqtt://127.0.0.1:9", 'address = "0.0.0.0"')
        hub.config.write_text(hub.config.read_text().replace(f"= {hub.port}", "= 8090"))
        hub.add_user("Ann", "manager")
        hub.start(wait=False)
        stack.callback(hub.kill)
        wait_until(lambda: "The dashboard is at" in hub.log)
        tunnel("up", board)
        stack.callback(tunnel, "down", board)

        confs[phone].write_text(lost)
        tunnel("up", phone)
        try:
            assert ask("/") == b"000"
        finally:
            tunnel("down", phone)

        confs[phone].write_text(ann)
        tunnel("up", phone)
        stack.callback(tunnel, "down", phone)
        assert (ask("/"), ask("/api/state")) == (b"200", b"401")
        login = f'{{"name": "Ann", "password": "{PASSWORD}"}}'
        assert ask("/api/login", "--json", login, "--header", f"Origin: {DASHBOARD}") == b"200"
        assert ask("/api/state") == b"200"
