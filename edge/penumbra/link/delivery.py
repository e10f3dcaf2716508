"""What has been sent on one connection, and so what to send next."""

import logging
import time
from collections.abc import Mapping

from penumbra.link.connection import BrokerError, Connection, Receipt
from penumbra.link.outbox import Outbox, Outgoing
from penumbra.link.topics import encode, topic

_log = logging.getLogger(__name__)

_RETRY_REFUSED_AFTER_S = 3.0
_RECEIPT_WITHIN_S = 30.0
_MOST_AWAITED = 500


class Delivery:
    def __init__(self, connection: Connection, node: str, outbox: Outbox) -> None:
        self._connection = connection
        self._node = node
        self._outbox = outbox
        self._thumbnail_topic = topic(node, "thumbnail")
        self._sent = {self._thumbnail_topic: b""}
        self._awaited: dict[int, tuple[str, Outgoing | None]] = {}
        self._last_progress = time.monotonic()
        self._refused: set[str] = set()
        self._retry_at: float | None = None

    @property
    def settled(self) -> bool:
        """The broker has answered everything that was sent."""
        return not self._awaited

    @property
    def crowded(self) -> bool:
        """So much is on its way that more would hold up an alert."""
        return len(self._awaited) > _MOST_AWAITED

    def forget_retained(self) -> None:
        """Have all retained state sent again."""
        self._sent = {self._thumbnail_topic: b""}

    def note_thumbnail(self, payload: bytes) -> None:
        """The broker holds this one, perhaps from before a crash."""
        self._sent[self._thumbnail_topic] = payload

    def send(self, retained: Mapping[str, bytes]) -> None:
        """State goes first, so that whoever reacts to an event finds it up to date."""
        now = time.monotonic()
        if self._awaited and now - self._last_progress > _RECEIPT_WITHIN_S:
            raise BrokerError("it stopped answering")
        if self._retry_at is not None and now >= self._retry_at:
            self._retry_at = None
            for name in self._refused:
                self._sent.pop(name, None)
        for name, payload in retained.items():
            if self._sent.get(name) != payload:
                self._sent[name] = payload
                self.publish(name, payload, retain=True)
        if self._retry_at is None or topic(self._node, "event") not in self._refused:
            self._send_events()

    def publish(
        self, name: str, payload: bytes, *, retain: bool = False, entry: Outgoing | None = None
    ) -> None:
        if not self._awaited:
            self._last_progress = time.monotonic()
        self._awaited[self._connection.publish(name, payload, retain=retain)] = name, entry

    def receive(self, receipt: Receipt) -> None:
        self._last_progress = time.monotonic()
        name, entry = self._awaited.pop(receipt.mid)
        if entry and (receipt.refusal is None or entry.routine):
            self._outbox.remove(entry.id)
        if receipt.refusal is None:
            self._refused.discard(name)
            return
        self._retry_at = self._retry_at or time.monotonic() + _RETRY_REFUSED_AFTER_S
        if name not in self._refused:
            self._refused.add(name)
            _log.error(
                "The broker refused a message on %s (%s). Check its ACL and limits; "
                "alerts wait in the outbox until it accepts them",
                name,
                receipt.refusal,
            )

    def _send_events(self) -> None:
        """Nothing follows an alert until it is accepted, so a refusal cannot upset the order."""
        in_flight = {entry.id for _, entry in self._awaited.values() if entry}
        name = topic(self._node, "event")
        for entry in self._outbox:
            if entry.id not in in_flight:
                if name not in self._refused:
                    self._send_thumbnail(entry)
                self.publish(name, encode(entry.event), entry=entry)
            if not entry.routine:
                return

    def _send_thumbnail(self, entry: Outgoing) -> None:
        """Unless it is the retained one. Only an incident's may displace that from a screen."""
        retained = self._sent.get(self._thumbnail_topic)
        may_show = not retained or "incident" in entry.event
        if entry.thumbnail and entry.thumbnail != retained and may_show:
            self.publish(self._thumbnail_topic, entry.thumbnail)
