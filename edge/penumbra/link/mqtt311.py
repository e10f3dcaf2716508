"""MQTT 3.1.1 acknowledges even a message that it drops. What the link does about that."""

import logging
import threading
from collections.abc import Collection
from contextlib import suppress

from penumbra.common.backoff import Backoff
from penumbra.contract.faults import Fault
from penumbra.contract.language import later
from penumbra.link.broker import Broker
from penumbra.link.connection import BrokerError, connect

_log = logging.getLogger(__name__)

_ECHO_WITHIN_S = 4.0
_MOST_TRIES = 10  # with doubling waits, a little over an hour
_FIRST_PROBE_S, _LONGEST_PROBE_S = 1.0, 3600.0
_UNCONFIRMED = Fault(
    "alerts_unconfirmed",
    later("The broker does not pass the camera's alerts back to it, so they may reach nobody."),
    later("Let the camera's account read and write its event topic, and send a test alert."),
)


class Echoes:
    """The alerts that were acknowledged, but have yet to come back. Times are monotonic.

    The node may merely be forbidden to read them. So they hold up no later alert, and are not
    repeated for ever.
    """

    def __init__(self) -> None:
        self._tries: dict[str, tuple[int, float]] = {}  # by event: how many, and when the next is
        self._missed = False

    def expect(self, event: str, now: float) -> None:
        tries, _ = self._tries.get(event, (0, 0.0))
        self._tries[event] = tries + 1, now + _ECHO_WITHIN_S * 2**tries

    def confirmed(self, event: str) -> None:
        self._tries.pop(event, None)
        self._missed = False

    def is_awaited(self, event: str, now: float) -> bool:
        return event in self._tries and now < self._tries[event][1]

    def given_up(self, waiting: Collection[str], now: float) -> list[str]:
        """Note which of the events in the outbox are overdue, and return those to drop."""
        self._tries = {event: each for event, each in self._tries.items() if event in waiting}
        overdue = {event: tries for event, (tries, due) in self._tries.items() if now >= due}
        if overdue and not self._missed:
            _log.error("%s %s", _UNCONFIRMED.reason, _UNCONFIRMED.remedy)
            self._missed = True
        return [event for event, tries in overdue.items() if tries >= _MOST_TRIES]

    def faults(self) -> list[Fault]:
        return [_UNCONFIRMED] if self._missed else []


class Mqtt5Probe:
    """Finds out whether a broker speaks MQTT 5 after all: it may only have been slow to answer."""

    def __init__(self, broker: Broker, client_id: str) -> None:
        self._broker, self._client_id = broker, client_id
        self._thread: threading.Thread | None = None
        self._found = False
        self._waits, self._due_at = Backoff(_FIRST_PROBE_S, _LONGEST_PROBE_S), 0.0

    def reset(self) -> None:
        self._found, self._due_at = False, 0.0
        self._waits.reset()

    def has_found_it(self, now: float) -> bool:
        """True once for each find. It tries on a thread of its own, so that no alert waits."""
        if self._found:
            self._found = False
            return True
        if now >= self._due_at and not (self._thread and self._thread.is_alive()):
            self._due_at = now + self._waits.next_s()
            self._thread = threading.Thread(target=self._try, name="MQTT 5 probe", daemon=True)
            self._thread.start()
        return False

    def _try(self) -> None:
        with suppress(BrokerError, OSError):
            connect(self._broker, self._client_id, expect_mqtt5=True, or_older=False).close()
            self._found = True
