"""The real delivery, against any mixture of a broker's limits and mishaps, on a false clock."""

import json
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from penumbra.daemon.alert_queue import AlertQueue
from penumbra.link.connection import TOO_LARGE, BrokerError, Receipt
from penumbra.link.delivery import Delivery
from penumbra.link.delivery_problems import DeliveryProblems
from penumbra.link.outbox import Outbox
from penumbra.link.outbox_file import OutboxFile
from tests.support.outgoing import outgoing

TURN_S = 0.25
LEAVES = ["status", "health", "thumbnail", "config", "lessons"]


@dataclass
class AwkwardBroker:
    """Also stands for the connection to it."""

    limit_bytes: int
    forbidden: set
    manner: str  #: of turning a message down: "refuses", "hangs up" or "ignores"
    most_in_flight: int
    mqtt5 = True
    largest_packet = None

    def __post_init__(self):
        self.events, self.state, self.receipts = [], {}, []
        self.receipts_to_lose = self.mids = 0
        self.hung_up = False

    def round_trip(self):
        self.mids += 1
        if not self.hung_up:
            self.receipts.append(Receipt(self.mids, None))
        return self.mids

    def publish(self, topic, payload, *, retain):
        self.mids += 1
        leaf, large = topic.rpartition("/")[2], len(payload) > self.limit_bytes
        if self.hung_up:
            pass
        elif large or leaf in self.forbidden:
            self.hung_up = self.manner == "hangs up"
            if self.manner == "refuses":
                self.receipts.append(Receipt(self.mids, TOO_LARGE if large else "Not authorized"))
        else:
            if leaf == "event":
                self.events.append(json.loads(payload)["id"])
            elif retain:
                self.state[topic] = payload
            if self.receipts_to_lose:
                self.receipts_to_lose -= 1
            else:
                self.receipts.append(Receipt(self.mids, None))
        return self.mids


class Node:
    def __init__(self, broker, outbox):
        self.broker, self.outbox, self.obstacles = broker, outbox, DeliveryProblems("flat")
        self.now, self.retained = 0.0, {"penumbra/flat/fall": b"confirmed"}
        self.connect()

    def connect(self):
        self.broker.hung_up, self.broker.receipts = False, []
        self.delivery = Delivery(self.broker, "flat", self.outbox, self.obstacles, lambda: self.now)

    def turn(self):
        self.now += TURN_S
        try:
            self.delivery.send(self.retained)
        except BrokerError:
            self.broker.hung_up = True
        while self.broker.receipts:
            self.delivery.receive(self.broker.receipts.pop(0))
        if self.broker.hung_up:
            self.delivery.connection_lost()
            self.connect()


brokers = st.builds(
    AwkwardBroker,
    st.sampled_from([600, 2048, 10240, 10**6]),
    st.sets(st.sampled_from(LEAVES)),
    st.sampled_from(["refuses", "hangs up", "ignores"]),
    st.sampled_from([1, 2, 20]),
)
steps = st.tuples(
    st.sampled_from(["alert", "noted alert", "action", "state", "flood", "outage", "lose", "wait"]),
    st.sampled_from(LEAVES),
    st.sampled_from([50, 1500, 9000, 30000]),
)


@settings(max_examples=150)
@given(brokers, st.lists(steps, max_size=25))
def test_every_alert_arrives_soon_and_in_order(broker, steps):
    with mock.patch.object(OutboxFile, "save"):
        node = Node(broker, Outbox(Path("no such folder/outbox.sqlite")))
        alerts = []
        for number, (step, leaf, size) in enumerate(steps):
            if step.endswith("alert"):
                note = {"note": "é" * 1000} if step == "noted alert" else {}
                alerts.append(outgoing(thumbnail=bytes([number]) * size, incident="i-1", **note))
                node.outbox.add(alerts[-1:])
            elif step == "action":
                node.outbox.add([outgoing("action")])
            elif step == "state":
                node.retained[f"penumbra/flat/{leaf}"] = bytes([number]) * size
            elif step == "flood":
                for _ in range(500):
                    node.delivery.offer("penumbra/flat/command/result", b"{}")
            broker.hung_up |= step == "outage"
            broker.receipts_to_lose += step == "lose"
            for _ in range(40 if step == "wait" else 1):
                node.turn()

        # Each message that the broker meets with silence takes some seconds to find out.
        silences = broker.manner == "ignores" or any(step[0] == "lose" for step in steps)
        deadline = node.now + (15 * len(steps) if silences else 5 + len(steps))
        while any(entry in alerts for entry in node.outbox):
            assert node.now < deadline
            node.turn()
        ids = [alert.id for alert in alerts]
        assert list(dict.fromkeys(each for each in broker.events if each in ids)) == ids
        deadline = node.now + 300
        while "penumbra/flat/fall" not in broker.state:
            assert node.now < deadline
            node.turn()


@given(st.lists(st.tuples(st.sampled_from(["help", "reminder", "test", "closed"]), st.booleans())))
def test_the_alert_program_gets_every_open_alarm_however_often_it_fails(steps):
    queue, now, open_ids, told = AlertQueue(["help", "reminder", "test"]), 0.0, [], set()

    def run(*, works):
        if alert := queue.due(now):
            queue.report(alert, now, failed=not works)
            if works and alert.event["event_type"] == "help":
                told.add(alert.event["incident"])

    for number, (event_type, works) in enumerate(steps):
        if event_type == "help" and len(open_ids) < 37:
            open_ids.append(f"i-{number}")
            queue.add({"event_type": "help", "incident": open_ids[-1]})
        elif event_type == "test":
            queue.add({"event_type": "test"})
        elif open_ids:
            incident = open_ids.pop(0) if event_type == "closed" else open_ids[0]
            queue.add({"event_type": event_type, "incident": incident})
        now += 7
        run(works=works and number % 3 == 0)
        assert {event["incident"] for event in queue.owed} == set(open_ids) - told
    now += 60
    for _ in range(40):
        run(works=True)
    assert set(open_ids) <= told
    assert queue.rest_s(now) is None
