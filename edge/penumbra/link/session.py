"""The node's link to the broker: one thread that connects, delivers and listens, for good."""

import contextlib
import json
import logging
import os
import random
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping

from penumbra.common.backoff import Backoff
from penumbra.contract.faults import Fault
from penumbra.contract.topics import OFFLINE, ONLINE, REQUESTS, SEEN, topic
from penumbra.link.broker import Broker
from penumbra.link.connection import BrokerError, Connection, Message, Receipt, connect
from penumbra.link.delivery import Delivery
from penumbra.link.delivery_problems import DeliveryProblems, connection_faults
from penumbra.link.mqtt311 import Mqtt5Probe
from penumbra.link.outbox import Outbox, Outgoing
from penumbra.link.requests import Inbox

_log = logging.getLogger(__name__)

_FIRST_RETRY_S = 0.25
_LONGEST_RETRY_S = 4.0
_STEADY_AFTER_S = 5.0
_GOODBYE_S = 2.0
_IDLE_WAIT_S = 3.0  # well within the margin that a broker gives the keep-alive
_TWIN_FORGOTTEN_AFTER_S = 90.0
_LARGEST_SIGHTING_BYTES = 1024
_SUBSCRIBE_AGAIN_AFTER_S = 10.0


class Link:
    """Connects a node to its broker. No method waits for the network, except `drain` and `stop`."""

    def __init__(
        self,
        broker: Broker,
        node: str,
        outbox: Outbox,
        *,
        birth_topic: str | None = None,
        neighbourly: bool = False,
        on_message: Callable[[], None] = lambda: None,
    ) -> None:
        """`online` on `birth_topic` has all state sent again.

        A `neighbourly` link listens to the other nodes' sightings. `on_message` is called, on the
        link's thread, when there is a request or a sighting to take.
        """
        #: Random, so that two nodes with one name, even from one cloned card, do not throw each
        #: other off the broker.
        self.instance = secrets.token_hex(6)
        self.inbox = Inbox()
        self.connected = False
        self.faults: list[Fault] = []  #: of the broker's making
        self._obstacles = DeliveryProblems(node)
        self._replay_ends_with: int | None = None
        self._broker = broker
        self._probe = Mqtt5Probe(broker, f"penumbra{self.instance}v5")
        self._node = node
        self._outbox = outbox
        self._birth_topic = birth_topic
        self._lock = threading.Lock()
        self._retained = {topic(node, "thumbnail"): b""}
        self._replies: deque[tuple[str, bytes]] = deque(maxlen=1000)
        self._neighbourly = neighbourly
        self._on_message = on_message
        self._sighting: bytes | None = None
        self._overheard: deque[bytes] = deque(maxlen=1000)
        self._drained = threading.Event()
        self._stopping = threading.Event()
        self._wake = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)
        self._thread: threading.Thread | None = None
        self._complaint: str | None = None
        self._twin_seen_at: float | None = None

    @property
    def name_clash(self) -> bool:
        seen_at = self._twin_seen_at
        return seen_at is not None and time.monotonic() - seen_at < _TWIN_FORGOTTEN_AFTER_S

    def keep_running(self) -> None:
        """Start the thread, or start it again if anything has killed it."""
        if self._thread and self._thread.is_alive():
            return
        if self._thread:
            _log.error("The MQTT thread had died; starting it again")
        self._thread = threading.Thread(target=self._run, name="link", daemon=True)
        self._thread.start()

    def send(
        self,
        entries: Iterable[Outgoing] = (),
        retained: Mapping[str, bytes] | None = None,
        state: str | None = None,
    ) -> None:
        """Store the events with the node's state, then publish them with the retained topics."""
        with self._lock:
            self._outbox.add(entries, state)
            self._retained.update(retained or {})
            self._drained.clear()
        os.eventfd_write(self._wake, 1)

    def reply(self, leaf: str, payload: bytes) -> None:
        with self._lock:
            self._replies.append((topic(self._node, leaf), payload))
        os.eventfd_write(self._wake, 1)

    def retained(self) -> dict[str, bytes]:
        """A copy, by topic. For the thread that calls `send`."""
        return dict(self._retained)

    def undelivered(self) -> list[str]:
        """Return the ids of the alerts that the broker has yet to accept, oldest first."""
        with self._lock:
            return [entry.id for entry in self._outbox if not entry.routine]

    def mention(self, sighting: bytes) -> None:
        """Tell the other nodes now or never: a late sighting would pass for a new one."""
        with self._lock:
            self._sighting = sighting
        os.eventfd_write(self._wake, 1)

    def overheard(self) -> list[bytes]:
        """The other nodes' sightings since the last call."""
        return [self._overheard.popleft() for _ in range(len(self._overheard))]

    def drain(self, timeout_s: float) -> bool:
        """Wait until the broker has accepted everything."""
        return self._drained.wait(timeout_s)

    def stop(self) -> None:
        self._stopping.set()
        os.eventfd_write(self._wake, 1)
        if self._thread:
            # A thread that is stuck in connecting has nothing to say goodbye to.
            self._thread.join(_GOODBYE_S + 1 if self.connected else 0.5)
        if not (self._thread and self._thread.is_alive()):
            os.close(self._wake)

    def _run(self) -> None:
        waits = Backoff(_FIRST_RETRY_S, _LONGEST_RETRY_S)
        will = topic(self._node, "availability"), OFFLINE
        client_id, spoke_mqtt5 = f"penumbra{self.instance}", False
        while not self._stopping.is_set():
            started, reached = time.monotonic(), False
            try:
                connection = connect(self._broker, client_id, will, expect_mqtt5=spoke_mqtt5)
                spoke_mqtt5, reached = connection.mqtt5, True
                delivery = Delivery(connection, self._node, self._outbox, self._obstacles)
                try:
                    self._serve(connection, delivery)
                finally:
                    self.connected = False
                    delivery.connection_lost()
                    connection.abandon()
            except BrokerError as error:
                self._complain(str(error))
            except Exception as error:
                self._complain(f"the MQTT client failed with {error!r}")
            if not reached:
                self._obstacles.broker_was_away()
            if time.monotonic() - started > _STEADY_AFTER_S or (
                reached and self._obstacles.probing
            ):
                waits.reset()
            # Spread out, so that many nodes do not all knock at once.
            self._stopping.wait(waits.next_s() * random.uniform(0.5, 1))

    def _complain(self, complaint: str) -> None:
        if complaint != self._complaint:
            self._complaint = complaint
            _log.warning("No link to %s: %s. Trying again", self._broker, complaint)

    def _serve(self, connection: Connection, delivery: Delivery) -> None:
        self.connected, self._complaint, self._sighting = True, None, None
        version = "5" if connection.mqtt5 else "3.1.1"
        _log.info("Connected to %s as %s (MQTT %s)", self._broker, self._node, version)
        self._listen_for_requests(connection, [topic(self._node, leaf) for leaf in REQUESTS])
        leaves = ["availability", "health", "thumbnail"]
        if connection.mqtt5:
            self._probe.reset()
        else:
            leaves.append("event")
        connection.subscribe([topic(self._node, leaf) for leaf in leaves])
        if self._neighbourly:
            connection.subscribe([topic("+", SEEN)])
        if self._birth_topic:
            connection.subscribe([self._birth_topic])
        subscribed_at = time.monotonic()
        while not self._stopping.is_set():
            idle = self._flush(delivery, ONLINE) and not (self._outbox or self.faults)
            self._listen(connection, delivery, _IDLE_WAIT_S if idle else 1.0)
            if not connection.mqtt5 and self._probe.has_found_it(time.monotonic()):
                _log.info("The broker speaks MQTT 5 after all; connecting anew")
                return
            names = (topic(self._node, leaf) for leaf in REQUESTS)
            unheard = [name for name in names if name in connection.refused_subscriptions]
            self.faults = self._obstacles.faults() + connection_faults(connection, unheard)
            if unheard and time.monotonic() - subscribed_at > _SUBSCRIBE_AGAIN_AFTER_S:
                subscribed_at = time.monotonic()
                self._listen_for_requests(connection, unheard)
        # What is pending goes first, so that `offline` is the last word.
        leave_by = time.monotonic() + _GOODBYE_S
        for availability in (ONLINE, OFFLINE):
            while not self._flush(delivery, availability):
                if time.monotonic() > leave_by:
                    return  # the will says `offline`
                self._listen(connection, delivery, 0.1)
        connection.close()

    def _listen_for_requests(self, connection: Connection, names: list[str]) -> None:
        # A bridge passes on old retained requests as if they had just been sent.
        connection.subscribe(names, keep_retain_flag=True)
        if connection.mqtt5:
            self._replay_ends_with = connection.round_trip()

    def _listen(self, connection: Connection, delivery: Delivery, timeout_s: float) -> None:
        for arrival in connection.exchange(timeout_s, self._wake):
            with self._lock:
                if isinstance(arrival, Receipt):
                    delivery.receive(arrival)
                    if arrival.mid == self._replay_ends_with:
                        self._replay_ends_with = None
                else:
                    replaying = self._replay_ends_with is not None or not connection.mqtt5
                    self._hear(arrival, delivery, replaying=replaying)

    def _flush(self, delivery: Delivery, availability: bytes) -> bool:
        """Returns whether the broker has answered all that could be sent."""
        with contextlib.suppress(BlockingIOError):
            os.eventfd_read(self._wake)
        with self._lock:
            while self._replies:
                delivery.offer(*self._replies.popleft())
            if self._sighting:
                delivery.offer(topic(self._node, SEEN), self._sighting)
                self._sighting = None
            delivery.send({**self._retained, topic(self._node, "availability"): availability})
            if delivery.settled and not self._outbox:
                self._drained.set()
        return delivery.settled

    def _hear(self, message: Message, delivery: Delivery, *, replaying: bool) -> None:
        leaf = message.topic.removeprefix(topic(self._node, ""))
        if leaf in REQUESTS:
            if message.retained and replaying:
                _log.warning("Ignored an old retained message on %s", message.topic)
            elif refusal := self.inbox.put(
                leaf, message.payload, time.monotonic(), retained=message.retained
            ):
                delivery.offer(topic(self._node, REQUESTS[leaf]), refusal)
            else:
                self._on_message()
        elif message.retained:
            if leaf == "thumbnail":
                delivery.note_thumbnail(message.payload)
        elif leaf == "event":
            with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
                delivery.confirm(str(json.loads(message.payload)["id"]))
        elif leaf == "health":
            self._notice_twin(message.payload, delivery)
        elif leaf == "availability":
            # The late will of an earlier run, or a twin leaving.
            if message.payload == OFFLINE and not self._stopping.is_set():
                delivery.forget_retained()
        elif message.topic == self._birth_topic and message.payload == ONLINE:
            delivery.forget_retained()
        elif leaf.endswith(f"/{SEEN}") and len(message.payload) <= _LARGEST_SIGHTING_BYTES:
            self._overheard.append(message.payload)
            self._on_message()

    def _notice_twin(self, health: bytes, delivery: Delivery) -> None:
        try:
            instance = json.loads(health[:4096])["instance"]
        except (ValueError, LookupError, TypeError, RecursionError):
            return
        if instance == self.instance:
            return
        if not self.name_clash:
            _log.error(
                "Another node on this broker is also named %s, and each overwrites the other's "
                "state. Give one of them another name with --node",
                self._node,
            )
            delivery.forget_retained()  # so that the other hears of this one at once
        self._twin_seen_at = time.monotonic()
