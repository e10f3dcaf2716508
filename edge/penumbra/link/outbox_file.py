"""The outbox on the disk: two SQLite files with the same contents, each with a checksum."""

import json
import logging
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from penumbra.stored import notices
from penumbra.stored.documents import unsealed
from penumbra.stored.files import new_draft, put_in_place, spare_of

_log = logging.getLogger(__name__)

#: Stands for the state once both copies have been found damaged.
LOST_STATE = ""

_VERSION = 2
#: Stored files are compared with this text, so any change to it needs a new version.
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE alerts (position INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, event TEXT NOT NULL);
CREATE TABLE state (only INTEGER PRIMARY KEY CHECK (only = 1), document TEXT NOT NULL);
CREATE TABLE checksum (only INTEGER PRIMARY KEY CHECK (only = 1), crc32 INTEGER NOT NULL);
PRAGMA user_version = {_VERSION};
COMMIT;
"""
# Python's own decoding of a message that quotes a damaged schema can fail too.
_SQLITE_ERRORS = (sqlite3.Error, UnicodeDecodeError, MemoryError)


@dataclass(frozen=True)
class Contents:
    alerts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  #: by id, oldest first
    state: str | None = None


class OutboxFile:
    def __init__(self, path: Path, read_state: Callable[[str], object]) -> None:
        self.problem: str | None = None  #: why the last change did not reach the disk
        self._path = path
        self._read_state = read_state
        #: What each copy holds. None while it has to be made anew.
        self._saved: dict[Path, Contents | None] = {path: None, spare_of(path): None}

    def load(self) -> Contents:
        """Take the first copy that is whole. The next `save` repairs the other."""
        if not any(map(os.path.lexists, self._saved)):
            return Contents()
        whole, damaged = [], []
        for path in self._saved:
            try:
                contents, version = _read(path)
                if contents.state is not None:
                    self._read_state(contents.state)
            except (*_SQLITE_ERRORS, ValueError, TypeError, IndexError):
                # The spare is made second, and version 1 had none.
                if path == self._path or os.path.lexists(path):
                    damaged.append(path)
            else:
                whole.append(contents)
                self._saved[path] = contents if version == _VERSION else None
        if not whole:  # first, or a power cut could leave what looks like a new node
            notices.note_lost_state(self._path)
        for path in damaged:
            notices.set_aside(path)
        return whole[0] if whole else Contents(state=LOST_STATE)

    def save(self, contents: Contents) -> None:
        """Write each copy in one transaction. Touches nothing if nothing has changed."""
        try:
            for path, saved in self._saved.items():
                if contents != saved or self.problem:
                    _save(path, saved, contents)
                    self._saved[path] = contents
        except (*_SQLITE_ERRORS, OSError) as error:
            problem = getattr(error, "strerror", None) or str(error)
            if not self.problem:
                _log.error(
                    "Cannot write %s (%s). Alerts still go out, but may not outlast a restart",
                    path,
                    problem,
                )
            self.problem = problem
        else:
            if self.problem:
                _log.info("%s can be written again", self._path)
            self.problem = None


def _read(path: Path, access: str = "mode=rw") -> tuple[Contents, int]:
    """Return the contents and their version, or raise if any part is in doubt."""
    try:
        with closing(_open(path, access)) as database:
            ((version,),) = database.execute("PRAGMA user_version")
            is_whole = database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            rows = database.execute("SELECT * FROM alerts ORDER BY position").fetchall()
            (state,) = database.execute("SELECT document FROM state").fetchone() or (None,)
            if version == 1:  # each alert may have a checksum, and so may the state
                is_whole &= all(row[3:] in ((), (None,), (_checksum([row[2]]),)) for row in rows)
                state = state if state is None else unsealed(str.encode(state)).decode()
            else:
                # A damaged definition can read well, and yet spoil the next write.
                tables = database.execute("SELECT sql FROM sqlite_master WHERE type = 'table'")
                is_whole &= all(f"\n{sql};" in _SCHEMA for (sql,) in tables.fetchall())
                ((checksum,),) = database.execute("SELECT crc32 FROM checksum")
                is_whole &= checksum == _checksum([*(row[2] for row in rows), state])
    except sqlite3.OperationalError as error:
        if _is_lock(error):
            return _read(path, "immutable=1")
        raise
    alerts = {row[1]: json.loads(row[2]) for row in rows}
    if not (is_whole and version in (1, _VERSION) and all(map(_is_alert, alerts.items()))):
        raise ValueError("it is damaged")
    return Contents(alerts, state), version


def _is_alert(item: tuple[str, Any]) -> bool:
    name, event = item
    return isinstance(event, dict) and event.get("id") == name and "event_type" in event


def _save(path: Path, saved: Contents | None, contents: Contents) -> None:
    try:
        if saved is not None:
            return _write(path, saved, contents)
        with closing(_open(path, "mode=rw")) as database:
            database.execute("BEGIN IMMEDIATE")  # no file is replaced under another program
    except _SQLITE_ERRORS as error:
        if _is_lock(error) or "disk is full" in str(error):
            raise
    draft = new_draft(path)
    with closing(_open(draft, "mode=rw")) as database:
        database.executescript(_SCHEMA)
    _write(draft, Contents(), contents)
    # A new file can be written where the old one could not, so the disk is not to blame.
    if saved is not None and path.exists():
        notices.set_aside(path)
    # SQLite would play the old file's journal into the new one.
    path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
    return put_in_place(draft, path)


def _write(path: Path, saved: Contents, contents: Contents) -> None:
    texts = {name: json.dumps(event) for name, event in contents.alerts.items()}
    gone = [(name,) for name in saved.alerts if name not in texts]
    new = [(name, text) for name, text in texts.items() if name not in saved.alerts]
    with closing(_open(path, "mode=rw")) as database:
        database.execute("PRAGMA synchronous = EXTRA")
        database.execute("PRAGMA secure_delete = ON")
        with database:
            database.execute("BEGIN IMMEDIATE")
            database.executemany("DELETE FROM alerts WHERE id = ?", gone)
            database.executemany("INSERT OR IGNORE INTO alerts (id, event) VALUES (?, ?)", new)
            if contents.state != saved.state:
                database.execute("DELETE FROM state")
                if contents.state is not None:
                    database.execute("INSERT INTO state VALUES (1, ?)", (contents.state,))
            checksum = _checksum([*texts.values(), contents.state])
            database.execute("REPLACE INTO checksum VALUES (1, ?)", (checksum,))


def _checksum(texts: Iterable[str | None]) -> int:
    return zlib.crc32("".join(filter(None, texts)).encode())


def _is_lock(error: Exception) -> bool:
    return "database is locked" in str(error)


def _open(path: Path, access: str) -> sqlite3.Connection:
    """Opening afresh each time is what recovers from a failed disk."""
    return sqlite3.connect(f"{path.absolute().as_uri()}?{access}", timeout=0.2, uri=True)
