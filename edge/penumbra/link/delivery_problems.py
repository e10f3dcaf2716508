"""What the broker will not take, learnt from its refusals and from lost connections.

Many brokers say nothing of a limit, and hang up on the message that breaks it.
"""

import logging
import math
from collections import Counter

from penumbra.common.backoff import Backoff, doubled
from penumbra.contract.faults import Fault
from penumbra.contract.language import later
from penumbra.contract.topics import topic
from penumbra.link.connection import Connection
from penumbra.link.mqtt311 import Echoes

_log = logging.getLogger(__name__)

#: No broker is taken to limit messages to less. An alert without a carer's note fits.
_SURELY_FITS_BYTES = 512
_LOSSES_TO_BLAME = 2
_RETRY_REFUSED_AFTER_S = 3.0
#: For what may cost the connection each time that it is tried.
_FIRST_REST_S, _LONGEST_REST_S = 30.0, 3600.0
_STATE_LEAVES = ("availability", "fall", "status", "health")


class DeliveryProblems:
    """Remembers, across connections, what the broker refuses. Times are monotonic."""

    def __init__(self, node: str) -> None:
        #: Send one message at a time, alerts first, to find the one that costs the connection.
        self.probing = False
        self.echoes = Echoes()
        self._node = node
        self._refused: dict[str, str] = {}  # the broker's words, by topic
        self._retry_at: dict[str, float] = {}
        self._losses: Counter[str] = Counter()
        self._lost_before = False
        self._accepted_bytes = 0
        self._too_large_bytes = math.inf
        self._stated_limit_bytes: int | None = None
        self._large_retry_at = 0.0
        self._rests = Backoff(_FIRST_REST_S, _LONGEST_REST_S)

    def is_refused(self, name: str) -> bool:
        return name in self._refused

    def is_resting(self, name: str, now: float) -> bool:
        return now < self._retry_at.get(name, 0.0)

    def is_too_large(self, size: int) -> bool:
        return size >= self._too_large_bytes

    def may_try_large(self, now: float) -> bool:
        return now >= self._large_retry_at

    def accepted(self, name: str, size: int) -> None:
        self._refused.pop(name, None)
        self._retry_at.pop(name, None)
        del self._losses[name]
        self._accepted_bytes = max(self._accepted_bytes, size)
        if self.is_too_large(size):
            self._too_large_bytes = math.inf
            self._rests.reset()

    def refused(self, name: str, words: str, now: float, rest_s: float = 0.0) -> None:
        if name not in self._refused:
            _log.error(
                "The broker refused a message on %s (%s). Check its ACL and limits; "
                "alerts wait in the outbox until it accepts them",
                name,
                words,
            )
        self._refused[name] = words
        self._retry_at[name] = now + max(rest_s, _RETRY_REFUSED_AFTER_S)

    def found_too_large(self, name: str, size: int, now: float, limit: int | None = None) -> None:
        if size < self._too_large_bytes:
            _log.error(
                "The broker does not take the %d bytes on %s. Raise its message_size_limit or "
                "max_packet_size",
                size,
                name,
            )
        self._too_large_bytes, self._stated_limit_bytes = min(size, self._too_large_bytes), limit
        if self._accepted_bytes >= size:  # the limit has been lowered
            self._accepted_bytes = 0
        if self.may_try_large(now):
            self._large_retry_at = now + self._rests.next_s()

    def unanswered(self, name: str, size: int, now: float) -> None:
        """The broker hung up on this message, or passed over it. Once may be chance."""
        self._losses[name] += 1
        if (excess := self._losses[name] - _LOSSES_TO_BLAME) < 0:
            return
        if size > max(self._accepted_bytes, _SURELY_FITS_BYTES):
            self.found_too_large(name, size, now)
        elif name == topic(self._node, "event"):
            self.refused(name, "no answer", now)
        else:
            rest_s = doubled(_RETRY_REFUSED_AFTER_S, excess + 1, _LONGEST_REST_S)
            self.refused(name, "no answer", now, rest_s)

    def connection_lost(self, *, under_a_larger_message: bool) -> None:
        """With messages unanswered. An ordinary outage does that too, but not twice running."""
        self.probing |= under_a_larger_message or self._lost_before
        self._lost_before = True
        if under_a_larger_message:
            self._accepted_bytes = 0  # perhaps by a broker with other limits

    def all_went(self) -> None:
        """All that may be sent has been answered."""
        self.probing = self._lost_before = False

    def broker_was_away(self) -> None:
        """It may come back with other limits, so all is worth trying at once."""
        self._retry_at.clear()
        self._losses.clear()
        self._too_large_bytes, self._large_retry_at = math.inf, 0.0
        self._rests.reset()

    def faults(self) -> list[Fault]:
        faults = self.echoes.faults()
        remedy = later("Let the camera's account write there, in the broker's access list.")
        if words := self._refused.get(name := topic(self._node, "event")):
            reason = later(
                "The broker refuses alerts on {name} ({words}). They wait on the camera.",
                name=name,
                words=words,
            )
            faults.append(Fault("alerts_refused", reason, remedy))
        if leaves := [leaf for leaf in _STATE_LEAVES if self.is_refused(topic(self._node, leaf))]:
            reason = later(
                "The broker refuses the camera's {leaves}, so they are out of date.",
                leaves=", ".join(leaves),
            )
            faults.append(Fault("state_refused", reason, remedy))
        if self._too_large_bytes < math.inf:
            limit = self._stated_limit_bytes
            size = limit + 1 if limit else round(self._too_large_bytes)
            reason = later(
                "The broker takes no message of {size} bytes or more, so pictures or Home "
                "Assistant's entities are held back.",
                size=size,
            )
            remedy = later(
                "Raise its message_size_limit or max_packet_size to 262144, and restart it."
            )
            faults.append(Fault("message_size", reason, remedy))
        return faults


def connection_faults(connection: Connection, unheard: list[str]) -> list[Fault]:
    """`unheard` are the topics of requests that the node may not subscribe to."""
    faults = []
    if unheard:
        reason = later(
            "The broker does not let the camera read {unheard}, so it cannot obey.",
            unheard=", ".join(unheard),
        )
        remedy = later("Let the camera's account read there, in the broker's access list.")
        faults.append(Fault("commands_refused", reason, remedy))
    if not connection.abilities.retain:
        reason = later("The broker retains nothing, so whoever connects late misses an open alert.")
        faults.append(Fault("no_retain", reason, later("Set retain_available true on the broker.")))
    if not connection.abilities.qos:
        reason = later("The broker allows only QoS 0, so an alert can be lost unnoticed.")
        faults.append(Fault("no_qos", reason, later("Set max_qos to 1 or 2 on the broker.")))
    return faults
