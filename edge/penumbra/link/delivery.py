"""What has been sent on one connection, and so what to send next."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from penumbra.contract.topics import encode, topic
from penumbra.link.connection import TOO_LARGE, BrokerError, Connection, Receipt
from penumbra.link.delivery_problems import DeliveryProblems
from penumbra.link.outbox import Outbox, Outgoing

_ASK_AFTER_S = 2.0
_OVERTAKEN_AFTER_S = 4.0
_RECEIPT_WITHIN_S = 30.0
_MOST_IN_FLIGHT = 10
_MOST_EXTRAS = 1000
_MOST_GIVEN_UP = 100


@dataclass(eq=False)
class _Message:
    topic: str
    payload: bytes
    retain: bool = False
    entry: Outgoing | None = None
    sent_at: float = 0.0
    overtaken: bool = False  #: something sent later has been answered

    @property
    def is_alert(self) -> bool:
        return self.entry is not None and not self.entry.routine


class Delivery:
    """Sends alerts and state to the broker, alerts first.

    Hands the connection only what it can send at once, so no queue forms before an alert.
    """

    def __init__(
        self,
        connection: Connection,
        node: str,
        outbox: Outbox,
        obstacles: DeliveryProblems,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._connection = connection
        self._outbox = outbox
        self._obstacles = obstacles
        self._clock = clock
        self._event_topic = topic(node, "event")
        self._thumbnail_topic = topic(node, "thumbnail")
        self._sent = {self._thumbnail_topic: b""}
        self._extras: deque[_Message] = deque(maxlen=_MOST_EXTRAS)
        self._awaited: dict[int, _Message] = {}  # oldest first
        self._given_up = 0
        self._pictured: bytes | None = None
        self._question: tuple[int | None, list[_Message]] | None = None
        self._accepted_bytes = 0
        self._answered_at = clock()

    @property
    def settled(self) -> bool:
        """The broker has answered everything that was sent."""
        return not self._awaited

    def forget_retained(self) -> None:
        """Have all retained state sent again."""
        self._sent = {self._thumbnail_topic: b""}

    def note_thumbnail(self, payload: bytes) -> None:
        """The broker holds this one, perhaps from before a crash."""
        self._sent[self._thumbnail_topic] = payload

    def offer(self, name: str, payload: bytes) -> None:
        """Send it when nothing more urgent waits, on this connection or never."""
        self._extras.append(_Message(name, payload))

    def send(self, retained: Mapping[str, bytes]) -> None:
        """Raises `BrokerError` if the broker has stopped answering."""
        self._chase_receipts()
        self._outbox.drop_stale(self._clock())
        echoes = self._obstacles.echoes
        for event in echoes.given_up({entry.id for entry in self._outbox}, self._clock()):
            self._outbox.remove(event)
        window = min(_MOST_IN_FLIGHT, self._connection.most_in_flight)
        while len(self._awaited) < window and (message := next(self._due(retained), None)):
            if self._obstacles.probing and self._awaited and not message.is_alert:
                break
            self._publish(message)
        if self.settled:
            self._obstacles.all_went()

    def receive(self, receipt: Receipt) -> None:
        self._answered_at = now = self._clock()
        if self._question and receipt.mid == self._question[0]:
            for message in self._question[1]:
                message.overtaken = True
            self._question = None
        if (answered := self._awaited.pop(receipt.mid, None)) is None:
            return
        name, size = answered.topic, len(answered.payload)
        if entry := answered.entry:
            if entry.routine:
                self._outbox.remove(entry.id)
            elif receipt.refusal is None and self._needs_echo:
                self._obstacles.echoes.expect(entry.id, now)
            elif receipt.refusal is None:
                self.confirm(entry.id)
        if receipt.refusal is None:
            self._accepted_bytes = max(self._accepted_bytes, size)
            self._obstacles.accepted(name, size)
            return
        self._have_sent_again(answered)
        known = self._obstacles.is_too_large(size)
        if receipt.refusal == TOO_LARGE:
            self._obstacles.found_too_large(name, size, now, self._connection.largest_packet)
        # An alert that is too large at first gets another try at once, without its note.
        if receipt.refusal != TOO_LARGE or (answered.is_alert and known):
            self._obstacles.refused(name, receipt.refusal, now)

    def confirm(self, event: str) -> None:
        """The broker has surely taken it."""
        self._outbox.remove(event)
        self._obstacles.echoes.confirmed(event)

    @property
    def _needs_echo(self) -> bool:
        connection = self._connection
        return not (connection.mqtt5 or self._event_topic in connection.refused_subscriptions)

    def connection_lost(self) -> None:
        """A broker reads in order, so the oldest unanswered message is the one to suspect."""
        if not (messages := list(self._awaited.values())):
            return
        obstacles, name, size = self._obstacles, messages[0].topic, len(messages[0].payload)
        if obstacles.probing or obstacles.is_refused(name) or obstacles.is_too_large(size):
            obstacles.unanswered(name, size, self._clock())
        largest = max(len(message.payload) for message in messages)
        larger = not obstacles.probing and largest > self._accepted_bytes
        obstacles.connection_lost(under_a_larger_message=larger)

    def _chase_receipts(self) -> None:
        """Tell a slow link, which answers in order, from a receipt that will never come."""
        now = self._clock()
        if self._awaited and now - self._answered_at > _RECEIPT_WITHIN_S:
            raise BrokerError("it stopped answering")
        if self._given_up > _MOST_GIVEN_UP:
            raise BrokerError("it leaves too many messages unanswered")
        for mid, message in list(self._awaited.items()):
            # A broker that stores each message before it answers gets longer with each miss.
            patience_s = min(_OVERTAKEN_AFTER_S + self._given_up, _RECEIPT_WITHIN_S / 2)
            if message.overtaken and now - message.sent_at > patience_s:
                del self._awaited[mid]
                self._given_up += 1
                self._have_sent_again(message)
                self._obstacles.unanswered(message.topic, len(message.payload), now)
        late = [
            message
            for message in self._awaited.values()
            if now - message.sent_at > _ASK_AFTER_S and not message.overtaken
        ]
        if late and not self._question:
            self._question = self._connection.round_trip(), late

    def _have_sent_again(self, message: _Message) -> None:
        if message.retain and self._sent.get(message.topic) == message.payload:
            del self._sent[message.topic]

    def _due(self, retained: Mapping[str, bytes]) -> Iterator[_Message]:
        """In the order of sending.

        State goes just ahead of events, so that whoever reacts to one finds it up to date. It gives
        way if it could make an alert wait.
        """
        changed = (
            _Message(name, payload, retain=True)
            for name, payload in retained.items()
            if self._sent.get(name) != payload
        )
        state = [message for message in changed if self._may_go(message)]
        room = min(_MOST_IN_FLIGHT, self._connection.most_in_flight) - len(self._awaited)
        if self._obstacles.probing or len(state) >= room:
            yield from self._events(pictures_first=False)
            yield from sorted(state, key=lambda m: len(m.payload) * self._obstacles.probing)
        else:
            yield from state
            yield from self._events(pictures_first=room > 1)
        while self._extras and not self._may_go(self._extras[0]):
            self._extras.popleft()
        if self._extras:
            yield self._extras[0]

    def _may_go(self, message: _Message) -> bool:
        obstacles, now = self._obstacles, self._clock()
        if obstacles.is_resting(message.topic, now):
            return False
        if obstacles.is_too_large(len(message.payload)):
            return obstacles.may_try_large(now) and self.settled and not self._outbox
        return True

    def _events(self, *, pictures_first: bool) -> Iterator[_Message]:
        """Nothing follows an alert until it is accepted, so a refusal cannot upset the order."""
        if self._obstacles.is_resting(self._event_topic, self._clock()):
            return
        in_flight = {message.entry.id for message in self._awaited.values() if message.entry}
        for entry in self._outbox:
            if self._needs_echo and self._obstacles.echoes.is_awaited(entry.id, self._clock()):
                continue
            if entry.id not in in_flight:
                if pictures_first and (picture := self._picture(entry)) and self._may_go(picture):
                    yield picture
                yield _Message(self._event_topic, self._encode(entry), entry=entry)
            if not entry.routine:
                return

    def _encode(self, entry: Outgoing) -> bytes:
        payload = encode(entry.event)
        if self._obstacles.is_too_large(len(payload)):
            return encode({k: v for k, v in entry.event.items() if k not in ("by", "note")})
        return payload

    def _picture(self, entry: Outgoing) -> _Message | None:
        """Unless it is the retained one. Only an incident's may displace that from a screen."""
        retained = self._sent.get(self._thumbnail_topic)
        if entry.thumbnail in (None, retained) or (retained and "incident" not in entry.event):
            return None
        if entry.thumbnail == self._pictured or self._obstacles.is_refused(self._event_topic):
            return None
        return _Message(self._thumbnail_topic, entry.thumbnail or b"")

    def _publish(self, message: _Message) -> None:
        if self._extras and message is self._extras[0]:
            self._extras.popleft()
        if message.retain:
            self._sent[message.topic] = message.payload
        elif message.topic == self._thumbnail_topic:
            self._pictured = message.payload
        elif message.entry and (picture := self._picture(message.entry)):
            self._extras.append(picture)
            self._pictured = picture.payload
        message.sent_at = self._clock()
        if self.settled:
            self._answered_at = message.sent_at
        mid = self._connection.publish(message.topic, message.payload, retain=message.retain)
        self._awaited[mid] = message
