"""Events that the broker has not yet accepted, and the node's state that goes with them.

Memory holds the truth and SQLite a copy, so a full or read-only disk stops no alert. Alerts and
state are written in one transaction: a crash never leaves an incident without its alert.
"""

import contextlib
import json
import logging
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from penumbra.errors import InputError

_log = logging.getLogger(__name__)

CAPACITY = 1000
_MOST_ROUTINE = 100
_SCHEMA_VERSION = 1
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE alerts (position INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, event TEXT NOT NULL);
CREATE TABLE state (only INTEGER PRIMARY KEY CHECK (only = 1), document TEXT NOT NULL);
PRAGMA user_version = {_SCHEMA_VERSION};
COMMIT;
"""

#: When the outbox is full, the oldest event of the least worth goes.
_WORTH = {
    "action": 0,
    "blind": 1,
    "sighted": 1,
    "test": 2,
    "reminder": 2,
    "acknowledged": 2,
    "fall_confirmed": 4,
    "inactivity": 4,
    "help": 4,
}
_WORTH_OF_OTHERS = 3
_WORTH_STORING = 2  # blindness is found again after a restart


@dataclass(frozen=True)
class Outgoing:
    event: Mapping[str, Any]
    thumbnail: bytes | None = field(default=None, repr=False)  #: never stored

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
    """Not thread-safe: the link guards it."""

    def __init__(self, path: Path) -> None:
        self.state: str | None = None
        self.on_disk = True  #: whether the disk's copy is up to date
        self._path = path
        self._waiting: dict[str, Outgoing] = {}
        self._stored_ids: set[str] = set()
        self._stored_state: str | None = None
        self._overflowing = False
        self._load()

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

    def store(self) -> None:
        """Bring the disk's copy up to date. Touches nothing if it is."""
        alerts = [entry for entry in self if entry.worth >= _WORTH_STORING]
        ids = {entry.id for entry in alerts}
        if ids == self._stored_ids and self.state == self._stored_state:
            return
        try:
            with self._database() as database:
                database.executemany(
                    "DELETE FROM alerts WHERE id = ?", [(each,) for each in self._stored_ids - ids]
                )
                database.executemany(
                    "INSERT OR IGNORE INTO alerts (id, event) VALUES (?, ?)",
                    [(a.id, json.dumps(a.event)) for a in alerts if a.id not in self._stored_ids],
                )
                if self.state != self._stored_state:
                    database.execute("REPLACE INTO state VALUES (1, ?)", (self.state,))
        except sqlite3.Error as error:
            self._fail(error)
            return
        if not self.on_disk:
            _log.info("%s can be written again", self._path)
        self._stored_ids, self._stored_state, self.on_disk = ids, self.state, True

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

    def _load(self) -> None:
        try:
            with self._database() as database:
                rows = database.execute("SELECT event FROM alerts ORDER BY position").fetchall()
                state = database.execute("SELECT document FROM state").fetchone()
            entries = [Outgoing(json.loads(event)) for (event,) in rows]
        except sqlite3.OperationalError as error:
            self._fail(error)
        except (sqlite3.DatabaseError, ValueError) as error:
            aside = self._path.with_suffix(".damaged")
            _log.error("%s is damaged (%s); keeping it as %s", self._path, error, aside.name)
            with contextlib.suppress(OSError):
                self._path.replace(aside)
        else:
            self._waiting = {entry.id: entry for entry in entries}
            self._stored_ids = set(self._waiting)
            self.state = self._stored_state = state[0] if state else None

    @contextlib.contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """One transaction. Opening afresh each time is what recovers from a failed disk."""
        with contextlib.closing(sqlite3.connect(self._path, timeout=0.2)) as database:
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("PRAGMA secure_delete = ON")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > _SCHEMA_VERSION:
                raise InputError(
                    f"{self._path} was written by a newer Penumbra",
                    "Upgrade again, or move that file away",
                )
            if version == 0:
                database.executescript(_SCHEMA)
            with database:
                yield database

    def _fail(self, error: sqlite3.Error) -> None:
        if self.on_disk:
            _log.error(
                "Cannot write %s (%s). Alerts still go out, but would not outlast a restart. "
                "Check the disk's space and the folder's permissions",
                self._path,
                error,
            )
        self.on_disk = False
