"""The outbox's SQLite file: reading what can be read of it, and making it anew if it is damaged."""

import json
import logging
import re
import sqlite3
import zlib
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from penumbra.stored import Reading, notices
from penumbra.stored.documents import parse_object
from penumbra.stored.files import Condition, new_draft, put_in_place, read_if_there

_log = logging.getLogger(__name__)

_VERSION = 1
_PAGE = 4096  # SQLite's default
# The first release has no column `crc32`, and does not mind it.
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
CREATE TABLE alerts (
    position INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, event TEXT NOT NULL, crc32 INTEGER
);
CREATE TABLE state (only INTEGER PRIMARY KEY CHECK (only = 1), document TEXT NOT NULL);
PRAGMA user_version = {_VERSION};
COMMIT;
"""
_EVENT = re.compile(rb'\{"schema": \d+, "id": (?:[^{}"\0]|"(?:[^"\\\0]|\\.)*")*\}')
# Python's own decoding of a message that quotes a damaged schema can fail too.
_SQLITE_ERRORS = (sqlite3.Error, UnicodeDecodeError, MemoryError)


@dataclass(frozen=True)
class Contents:
    alerts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  #: by id, oldest first
    state: str | None = None


class OutboxFile:
    def __init__(self, path: Path, mend: Callable[[bytes], Reading[str]]) -> None:
        self.problem: str | None = None  #: why the last change did not reach the disk
        self.was_whole = True  #: when it was loaded
        self._path = path
        self._mend = mend
        self._saved: Contents | None = None  # None while the file has to be made anew

    def load(self) -> Contents:
        if read_if_there(self._path) is None:
            return Contents()
        try:
            reading = _Reader(self._path, "mode=rw", self._mend).read()
        except _LockedError:
            self._fail("another program has locked it")
            reading = _Reader(self._path, "immutable=1", self._mend).read()
        contents, self.was_whole = reading.contents, reading.condition == "whole"
        if reading.condition == "newer":
            self._path = notices.stand_in_for(self._path, read_if_there(self._path) or b"")
            return contents if read_if_there(self._path) is None else self.load()
        if reading.condition == "damaged":
            notices.set_aside(self._path)
        elif reading.has_checksums:
            self._saved = contents
        return contents

    def save(self, contents: Contents) -> None:
        """In one transaction. Touches nothing if nothing has changed."""
        if contents == self._saved and not self.problem:
            return
        try:
            if self._saved is None:
                _raise_if_locked(self._path)
                self._make_anew(contents)
            else:
                self._update(self._saved, contents)
        except (*_SQLITE_ERRORS, OSError) as error:
            self._fail(getattr(error, "strerror", None) or str(error))
            return
        if self.problem:
            _log.info("%s can be written again", self._path)
        self._saved, self.problem = contents, None

    def _update(self, saved: Contents, contents: Contents) -> None:
        try:
            _write(self._path, saved, contents)
        except _SQLITE_ERRORS as error:
            if _is_lock(error) or "disk is full" in str(error):
                raise
            # If a new file can be written where this one cannot, the disk is not to blame.
            self._make_anew(contents, old_is_damaged=self._path.exists())

    def _make_anew(self, contents: Contents, *, old_is_damaged: bool = False) -> None:
        draft = new_draft(self._path)
        with closing(_open(draft, "mode=rw")) as database:
            database.executescript(_SCHEMA)
        _write(draft, Contents(), contents)
        if old_is_damaged:
            notices.set_aside(self._path)
        # SQLite would play the old file's journal into the new one.
        self._path.with_name(f"{self._path.name}-journal").unlink(missing_ok=True)
        put_in_place(draft, self._path)

    def _fail(self, problem: str) -> None:
        if not self.problem:
            _log.error(
                "Cannot write %s (%s). Alerts still go out, but would not outlast a restart",
                self._path,
                problem,
            )
        self.problem = problem


class _LockedError(Exception):
    pass


class _Reader:
    """Asks SQLite first, and searches the file's bytes for what SQLite cannot find."""

    def __init__(self, path: Path, access: str, mend: Callable[[bytes], Reading[str]]) -> None:
        self.condition: Condition = "whole"
        self.contents = Contents()
        self.has_checksums = False
        self._path = path
        self._access = access
        self._mend = mend

    def read(self) -> "_Reader":
        version = self._ask("PRAGMA user_version")
        if version != [(_VERSION,)]:
            self._find("newer" if version and version[0][0] > _VERSION else "damaged")
        if self._ask("PRAGMA integrity_check") != [(b"ok",)]:
            self._find("damaged")
        self.has_checksums = b"crc32" in [row[1] for row in self._ask("PRAGMA table_info(alerts)")]
        alerts, state = self._alerts(), self._state()
        if self.condition != "whole":
            # Deleted rows are overwritten with zeros, so this brings back nothing that had ended.
            wreck = read_if_there(self._path) or b""
            found = filter(None, map(_event, _EVENT.findall(wreck)))
            alerts |= {event["id"]: event for event in found if event["id"] not in alerts}
            alerts = dict(sorted(alerts.items(), key=lambda item: str(item[1].get("time"))))
            joined = self._mend(_state_across_pages(wreck))
            state = state or (joined if joined.condition == "whole" else self._mend(wreck)).value
        self.contents = Contents(alerts, state)
        return self

    def _alerts(self) -> dict[str, Mapping[str, Any]]:
        alerts: dict[str, Mapping[str, Any]] = {}
        checksum = "crc32" if self.has_checksums else "NULL"
        query = f"SELECT id, CAST(event AS BLOB), {checksum} FROM alerts ORDER BY position"
        for name, text, crc32 in self._ask(query):
            event = _event(text or b"")
            if not event or name != event["id"].encode() or crc32 not in (None, zlib.crc32(text)):
                self._find("damaged")
            if event:
                alerts[event["id"]] = event
        return alerts

    def _state(self) -> str | None:
        for (text,) in self._ask("SELECT CAST(document AS BLOB) FROM state"):
            reading = self._mend(text or b"")
            self._find(reading.condition)
            return reading.value
        return None

    def _ask(self, query: str) -> list[Any]:
        """The rows that come before the damage, if there is any."""
        rows = []
        try:
            with closing(_open(self._path, self._access)) as database:
                database.text_factory = bytes
                for row in database.execute(query):
                    rows.append(row)
        except _SQLITE_ERRORS as error:
            if _is_lock(error):
                raise _LockedError from None
            self._find("damaged")
        return rows

    def _find(self, condition: Condition) -> None:
        """What looks like damage may be a newer release's way."""
        if condition != "whole" and self.condition != "newer":
            self.condition = condition


def _state_across_pages(wreck: bytes) -> bytes:
    """Join the pieces of the saved state, without the file's header.

    As its table's only row it ends its page, with the number of the page on which it goes on.
    Each such page starts with the number of the next.
    """
    start = wreck.find(b'{"version":')
    end = (start // _PAGE + 1) * _PAGE
    pieces, link = [wreck[start : end - 4]], wreck[end - 4 : end]
    while (page := int.from_bytes(link, "big")) > 0 and len(pieces) <= len(wreck) // _PAGE:
        content = wreck[(page - 1) * _PAGE : page * _PAGE]
        pieces.append(content[4:])
        link = content[:4]
    return b"".join(pieces).rstrip(b"\0")


def _event(text: bytes) -> dict[str, Any] | None:
    event = parse_object(text.decode(errors="replace").encode()) or {}
    with suppress(ValueError):
        json.dumps(event, allow_nan=False)  # a number too large to be sent
        if all(isinstance(event.get(key), str) for key in ("id", "event_type")):
            return event
    return None


def _is_lock(error: Exception) -> bool:
    return "database is locked" in str(error)


def _raise_if_locked(path: Path) -> None:
    try:
        _write(path, Contents(), Contents())
    except _SQLITE_ERRORS as error:
        if _is_lock(error):
            raise


def _open(path: Path, access: str) -> sqlite3.Connection:
    """Opening afresh each time is what recovers from a failed disk."""
    return sqlite3.connect(f"{path.absolute().as_uri()}?{access}", timeout=0.2, uri=True)


def _write(path: Path, saved: Contents, contents: Contents) -> None:
    gone = [(name,) for name in saved.alerts if name not in contents.alerts]
    new = {name: json.dumps(e) for name, e in contents.alerts.items() if name not in saved.alerts}
    with closing(_open(path, "mode=rw")) as database:
        database.execute("PRAGMA synchronous = EXTRA")
        database.execute("PRAGMA secure_delete = ON")
        with database:
            database.execute("BEGIN IMMEDIATE")
            database.executemany("DELETE FROM alerts WHERE id = ?", gone)
            database.executemany(
                "INSERT OR IGNORE INTO alerts (id, event, crc32) VALUES (?, ?, ?)",
                [(name, text, zlib.crc32(text.encode())) for name, text in new.items()],
            )
            if contents.state != saved.state:
                database.execute("REPLACE INTO state VALUES (1, ?)", (contents.state,))
