"""Events that the broker has not yet accepted, and the node's state that goes with them.

Memory holds the truth and SQLite a copy, so a full or read-only disk stops no alert. Alerts and
state are written in one transaction: a crash never leaves an incident without its alert.
"""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from penumbra.contract.event_types import BED_ALERT_LIFE_S, BED_ALERTS, STARTS_RINGING
from penumbra.link.outbox_file import Contents, OutboxFile

_log = logging.getLogger(__name__)

CAPACITY = 1000
_MOST_ROUTINE = 100

#: When the outbox is full, the oldest event of the least worth goes.
_WORTH = {
    **dict.fromkeys(("action", *BED_ALERTS), 0),
    "blind": 1,
    "sighted": 1,
    "test": 2,
    "reminder": 2,
    "acknowledged": 2,
    **dict.fromkeys(STARTS_RINGING, 4),
}
_WORTH_OF_OTHERS = 3
_WORTH_STORING = 2  # blindness is found again after a restart


@dataclass(frozen=True)
class Outgoing:
    event: Mapping[str, Any]
    thumbnail: bytes | None = field(default=None, repr=False)  #: never stored
    made_at: float = field(default_factory=time.monotonic, compare=False)

    @property
    def id(self) -> str:
        return str(self.event["id"])

    @property
    def worth(self) -> int:
        return _WORTH.get(self.event["event_type"], _WORTH_OF_OTHERS)

    @property
    def routine(self) -> bool:
        return self.worth == 0


class Outbox:
    """Holds events until the broker accepts them. Not thread-safe: the link guards it."""

    def __init__(self, path: Path, read_state: Callable[[str], object] = str) -> None:
        """`read_state` raises `ValueError` for a stored state that cannot be used."""
        self._file = OutboxFile(path, read_state)
        contents = self._file.load()
        self.state = contents.state
        self._waiting = {name: Outgoing(event) for name, event in contents.alerts.items()}
        self._overflowing = False
        self.store()

    @property
    def on_disk(self) -> bool:
        """Whether the disk's copy is up to date."""
        return self._file.problem is None

    @property
    def problem(self) -> str | None:
        """Why it is not."""
        return self._file.problem

    def __len__(self) -> int:
        return len(self._waiting)

    def __iter__(self) -> Iterator[Outgoing]:
        return iter(list(self._waiting.values()))

    def add(self, entries: Iterable[Outgoing], state: str | None = None) -> None:
        """`state` replaces the node's stored state; None leaves it."""
        for entry in entries:
            self._waiting[entry.id] = entry
            self._make_room()
        self.state = state or self.state
        self.store()

    def remove(self, event_id: str) -> None:
        self._waiting.pop(event_id, None)
        self._overflowing &= bool(self._waiting)
        self.store()

    def drop_stale(self, now: float) -> None:
        """`now` is on the monotonic clock."""
        for entry in self:
            if entry.event["event_type"] in BED_ALERTS and now - entry.made_at > BED_ALERT_LIFE_S:
                self.remove(entry.id)

    def store(self) -> None:
        """Bring the disk's copy up to date. Touches nothing if it is."""
        alerts = {entry.id: entry.event for entry in self if entry.worth >= _WORTH_STORING}
        self._file.save(Contents(alerts, self.state))

    def _make_room(self) -> None:
        routine = [entry for entry in self._waiting.values() if entry.routine]
        if len(routine) > _MOST_ROUTINE:
            del self._waiting[routine[0].id]
        if len(self._waiting) > CAPACITY:
            dropped = min(self._waiting.values(), key=lambda entry: entry.worth)
            del self._waiting[dropped.id]
            if not dropped.routine and not self._overflowing:
                self._overflowing = True
                _log.warning("The outbox is full; dropping the oldest, least important events")
