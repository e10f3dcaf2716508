"""The latest incidents, each with the salience that led to it. In memory only."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from penumbra.setup_page.channel import Message

MOST_KEPT = 20
_OPENING = {"fall_suspected": "fall", "inactivity": "inactivity", "help": "help"}
_DETAILS = ("confidence", "reason", "zone")


@dataclass
class _Entry:
    kind: str
    details: dict[str, Any]
    replay: Sequence[str]
    ended: str | None = None
    opened_at: float = field(default_factory=time.monotonic)


class History:
    def __init__(self) -> None:
        self._entries: dict[str, _Entry] = {}

    def note(self, event: Message, latest_grids: Sequence[str]) -> None:
        event_type, incident = event["event_type"], event.get("incident", "")
        if kind := _OPENING.get(event_type):
            replay = latest_grids if kind == "fall" else ()
            self._entries[incident] = _Entry(
                kind, {key: event.get(key) for key in _DETAILS}, replay
            )
            if len(self._entries) > MOST_KEPT:
                del self._entries[next(iter(self._entries))]
        elif event_type in ("closed", "fall_cancelled") and incident in self._entries:
            self._entries[incident].ended = event.get("reason", "cancelled")

    def replay(self, incident: str) -> Sequence[str]:
        return self._entries[incident].replay if incident in self._entries else ()

    def describe(self) -> list[dict[str, Any]]:
        """Newest first. Ages, since the phone's clock is more often right than the node's."""
        return [
            {
                "incident": incident,
                "kind": entry.kind,
                **entry.details,
                "ended": entry.ended,
                "age_s": round(time.monotonic() - entry.opened_at, 1),
                "has_replay": bool(entry.replay),
            }
            for incident, entry in reversed(self._entries.items())
        ]
