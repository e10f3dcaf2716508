"""The recipe in contrib/bridge.conf, between two real brokers."""

import signal
import socket
import socketserver
import threading
from contextlib import ExitStack, suppress

import pytest
import trustme

from tests.support.broker import Mosquitto, free_port, wait_until
from tests.support.contract import ACL, REPOSITORY
from tests.support.home import Home, a_fall, nothing

USERS = dict.fromkeys(["flat", "flat-bridge", "carer"], "secret")


class Internet(socketserver.ThreadingTCPServer):
    """Passes bytes to a port, unless it is cut."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.far_port, self.up, self.links = port, True, []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def cut(self):
        self.up = False
        for link in self.links:
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)

    def __exit__(self, *_):
        self.cut()
        self.shutdown()
        self.server_close()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        if not self.server.up:
            return
        with socket.create_connection(("127.0.0.1", self.server.far_port)) as far:
            self.server.links += [far, self.request]
            threading.Thread(target=_pass_on, args=(far, self.request), daemon=True).start()
            _pass_on(self.request, far)


def _pass_on(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)


class TwoHomes(ExitStack):
    def __init__(self, folder, certified_name):
        super().__init__()
        authority, tls_port = trustme.CA(), free_port()
        authority.cert_pem.write_to_path(ca := folder / "ca.pem")
        certificate = authority.issue_cert(certified_name)
        certificate.private_key_and_cert_chain_pem.write_to_path(pem := folder / "server.pem")
        listener = f"listener {tls_port} 127.0.0.1\ncertfile {pem}\nkeyfile {pem}"
        self.far = self.enter_context(Mosquitto(folder, users=USERS, acl=ACL, config=listener))
        self.carer = self.far.subscribe(user="carer", password="secret")
        self.internet = self.enter_context(Internet(tls_port))
        recipe = (
            (REPOSITORY / "contrib/bridge.conf")
            .read_text()
            .replace("carer.example.org:8883", f"127.0.0.1:{self.internet.server_address[1]}")
            .replace("/etc/mosquitto/ca_certificates/carer-ca.pem", str(ca))
            .replace("CHANGE-ME", "secret")
        )
        config = f"persistence true\npersistence_location {folder}/\n{recipe}"
        self.near = self.enter_context(Mosquitto(folder, users=USERS, acl=ACL, config=config))
        url = self.near.url.replace("//", "//flat:secret@")
        self.home = self.enter_context(Home(folder / "state", url))

    def retained(self):
        return self.far.retained(user="carer", password="secret")


@pytest.mark.parametrize("restart", [False, True], ids=["cut", "cut and restarted"])
def test_an_alert_crosses_once_the_link_is_back_and_stale_commands_do_not(tmp_path, restart):
    with TwoHomes(tmp_path, "127.0.0.1") as homes:
        carer = homes.carer
        neighbour = homes.near.subscribe(user="carer", password="secret")
        carer.wait_for("penumbra_flat/config")
        carer.wait_until_online()
        assert carer.ask("flat", "command", {"command": "test"})["ok"]

        homes.internet.cut()
        wait_until(lambda: "flat-bridge" in homes.far.log.splitlines()[-1])
        carer.publish("penumbra/flat/command", {"command": "mode", "mode": "paused"})
        carer.publish("penumbra/flat/config/set", {"fall_threshold": 1}, retain=True)
        homes.home.play(a_fall(), nothing(16))
        confirmed = neighbour.wait_for_event("fall_confirmed")
        if restart:
            homes.near.stop(signal.SIGTERM)
            homes.near.start()
        assert not carer.events("fall_suspected")

        homes.internet.up = True
        assert carer.wait_for_event("fall_confirmed") == confirmed
        carer.wait_for("fall", lambda message: message.json["state"] == "confirmed")
        carer.wait_until_online()
        assert "penumbra/flat/thumbnail" in homes.retained()
        resolve = {"command": "resolve", "incident": confirmed["incident"]}
        assert carer.ask("flat", "command", resolve)["ok"]
        carer.wait_for_event("closed")
        wait_until(lambda: "penumbra/flat/thumbnail" not in homes.retained())
        retained = homes.retained()
        assert retained["penumbra/flat/status"].json["mode"] == "watching"
        assert retained["penumbra/flat/config"].json["fall_threshold"] < 1


def test_the_bridge_talks_to_no_broker_with_the_wrong_certificate(tmp_path):
    with TwoHomes(tmp_path, "other.example") as homes:
        wait_until(lambda: "verif" in homes.near.log)
        assert not homes.carer.messages


def test_a_second_room_crosses_too(tmp_path):
    with TwoHomes(tmp_path, "127.0.0.1") as homes:
        block = ACL[ACL.index("user flat\n") : ACL.index("# The carer")]
        (homes.near.folder / "acl").write_text(ACL + block.replace("/flat/", "/hall/"))
        homes.near.send_signal(signal.SIGHUP)
        url = homes.near.url.replace("//", "//flat:secret@")
        with Home(tmp_path / "hall", url, node="hall"):
            homes.carer.wait_for("hall/availability")
            assert homes.carer.ask("hall", "command", {"command": "help"})["ok"]
            assert homes.carer.wait_for_event("help")["node"] == "hall"
