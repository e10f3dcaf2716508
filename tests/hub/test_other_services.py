"""Pushover, against a stand-in that follows its API's documentation, and Apprise."""

import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import apprise
import pytest

from penumbra.hub.outbox import Urgency
from penumbra.hub.services.other import with_priority
from tests.support.broker import wait_until
from tests.support.hub import HubProcess, StandInNodes

TOKEN, ANN, BOB, NOBODY, DEVICELESS = (letter * 30 for letter in "tabnd")


class Pushover(ThreadingHTTPServer):
    """Also takes any JSON at /hook, and redirects all under /moved."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.messages, self.hooked, self.paths, self.users = [], [], [], []
        self.ringing = {}  # by receipt

    def answer(self, method, path, fields):
        if fields.get("token") != TOKEN:
            return 400, {"errors": ["application token is invalid"]}
        if (method, path) == ("POST", "/1/messages.json"):
            return self._take(fields)
        name = path.rpartition("/")[2].removesuffix(".json")
        if method == "POST" and path.startswith("/1/receipts/cancel_by_tag/"):
            self.ringing = {
                r: m for r, m in self.ringing.items() if name not in m["tags"].split(",")
            }
            return 200, {}
        for message in self.messages:
            if method == "GET" and path == f"/1/receipts/{message.get('receipt')}.json":
                at = message.get("acknowledged_at", 0)
                return 200, {"acknowledged": int(at > 0), "acknowledged_at": at, "expired": 0}
        return 404, {"errors": ["not found"]}

    def acknowledge(self, user):
        (receipt,) = [receipt for receipt, each in self.ringing.items() if each["user"] == user]
        self.ringing.pop(receipt)["acknowledged_at"] = int(time.time())

    def _take(self, fields):
        self.users.append(fields["user"])
        if fields["user"] == DEVICELESS:
            return 200, {"info": "no active devices to send to"}
        if fields["user"] not in (ANN, BOB) or not 0 < len(fields["message"]) <= 1024:
            return 400, {"errors": ["user identifier is invalid"]}
        if fields["priority"] != "2":
            self.messages.append(fields)
            return 200, {}
        if int(fields["retry"]) < 30 or int(fields["expire"]) > 10800:
            return 400, {"errors": ["retry or expire is out of range"]}
        fields["receipt"] = secrets.token_hex(15)
        self.ringing[fields["receipt"]] = fields
        self.messages.append(fields)
        return 200, {"receipt": fields["receipt"]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.paths.append(url.path)
        if url.path == "/hook":
            self.server.hooked.append(json.loads(body))
            code, reply = 200, {}
        elif url.path.startswith("/moved"):
            code, reply = 307, {}
        else:
            fields = dict(parse_qsl(body.decode() or url.query))
            code, reply = self.server.answer(self.command, url.path, fields)
        self.send_response(code)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps({"status": int(code == 200), "request": "r", **reply}).encode())

    do_GET = do_POST  # noqa: N815 - the library's name

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with Pushover() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_pushover_receipt_acknowledges_after_a_kill_and_stops_the_other_phone(
    tmp_path, broker, server
):
    settings = f'pushover_token = "{TOKEN}"\npushover_url = "{server.url}"\n'
    settings += "escalate_after_s = 0\nrepeat_after_s = 1\n"
    for name, user in [("Wrong", NOBODY), ("Ann", ANN), ("Bob", BOB)]:
        settings += f'[[contacts]]\nname = "{name}"\npushover_user = "{user}"\n'
    settings += "pictures = true"  # Bob's
    with HubProcess(tmp_path, broker.url, settings) as hub, StandInNodes(broker, "hall") as nodes:
        nodes.fall("hall")
        wait_until(lambda: sum("/receipts/" in path for path in server.paths) >= 2)
        assert [each["priority"] for each in server.messages].count(
            "2"
        ) == 2  # it repeats by itself
        assert [each["user"] for each in server.messages if "attachment_base64" in each] == [BOB]
        hub.kill()
        server.acknowledge(ANN)
        hub.start()
        assert wait_until(lambda: nodes.commands)[0]["by"] == "Ann"
        wait_until(lambda: not server.ringing)
        wait_until(
            lambda: any(
                (m["user"], m["title"]) == (BOB, "Ann is on the way") for m in server.messages
            )
        )
        assert TOKEN not in hub.log


def test_the_ring_of_a_contact_who_is_removed_stops(tmp_path, broker, server):
    settings = f'pushover_token = "{TOKEN}"\npushover_url = "{server.url}"\n'
    settings += f'[[contacts]]\nname = "Ann"\npushover_user = "{ANN}"\n'
    with HubProcess(tmp_path, broker.url, settings) as hub, StandInNodes(broker, "hall") as nodes:
        nodes.fall("hall")
        wait_until(lambda: server.ringing)
        hub.config.write_text(hub.config.read_text().replace(ANN, BOB).replace('"Ann"', '"Bob"'))
        wait_until(lambda: [each["user"] for each in server.ringing.values()] == [BOB])


def test_pushover_without_a_device_is_a_failure_and_no_refusal_is_repeated(
    tmp_path, broker, server
):
    settings = f'pushover_token = "{TOKEN}"\npushover_url = "{server.url}"\n'
    settings += "escalate_after_s = 3600\nrepeat_after_s = 1\n"
    for name, user in [("Wrong", NOBODY), ("Phoneless", DEVICELESS), ("Ann", ANN)]:
        settings += f'[[contacts]]\nname = "{name}"\npushover_user = "{user}"\n'
    with HubProcess(tmp_path, broker.url, settings) as hub, StandInNodes(broker, "hall") as nodes:
        nodes.fall("hall")
        wait_until(lambda: any("/receipts/" in path for path in server.paths))
        assert server.users == [NOBODY, DEVICELESS, ANN]
        assert "Phoneless by pushover: their account has no active device" in hub.log


def test_an_apprise_address_that_fails_is_not_tried_for_each_repeat(tmp_path, broker, server):
    failing = server.url.replace("http", "json") + "/fails"
    settings = f'repeat_after_s = 1\n[[contacts]]\nname = "Ann"\napprise = "{failing}"\n'
    with HubProcess(tmp_path, broker.url, settings) as hub, StandInNodes(broker, "hall") as nodes:
        incident = nodes.fall("hall")
        hub.wait_for_log("did not take the message")
        time.sleep(3)  # repeats come due
        assert server.paths == ["/fails"]
        nodes.close("hall", incident)
        wait_until(lambda: len(server.paths) == 2)


@pytest.mark.parametrize(
    ("address", "ring", "ordinary"),
    [
        ("pover://user@token", 1, 0),
        ("pover://user@token?priority=emergency&sound=bike", 2, 0),
        ("ntfys://ntfy.example.org/topic", "max", "default"),
        ("gotify://example.org/token", 10, 5),
    ],
)
def test_through_apprise_a_ring_is_loud_and_other_messages_are_not(address, ring, ordinary):
    def priority(urgency):
        return apprise.Apprise.instantiate(with_priority(address, urgency)).priority

    assert (priority(Urgency.RING), priority(Urgency.NORMAL)) == (ring, ordinary)


def test_apprise_carries_the_alert_and_a_redirect_is_not_followed(tmp_path, broker, server):
    hook = server.url.replace("http", "json") + "/hook"
    settings = (
        'dashboard_url = "https://hub.example.org/"\n'
        f'[[contacts]]\nname = "Moved"\nntfy = "{server.url}/moved/topic"\n'
        f'[[contacts]]\nname = "Ann"\napprise = "{hook}"\npictures = true\n'
    )
    with HubProcess(tmp_path, broker.url, settings), StandInNodes(broker, "hall") as nodes:
        incident = nodes.fall("hall")
        wait_until(lambda: len(server.hooked) == 2)
        nodes.close("hall", incident)
        wait_until(lambda: len(server.hooked) == 3)
    ring, picture, all_clear = server.hooked
    assert (ring["title"], ring["type"]) == ("Fall: hall", "failure")
    assert ring["message"].endswith("Answer at https://hub.example.org/")
    assert picture["attachments"][0]["mimetype"] == "image/png"
    assert all_clear["title"] == "All clear: hall"
    assert "/elsewhere" not in server.paths
