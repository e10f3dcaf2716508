"""Which alert the alert program gets next, and when it is tried again. Time is handed in."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from penumbra.contract.event_types import MOST_OPEN_IN_ALL, STARTS_RINGING

_MOST_WAITING = MOST_OPEN_IN_ALL + 4  # so that no open incident is ever dropped
_ENDING = ("closed", "fall_cancelled")
_FIRST_RETRY_S, _LONGEST_RETRY_S = 2.0, 60.0
_MOST_TRIES = 3  # of an event that is not about an open incident


@dataclass(eq=False)
class Alert:
    event: Mapping[str, Any]
    #: Its incident, while that is open.
    incident: str | None
    failures: int = 0
    due_at: float = 0.0

    @property
    def opens(self) -> bool:
        return self.event["event_type"] in STARTS_RINGING


class AlertQueue:
    def __init__(self, event_types: Collection[str]) -> None:
        self._event_types = event_types
        self._waiting: list[Alert] = []

    @property
    def owed(self) -> list[dict[str, Any]]:
        return [dict(alert.event) for alert in self._waiting if alert.opens and alert.incident]

    def add(self, event: Mapping[str, Any]) -> None:
        event_type, incident = event.get("event_type"), event.get("incident")
        earlier = [alert for alert in self._waiting if incident and alert.incident == incident]
        if event_type in _ENDING:
            incident = None
            for alert in earlier:
                alert.incident = None
                if alert.failures:
                    self._waiting.remove(alert)
        # A reminder adds nothing to an alarm that has not gone out yet.
        if event_type == "reminder" and any(alert.failures and alert.opens for alert in earlier):
            return
        if event_type == "reminder":
            stale = [a for a in earlier if a.failures and a.event["event_type"] == "reminder"]
            self._waiting = [alert for alert in self._waiting if alert not in stale]
        if event_type in self._event_types:
            self._waiting.append(Alert(event, incident))
        if len(self._waiting) > _MOST_WAITING:
            self._waiting.remove(min(self._waiting, key=lambda a: (a.opens, bool(a.incident))))

    def due(self, now: float) -> Alert | None:
        """New incidents go first. Among equals, so does what has waited longest for its turn."""
        due = [alert for alert in self._waiting if alert.due_at <= now]
        return min(due, key=lambda alert: (not alert.opens, alert.due_at), default=None)

    def rest_s(self, now: float) -> float | None:
        """Until one is due; None if none waits."""
        return min((max(alert.due_at - now, 0.0) for alert in self._waiting), default=None)

    def report(self, alert: Alert, now: float, *, failed: bool) -> None:
        alert.failures += failed
        if failed and (alert.incident or alert.failures < _MOST_TRIES):
            rest_s = _FIRST_RETRY_S * 2 ** min(alert.failures - 1, 10)
            alert.due_at = now + min(rest_s, _LONGEST_RETRY_S)
        elif alert in self._waiting:
            self._waiting.remove(alert)
