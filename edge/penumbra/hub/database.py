"""The hub's SQLite file.

The hub works from memory and writes behind itself, so a full or locked disk stops no alert.
"""

import logging
import sqlite3
import time
from collections.abc import Hashable, Iterator, MutableMapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from penumbra.common.errors import InputError

_log = logging.getLogger(__name__)

FILE = "hub.sqlite"
VERSION = 1
_MOST_WAITING = 100_000
_RETRY_S = 2.0
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS incidents (
    node TEXT, id TEXT, opened_at REAL NOT NULL, closed_at REAL, document TEXT NOT NULL,
    PRIMARY KEY (node, id));
CREATE INDEX IF NOT EXISTS incidents_by_time ON incidents (opened_at);
CREATE TABLE IF NOT EXISTS thumbnails (
    node TEXT, incident TEXT, png BLOB NOT NULL, PRIMARY KEY (node, incident));
CREATE TABLE IF NOT EXISTS spans (
    node TEXT, start INTEGER, length INTEGER NOT NULL, sight TEXT NOT NULL, place TEXT,
    PRIMARY KEY (node, start)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS accounts (
    key TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, rooms TEXT NOT NULL,
    password TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS records (
    kind TEXT, key TEXT, document TEXT NOT NULL, PRIMARY KEY (kind, key));
PRAGMA user_version = {VERSION};
COMMIT;
"""
_Value = TypeVar("_Value")


class DamagedError(InputError):
    """The file is not a database that can be read."""


def connect(folder: Path) -> sqlite3.Connection:
    """Open the database in `folder`, making both if need be."""
    path = folder / FILE
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        path.touch(0o600)
    connection = None
    try:
        connection = sqlite3.connect(path, timeout=10)
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            connection.close()
            raise InputError(f"{path} is from a newer Penumbra", "Upgrade, or restore a backup")
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")
        if version < VERSION:
            connection.executescript(_SCHEMA)
        return connection
    except sqlite3.DatabaseError as error:
        if connection:
            connection.close()
        kind = InputError if isinstance(error, sqlite3.OperationalError) else DamagedError
        raise kind(
            f"Cannot open {path}: {error}", "Check the disk and the folder's permissions"
        ) from None


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.problem: str | None = None  #: why the last write failed
        self.set_aside: Path | None = None  #: a damaged file that was found at the start
        self._waiting: dict[Hashable, tuple[str, Sequence[Any]]] = {}
        self._retry_at = 0.0
        self.connection = self._open()
        self.connection.execute("PRAGMA busy_timeout = 100")

    def read(self, sql: str, *values: Any) -> list[Any]:
        try:
            return self.connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            self._fail(error)
            return []

    def write(self, key: Hashable, sql: str, *values: Any) -> None:
        """Queue a statement for `commit`, in place of an earlier one with the same key."""
        self._waiting.pop(key, None)
        self._waiting[key] = sql, values
        if len(self._waiting) > _MOST_WAITING:
            del self._waiting[next(iter(self._waiting))]

    def commit(self) -> None:
        """Write all that is queued or, failing that, none of it and keep it."""
        if not self._waiting or time.monotonic() < self._retry_at:
            return
        try:
            with self.connection:
                for statement in self._waiting.values():
                    self.connection.execute(*statement)
        except sqlite3.Error as error:
            self._fail(error)
            self._retry_at = time.monotonic() + _RETRY_S
        else:
            self._waiting.clear()
            self.problem = None

    def close(self) -> None:
        self._retry_at = 0.0
        self.commit()
        self.connection.close()

    def _fail(self, error: sqlite3.Error) -> None:
        if not self.problem:
            _log.error("Cannot use %s: %s. Alerts still go out", self.folder / FILE, error)
        self.problem = str(error)

    def _open(self) -> sqlite3.Connection:
        with suppress(DamagedError):
            connection = connect(self.folder)
            with suppress(sqlite3.DatabaseError):
                if connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",):
                    return connection
            connection.close()
        self.set_aside = self.folder / f"{FILE}.damaged-{int(time.time())}"
        for suffix in ("", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                (self.folder / f"{FILE}{suffix}").rename(f"{self.set_aside}{suffix}")
        _log.error(
            "The database is damaged, and is kept as %s. Starting without history or logins",
            self.set_aside,
        )
        return connect(self.folder)


class Records(MutableMapping[str, _Value]):
    """A dictionary that outlasts a restart. Assign a value again after changing it."""

    def __init__(self, database: Database, kind: str, value_type: type[_Value]) -> None:
        self._database = database
        self._kind = kind
        self._format = TypeAdapter(value_type)
        self._values: dict[str, _Value] = {}
        query = "SELECT key, document FROM records WHERE kind = ? ORDER BY rowid"
        for key, document in database.read(query, kind):
            try:
                self._values[key] = self._format.validate_json(document)
            except ValueError:
                _log.warning("Skipping an unreadable record of %s", kind)

    def __getitem__(self, key: str) -> _Value:
        return self._values[key]

    def __setitem__(self, key: str, value: _Value) -> None:
        self._values[key] = value
        sql = "INSERT OR REPLACE INTO records VALUES (?, ?, ?)"
        document = self._format.dump_json(value).decode()
        self._database.write((self._kind, key), sql, self._kind, key, document)

    def __delitem__(self, key: str) -> None:
        del self._values[key]
        sql = "DELETE FROM records WHERE kind = ? AND key = ?"
        self._database.write((self._kind, key), sql, self._kind, key)

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._values))  # a copy, so that a loop may delete

    def __len__(self) -> int:
        return len(self._values)
