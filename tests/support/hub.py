"""`penumbra hub` as a user starts it, and a stand-in for the nodes that talk to it."""

import http.cookiejar
import json
import subprocess
import threading
import urllib.error
import urllib.request
from contextlib import closing
from datetime import datetime, timezone

import paho.mqtt.client as mqtt
from PIL import Image

from penumbra.contract.events import new_id
from penumbra.hub.accounts import Accounts
from penumbra.hub.database import connect
from penumbra.thumbnails.strip import encode_png
from tests.support.broker import PATIENCE_S, free_port, wait_until
from tests.support.node import PENUMBRA

PASSWORD = "correct horse"


def contact(name, phone, more=""):
    return f'[[contacts]]\nname = "{name}"\nntfy = "{phone.url}"\n{more}\n'


def stamp(at=None):
    moment = datetime.now(timezone.utc) if at is None else datetime.fromtimestamp(at, timezone.utc)
    return moment.isoformat(timespec="milliseconds")


def event(event_type, incident=None, at=None, **fields):
    usual = {"schema": 1, "id": new_id("e"), "event_type": event_type, "t": 1.0, "node": "x"}
    named = {"incident": incident} if incident else {}
    return usual | {"time": stamp(at), "time_trusted": True} | named | fields


def listing(incident, kind="fall", at=None, **fields):
    usual = {"since": stamp(at), "time_trusted": True, "confirmed": True, "acknowledged": False}
    return {"incident": incident, "kind": kind} | usual | fields


def status(*incidents, state="unknown", zone=None, since=None, **fields):
    usual = {"blind": None, "faults": [], "mode": "watching", "mode_until": None}
    presence = {"state": state, "zone": zone, "since": since and stamp(since)}
    return {"incidents": list(incidents), "presence": presence} | usual | fields


def health(**fields):
    usual = {"fps": 10.0, "lag_s": 0.02, "cpu_percent": 12.0, "temperature_c": 51.0}
    return usual | {"outbox_depth": 0, "blind": None, "faults": []} | fields


def thumbnail(event_id, style=None):
    return encode_png(Image.new("RGB", (384, 96), "navy"), event_id, style)


class HubProcess:
    """Started by `with`. `settings` is the text of its TOML file, after the broker and the port."""

    def __init__(self, folder, broker_url, settings="", **options):
        folder.mkdir(exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.state_dir = folder / "hub-state"
        self.config = folder / "hub.toml"
        head = f'broker = "{broker_url}"\nstate_dir = "hub-state"\nport = {self.port}\n'
        self.config.write_text(head + settings)
        self._log = folder / "hub.log"
        self._options = options

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, failure, *_):
        self.kill()
        if failure:
            print(self.log[-5000:])
        assert "Traceback" not in self.log, self.log

    @property
    def log(self):
        return self._log.read_text()

    def start(self, *, wait=True):
        with self._log.open("w") as log:
            command = [*PENUMBRA, "hub", "--config", self.config]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self._options)
        if wait:
            self.wait_for_log("The dashboard is at")
            self.wait_for_log("Connected to the broker")

    def wait_for_log(self, text):
        wait_until(lambda: text in self.log or self.process.poll() is not None, text)
        assert text in self.log, self.log

    def kill(self):
        self.process.kill()
        self.process.wait()

    def add_user(self, name, role="carer", rooms=()):
        with closing(connect(self.state_dir)) as connection:
            Accounts(connection).add(name, PASSWORD, role, rooms)

    def visitor(self, name=None, role="carer", rooms=()):
        visitor = Visitor(self.url)
        if name:
            self.add_user(name, role, rooms)
            assert visitor.ask("/api/login", {"name": name, "password": PASSWORD})[0] == 200
        return visitor


class Visitor:
    """A browser without a screen."""

    def __init__(self, url):
        self._url = url
        cookies = urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
        self._opener = urllib.request.build_opener(cookies, urllib.request.ProxyHandler({}))

    def ask(self, path, body=None, headers=None):
        """Return the status and the content."""
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        headers = {"Content-Type": "application/json"} | (headers or {})
        request = urllib.request.Request(self._url + path, data, headers)
        try:
            with self._opener.open(request, timeout=PATIENCE_S) as response:
                return response.status, response.read()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read()

    def get(self, path, body=None):
        code, content = self.ask(path, body)
        assert code == 200, content
        return json.loads(content)

    def wait_for(self, condition):
        return wait_until(lambda: condition(self.get("/api/state")), "the dashboard")


class StandInNodes:
    """Keeps the MQTT contract for any number of nodes, on one connection, without a camera."""

    def __init__(self, broker, *names):
        self.incidents = {name: {} for name in names}
        self.looks = {name: {} for name in names}  # further fields of each status
        self.commands = []
        self.settings = {}
        self._lock = threading.RLock()
        self._client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
        self._client.on_connect = self._on_connect
        self._client.on_message = self._on_request
        self._client.on_subscribe = lambda *_: self._ready.set()
        self._client.reconnect_delay_set(0.05, 0.2)
        self._client.max_inflight_messages_set(0)
        self._ready = threading.Event()
        self._client.connect("127.0.0.1", broker.port)
        self._client.loop_start()
        assert self._ready.wait(PATIENCE_S)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._client.disconnect()
        self._client.loop_stop()

    def send(self, node, leaf, payload, *, retain=False):
        payload = json.dumps(payload) if isinstance(payload, dict) else payload
        return self._client.publish(f"penumbra/{node}/{leaf}", payload, qos=1, retain=retain)

    def show(self, node, **looks):
        with self._lock:
            self.looks[node] |= looks
            document = status(*self.incidents[node].values(), **self.looks[node])
            return self.send(node, "status", document, retain=True)

    def fall(self, node, at=None, draw=thumbnail, **details):
        """Report a confirmed fall, and return its id."""
        incident, details = new_id("i"), {"evidence": "on_floor"} | details
        confirmed = event("fall_confirmed", incident, **details)
        with self._lock:
            self.incidents[node][incident] = listing(incident, at=at, **details)
            if draw:
                self.send(node, "thumbnail", draw(confirmed["id"]), retain=True)
            self.show(node)
            self.send(node, "event", event("fall_suspected", incident, at, confidence=0.9))
            self.send(node, "event", confirmed)
        return incident

    def close(self, node, incident, reason="recovered", **signature):
        with self._lock:
            del self.incidents[node][incident]
            self.show(node)
            self.send(
                node, "event", event("closed", incident, kind="fall", reason=reason, **signature)
            )

    def _on_connect(self, client, *_):
        for node in self.incidents:
            self.send(node, "availability", "online", retain=True)
            self.show(node)
        client.subscribe([("penumbra/+/command", 1), ("penumbra/+/config/set", 1)])

    def _on_request(self, _client, _data, message):
        _, node, leaf = message.topic.split("/", 2)
        if node in self.incidents:
            fields = json.loads(message.payload)
            result = {"request_id": fields.pop("request_id", None)}
            with self._lock:
                error = (self._obey if leaf == "command" else self._configure)(node, fields)
            result |= {"ok": False, "code": error[0], "error": error[1]} if error else {"ok": True}
            result |= {"learned": True} if fields.get("learn") and not error else {}
            self.send(node, f"{leaf.partition('/')[0]}/result", result)

    def _configure(self, node, fields):
        if fields.get("confirm_after_s", 1) > 600:
            return "invalid", "confirm_after_s: should be less than or equal to 600"
        self.settings[node] = fields
        return None

    def _obey(self, node, fields):
        signature = {key: fields[key] for key in ("by", "note") if key in fields}
        command, incident = fields["command"], fields.get("incident")
        if command not in ("test", "mode", "answer") and incident not in self.incidents[node]:
            return "unknown_incident", "that incident is unknown, or has ended"
        self.commands.append(fields)
        if command == "test":
            self.send(node, "event", event("test"))
        elif command == "answer":
            self.show(node, questions=[])
        elif command == "mode":
            self.show(node, mode=fields["mode"], mode_by=fields.get("by"))
        elif command == "acknowledge":
            self.incidents[node][incident]["acknowledged"] = True
            self.show(node)
            self.send(node, "event", event("acknowledged", incident, kind="fall", **signature))
        else:
            self.close(node, incident, command.replace("resolve", "resolved"), **signature)
        return None
