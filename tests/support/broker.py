"""A real Mosquitto on loopback, and a subscriber that records what it is sent."""

import getpass
import json
import os
import shutil
import signal
import socket
import subprocess
import threading
import time
import uuid
from dataclasses import dataclass

import paho.mqtt.client as mqtt

PATIENCE_S = 60


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what="the condition", timeout_s=PATIENCE_S):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return value


def _program(name):
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:/usr/local/sbin")
    assert path, f"{name} is missing: sudo apt-get install mosquitto"
    return path


class Mosquitto:
    """`with Mosquitto(tmp_path) as broker:` starts it; `stop` and `start` keep its port.

    `users` maps names to passwords, `acl` is an ACL file's text and `config` more lines.
    """

    def __init__(self, folder, *, users=None, acl=None, config=""):
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.folder = folder / f"mosquitto-{self.port}"
        self.folder.mkdir(parents=True)
        self._process = None
        self._subscribers = []
        lines = [
            f"user {getpass.getuser()}",
            "set_tcp_nodelay true",
            f"listener {self.port} 127.0.0.1",
            f"allow_anonymous {'false' if users else 'true'}",
            config,
        ]
        if users:
            passwords = self.folder / "passwords"
            passwords.touch(0o600)
            for name, password in users.items():
                command = [_program("mosquitto_passwd"), "-b", passwords, name, password]
                subprocess.run(command, check=True, capture_output=True)
            lines.append(f"password_file {passwords}")
        if acl is not None:
            (self.folder / "acl").write_text(acl)
            lines.append(f"acl_file {self.folder / 'acl'}")
        (self.folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        for subscriber in self._subscribers:
            subscriber.close()
        self.stop()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def start(self):
        with (self.folder / "log").open("w") as log:
            command = [_program("mosquitto"), "-c", self.folder / "mosquitto.conf"]
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        wait_until(lambda: " running" in self.log or self._process.poll() is not None, "Mosquitto")
        assert self._process.poll() is None, self.log

    def send_signal(self, number):
        self._process.send_signal(number)

    def stop(self, with_signal=signal.SIGKILL):
        """Unless set to persist, it forgets all that it retained."""
        if self._process:
            self._process.send_signal(with_signal)
            self._process.wait()
            self._process = None

    def subscribe(self, pattern="#", **options):
        self._subscribers.append(Subscriber(self.port, pattern, **options))
        return self._subscribers[-1]

    def retained(self, pattern="penumbra/#", **options):
        """What a new subscriber is told, by topic."""
        with Subscriber(self.port, pattern, **options) as newcomer:
            newcomer.sync()
            return {each.topic: each for each in newcomer.messages if each.retained}


@dataclass(frozen=True)
class Received:
    topic: str
    payload: bytes
    retained: bool
    at: float  # time.monotonic()

    @property
    def json(self):
        return json.loads(self.payload)


class Subscriber:
    """Subscribed by the time that it is made. It comes back by itself after a broker restart."""

    def __init__(
        self, port, pattern="#", *, user=None, password=None, tls=None, mqtt5=True, session=""
    ):
        """With a `session` name, the broker keeps its messages while it is away."""
        self.messages = []
        self._answered = threading.Event()
        options = (
            {"protocol": mqtt.MQTTv5} if mqtt5 and not session else {"clean_session": not session}
        )
        self._client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2, session, **options)
        self._client.on_connect = lambda client, *_: client.subscribe(pattern, qos=1)
        self._client.on_subscribe = self._client.on_unsubscribe = lambda *_: self._answered.set()
        self._client.on_message = lambda _client, _data, message: self.messages.append(
            Received(message.topic, message.payload, bool(message.retain), time.monotonic())
        )
        self._client.reconnect_delay_set(0.02, 0.05)
        if user:
            self._client.username_pw_set(user, password)
        if tls:
            self._client.tls_set_context(tls)
        self._client.connect("127.0.0.1", port)
        self._client.loop_start()
        assert self._answered.wait(PATIENCE_S), "the broker did not take the subscription"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._client.disconnect()
        self._client.loop_stop()

    def sync(self):
        """Return once all that the broker had already sent has arrived."""
        for _ in range(2):  # the second turn lets in what waited for our receipts
            self._answered.clear()
            self._client.unsubscribe("nothing")
            assert self._answered.wait(PATIENCE_S)

    def publish(self, topic, payload, *, retain=False, wait=True):
        """A dict goes as JSON."""
        payload = json.dumps(payload) if isinstance(payload, dict) else payload
        sent = self._client.publish(topic, payload, qos=1, retain=retain)
        if wait:
            sent.wait_for_publish(PATIENCE_S)

    def on(self, leaf):
        """The messages so far whose topic is `leaf` or ends in it."""
        return [each for each in self.messages if f"/{each.topic}".endswith(f"/{leaf}")]

    def events(self, event_type=None):
        events = [each.json for each in self.on("event")]
        return [event for event in events if event_type in (None, event["event_type"])]

    def wait_for(self, leaf, matches=lambda message: True, timeout_s=PATIENCE_S):
        return wait_until(lambda: next(filter(matches, self.on(leaf)), None), leaf, timeout_s)

    def wait_for_event(self, event_type, timeout_s=PATIENCE_S):
        return wait_until(lambda: self.events(event_type), event_type, timeout_s)[0]

    def wait_until_online(self):
        wait_until(
            lambda: [m.payload for m in self.on("availability")][-1:] == [b"online"], "online"
        )

    def ask(self, node, leaf, fields):
        """Send to `command` or `config/set`, and return the answer."""
        request_id = uuid.uuid4().hex
        self.publish(f"penumbra/{node}/{leaf}", {**fields, "request_id": request_id})
        return self.wait_for("result", lambda m: m.json.get("request_id") == request_id).json
