"""Whether the node's alerts, and its tests, get as far as the broker."""

import time
from collections.abc import Sequence
from typing import Any

_STUCK_AFTER_S = 5.0
_MOST_TESTS = 8


class DeliveryWatch:
    def __init__(self) -> None:
        self._accepted: dict[str, bool] = {}  # by the id of a test, oldest first
        self._first: str | None = None
        self._first_since = 0.0

    def note_test(self, event_id: str) -> None:
        self._accepted[event_id] = False
        if len(self._accepted) > _MOST_TESTS:
            del self._accepted[next(iter(self._accepted))]

    def describe(self, undelivered: Sequence[str], *, connected: bool) -> dict[str, Any]:
        """Call it on each turn, with the ids of the alerts in the outbox, oldest first."""
        first, now = undelivered[0] if undelivered and connected else None, time.monotonic()
        if first != self._first:
            self._first, self._first_since = first, now
        stuck = first is not None and now - self._first_since > _STUCK_AFTER_S
        for test in [each for each, accepted in self._accepted.items() if not accepted]:
            if test in undelivered:
                continue
            if connected and not stuck:
                self._accepted[test] = True
            else:
                del self._accepted[test]  # a full outbox may have dropped it
        tests = [{"id": test, "accepted": accepted} for test, accepted in self._accepted.items()]
        return {"waiting": len(undelivered), "stuck": stuck, "tests": tests}
