"""A seeded ward: random incidents, answers, words, outages, refusals, restarts and clock steps.

The hub's core and its deliveries are the real ones. The nodes, servers and phones are models, and
the checks read only what those know.
"""

import random
import sqlite3
from collections import Counter
from dataclasses import dataclass, replace

import pytest

from penumbra.contract.situations import UNKNOWN, WORDINGS, wording_of
from penumbra.hub import database
from penumbra.hub.delivery import Delivery
from penumbra.hub.outbox import Urgency
from penumbra.hub.phone_requests import Written
from penumbra.hub.services.base import REFUSED, SendError
from tests.support.hub import listing, status
from tests.support.hub_core import Core, Server, contacts

NODES = [f"r{n}" for n in range(8)]
SERVERS = {"A": "one", "B": "one", "C": "two", "D": "two"}
TRUSTED = "ntfy_may_close = true"
TABLE = contacts(
    A=f'rooms = ["r0", "r1", "r2"]\n{TRUSTED}', B=TRUSTED, C='hours = "08:00-20:00"', D=""
)
MAY_ORDER = {"A": NODES[:3], "B": NODES}
TEXTS = ("status", "Pause", "pause r5 2h", "away 3 days", "resume.", "20 min", "hello")
RANKS = {words.title: words.rank for words in (*WORDINGS.values(), UNKNOWN)}
KINDS = {"fall": "fall", "possible_fall": "fall", "help": "help"}
EVENTS = {"fall": "fall_confirmed", "help": "help", "inactivity": "inactivity"}
FRESH_S = 3000  # an older message is not read as the room's present state


@dataclass
class Open:
    situation: str
    answered: bool = False
    has_rung: bool = False

    @property
    def rank(self):
        return wording_of(self.situation).rank

    @property
    def kind(self):
        return KINDS.get(self.situation, "inactivity")


class Ward(Core):
    def __init__(self, folder, seed):
        self.rng, self.tally = random.Random(seed), Counter()
        self.open = {node: {} for node in NODES}
        self.down, self.refused = set(), set()  # servers, and contacts
        self.newest = {}  # by contact and room: when, and the message
        self.lock = None
        self.written, self.wanted = [], Counter()  # all words, and the orders that they allow
        super().__init__(folder, TABLE, nodes=NODES)

    def _start(self):
        super()._start()
        self.hub.database.connection.execute("PRAGMA busy_timeout = 0")
        self.servers = {name: Server(self.clock.steady) for name in ("one", "two")}
        for route in self.hub.outbox.routes:
            route.shared_rests.clear()
            self.servers[SERVERS[route.contact.name]].add(route)
        self.deliveries = {name: Delivery(self.hub, each) for name, each in self.servers.items()}
        self.under_way = {}

    def _deliver(self, slow_share=0.2):
        """Leave some replies for later, so that things happen while a message is under way."""
        for name, delivery in self.deliveries.items():
            if reply := self.under_way.pop(name, None):
                delivery.finish(*reply)
            while attempt := delivery.begin():
                error = self.carry(name, attempt)
                self.servers[name].note(error)
                if self.rng.random() < slow_share:
                    self.under_way[name] = attempt, error
                    break
                delivery.finish(attempt, error)

    def carry(self, server, attempt):
        to, message = attempt.route.contact.name, attempt.message
        if server in self.down:
            return SendError("no connection")
        if to in self.refused:
            return SendError("refused", REFUSED, status=403)
        if message.node:
            self.newest[to, message.node] = self.clock.steady(), message
            assert not message.title.startswith("All clear") or not self.open[message.node]
        if message.urgency == Urgency.RING:
            assert next(iter(message.buttons)) == "acknowledge"
            for incident in self.open[message.node].values():
                # A start with a wrong clock ends the rest after an answer early, and that counts.
                if incident.answered and " on the way." in message.text:
                    continue
                incident.has_rung |= incident.rank <= RANKS[message.title.split(":")[0]]
        return None

    def show(self, node):
        listed = [
            listing(key, each.kind, situation=each.situation, acknowledged=each.answered)
            for key, each in self.open[node].items()
        ]
        self.say("status", status(*listed), node)

    def any_incident(self):
        keys = [(node, key) for node in NODES for key in self.open[node]]
        return self.rng.choice(keys) if keys else (None, None)

    # What can happen.

    def begin(self):
        node, key = self.rng.choice(NODES), f"i-{self.rng.getrandbits(32)}"
        incident = Open(self.rng.choice([*map(str, WORDINGS), "from_the_future"]))
        if len(self.open[node]) >= 4:
            return
        # While one as bad is ringing, it may wait for the next repeat.
        others = self.open[node].values()
        incident.has_rung = any(
            each.has_rung and not each.answered and each.rank >= incident.rank for each in others
        )
        self.open[node][key] = incident
        self.show(node)
        if self.rng.random() < 0.8:  # or else the event is lost
            self.event(EVENTS[incident.kind], key, node, situation=incident.situation)

    def worsen(self):
        node, key = self.any_incident()
        if node and self.open[node][key].rank < 9:
            incident = self.open[node][key]
            incident.situation = "on_floor"
            incident.has_rung = any(
                each is not incident and each.has_rung and not each.answered and each.rank >= 9
                for each in self.open[node].values()
            )
            self.show(node)

    def end(self):
        node, key = self.any_incident()
        if node:
            kind = self.open[node].pop(key).kind
            self.show(node)
            if self.rng.random() < 0.8:
                self.event("closed", key, node, kind=kind, reason="recovered")

    def remind(self):
        node, key = self.any_incident()
        if node and (incident := self.open[node][key]).answered:
            incident.answered = False
            self.show(node)
            self.event("reminder", key, node, kind=incident.kind, situation=incident.situation)

    def answer(self):
        offers = [(to, m) for (to, _), (_, m) in self.newest.items() if m.buttons]
        if offers:
            to, message = self.rng.choice(offers)
            action = self.rng.choice([*message.buttons, next(iter(message.buttons))])
            is_taken = self.hub.press(to, message.buttons[action])
            self.tally.update(["answers", action] * is_taken)
            self.obey()

    def write(self):
        """A new word, a stale one, or one that the server sends again."""
        if self.written and self.rng.random() < 0.3:
            name, at, written = self.rng.choice(self.written[-3:])
            self.hub.on_written(name, replace(written, age_s=self.clock.steady() - at))
            return
        name, text = self.rng.choice([*SERVERS]), self.rng.choice(TEXTS)
        at = self.clock.steady() - (age_s := self.rng.choice([0, 0, 0, 500]))
        written = Written(str(len(self.written)), text, int(at), age_s)
        self.written.append((name, at, written))
        if not age_s and text in TEXTS[1:5]:
            self.wanted.update((name, node) for node in MAY_ORDER.get(name, ()))
        self.hub.on_written(name, written)
        self.obey()

    def obey(self):
        commands, self.commands[:] = list(self.commands), []
        for node, _, fields in commands:  # all at once, as the hub has already acted on them
            if fields["command"] == "mode":
                self.wanted[fields["by"], node] -= 1
                assert self.wanted[fields["by"], node] >= 0, "nobody who may has asked for that"
                self.tally["orders"] += 1
            elif incident := self.open[node].get(fields["incident"]):
                incident.answered, incident.has_rung = True, False
                if fields["command"] != "acknowledge":
                    del self.open[node][fields["incident"]]
        for node, _, fields in commands:
            self.say("command/result", {"ok": True, "request_id": fields["request_id"]}, node)
            self.show(node)

    def toggle_server(self):
        self.down = {name for name in self.servers if self.rng.random() < 0.3}

    def toggle_logins(self):
        self.refused = {name for name in SERVERS if self.rng.random() < 0.25}

    def toggle_disk(self):
        if self.lock:
            self.lock = self.lock.close()
        else:
            self.lock = sqlite3.connect(self.settings.state_folder / database.FILE)
            self.lock.execute("BEGIN EXCLUSIVE")

    def step_clock(self):
        self.clock.offset += self.rng.choice([-1, 1]) * self.rng.choice([20, 46800, 6e7])
        self.clock.synchronised = self.rng.random() < 0.5

    def kill(self):
        # What could not be written would be lost with the process, which is a stated limit.
        if not (self.lock or self.hub.database.problem):
            self.restart()
            for node in NODES:
                self.show(node)

    # What must hold.

    def check(self):
        for _ in SERVERS:  # let what is under way arrive, and the hub act on it, in no time
            self._deliver(slow_share=0)
            self.hub.tick()
        self._deliver(slow_share=0)
        troubles = self.hub.own_troubles()
        excused = {name for name in SERVERS if f"link to {name} by ntfy" in troubles}
        for node, incidents in self.open.items():
            for incident in incidents.values():
                if not (incident.has_rung or incident.answered):
                    assert excused == set(SERVERS), f"nobody was rung for {node}"
                    self.tally["excused"] += 1
            for name in set(SERVERS) - excused if incidents else ():
                at, message = self.newest.get((name, node), (-FRESH_S, None))
                if self.clock.steady() - at < FRESH_S:
                    self.check_newest(message, incidents.values())

    def check_newest(self, message, incidents):
        worst = max(each.rank for each in incidents)
        if message.title.endswith(" on the way"):
            assert all(each.answered for each in incidents), message
        else:
            assert RANKS.get(message.title.split(":")[0], -1) >= worst, message
        self.tally["phones"] += 1


@pytest.mark.parametrize(
    "seeds", [range(4), pytest.param(range(4, 204), marks=pytest.mark.extended)], ids=len
)
@pytest.mark.timeout(3600)
def test_every_situation_rings_and_no_phone_is_calmer_than_its_room(tmp_path, monkeypatch, seeds):
    monkeypatch.setattr(database, "_RETRY_S", 0)
    tally = Counter()
    for seed in seeds:
        ward = Ward(tmp_path / str(seed), seed)
        happenings = {
            **{ward.begin: 6, ward.worsen: 2, ward.end: 4, ward.remind: 2, ward.answer: 6},
            **{ward.toggle_server: 2, ward.toggle_logins: 2, ward.toggle_disk: 1},
            **{ward.step_clock: 1, ward.kill: 2, ward.write: 4},
        }
        for step in range(120):
            for happen in ward.rng.choices(list(happenings), list(happenings.values()), k=2):
                print(seed, step, happen.__name__)
                happen()
            for _ in range(5):  # the longest that a server which works again is left alone
                ward.wait(4, 4)
                ward.obey()
            ward.wait(1)
            ward.check()
        tally += ward.tally
        ward.hub.database.connection.close()
    assert min(tally[name] for name in ("answers", "excused", "phones", "orders")) > 10, tally
    assert tally["decline"], tally
