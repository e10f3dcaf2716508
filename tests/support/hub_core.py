"""The hub's core on a clock that the test turns, with services that need no network."""

import json
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import tomli

from penumbra.hub.clock import Clock
from penumbra.hub.core import Hub
from penumbra.hub.database import Database
from penumbra.hub.delivery import Delivery
from penumbra.hub.outbox import Notification, Urgency
from penumbra.hub.payloads import read
from penumbra.hub.services.base import SendError, Service
from penumbra.hub.settings import HubSettings
from penumbra.link.connection import Message
from tests.support.hub import event, health, listing, status

ZONE = ZoneInfo("Europe/London")


def contacts(**named):
    """Each name's value is more lines for its table."""
    table = '[[contacts]]\nname = "{0}"\nntfy = "http://127.0.0.1/{0}"\n{1}\n'
    return "".join(table.format(*each) for each in named.items())


class TurnedClock(Clock):
    def __init__(self, start):
        self.offset = datetime.fromisoformat(start).replace(tzinfo=ZONE).timestamp() - 1000
        self.elapsed, self.synchronised = 1000.0, True
        self.restart()

    def restart(self):
        super().__init__(ZONE)

    def is_synchronised(self):
        return self.synchronised

    def now(self):
        return self.offset + self.elapsed

    def steady(self):
        return self.elapsed


class Server(Service):
    """The test carries each message itself."""

    async def send(self, route, message):
        raise NotImplementedError


@dataclass
class Sent:
    to: str
    at: float
    notification: Notification

    def __getattr__(self, name):
        return getattr(self.notification, name)


class Core:
    def __init__(self, folder, settings="", start="2026-07-02T03:14", nodes=("bedroom",)):
        if "[[contacts]]" not in settings:
            settings += "\n" + contacts(First="", Second="")
        self.settings = HubSettings(state_dir=folder, **tomli.loads(settings))
        self.clock = TurnedClock(start)
        self.sent, self.commands, self.broken = [], [], set()
        self.beating = set(nodes)  # those that send their health
        self._start()
        for node in nodes:
            self.say("availability", "online", node)
            self.say("status", status(), node)

    def _start(self):
        database = Database(self.settings.state_folder)
        database.connection.execute("PRAGMA synchronous = OFF")
        self.hub = Hub(
            self.settings, self.clock, database, lambda *sent: self.commands.append(sent)
        )
        self.hub.on_link(None)
        self.deliveries = []
        for route in self.hub.outbox.routes:
            server = Server(self.clock.steady)
            server.add(route)
            self.deliveries.append(Delivery(self.hub, server))

    def restart(self, settings=None):
        """As after a kill: nothing more is written."""
        if settings is not None:
            table = tomli.loads(settings + "\n" + contacts(First="", Second=""))
            self.settings = HubSettings(state_dir=self.settings.state_dir, **table)
        self.hub.database.connection.close()
        self.clock.restart()
        self._start()

    def say(self, leaf, payload, node="bedroom", *, retained=False):
        payload = json.dumps(payload) if isinstance(payload, dict) else payload
        payload = payload.encode() if isinstance(payload, str) else payload
        if report := read(Message(f"penumbra/{node}/{leaf}", payload, retained)):
            self.hub.on_reports([report])
        self._deliver()

    def event(self, event_type, incident="i-1", node="bedroom", **fields):
        document = event(event_type, incident, self.clock.now(), **fields)
        self.say("event", document, node)
        return document

    def fall(self, incident="i-1", node="bedroom", **fields):
        fields = {"evidence": "on_floor"} | fields
        self.say("status", status(listing(incident, at=self.clock.now(), **fields)), node)
        return self.event("fall_confirmed", incident, node, **fields)

    def reply(self, code=None):
        """Answer the last command as its node."""
        node, _, fields = self.commands[-1]
        result = {"ok": code is None, "code": code, "request_id": fields["request_id"]}
        self.say("command/result", result, node)

    def press(self, sent, action="acknowledge", **options):
        self.hub.press(sent.to, sent.buttons[action], **options)
        self._deliver()

    def wait(self, seconds, step_s=1):
        for _ in range(round(seconds / step_s)):
            self.clock.elapsed += step_s
            for node in self.beating:
                self.say("health", health(), node)
            self.hub.tick()
            self._deliver()

    def rings(self, to=None):
        return [each for each in self.to(to) if each.urgency == Urgency.RING]

    def to(self, name=None):
        return [each for each in self.sent if name in (None, each.to)]

    def _deliver(self):
        for delivery in self.deliveries:
            while attempt := delivery.begin():
                name = attempt.route.contact.name
                if name not in self.broken:
                    self.sent.append(Sent(name, self.clock.now(), attempt.message))
                delivery.finish(
                    attempt, SendError("no connection") if name in self.broken else None
                )
