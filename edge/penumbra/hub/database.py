"""The hub's SQLite file.

The hub works from memory and writes behind itself, so a full, locked or read-only disk stops no
alert, even at the start.
"""

import logging
import sqlite3
import time
from collections.abc import Hashable, Iterator, MutableMapping, Sequence, ValuesView
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from penumbra.common.errors import InputError
from penumbra.contract.language import later
from penumbra.hub.migrations import VERSION, migrate, version_of

_log = logging.getLogger(__name__)

FILE = "hub.sqlite"
_MOST_WAITING = 100_000
_RETRY_S = 2.0
_Value = TypeVar("_Value")


class DamagedError(InputError):
    """The file is not a database that can be read."""


class NewerError(InputError):
    """The file is a later release's."""


def connect(folder: Path, patience_s: float = 10) -> sqlite3.Connection:
    """Open the database in `folder`, making both if need be."""
    path = folder / FILE
    connection = None
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(0o600)
        connection = sqlite3.connect(path, timeout=patience_s)
        if version_of(connection) > VERSION:
            connection.close()
            raise NewerError(f"{path} is from a newer Penumbra", "Upgrade, or restore a backup")
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")
        migrate(connection)
        return connection
    except (sqlite3.DatabaseError, OSError) as error:
        if connection:
            connection.close()
        is_damaged = not isinstance(error, sqlite3.OperationalError | OSError)
        raise (DamagedError if is_damaged else InputError)(
            f"Cannot open {path}: {error}", "Check the disk and the folder's permissions"
        ) from error


def _copy_in_memory(path: Path) -> sqlite3.Connection:
    """Return as much of the file as can be read without writing, less its bulky history."""
    memory = sqlite3.connect(":memory:")
    # Without locks SQLite needs no shared-memory file, which it could not make.
    address = f"{path.absolute().as_uri()}?mode=ro&"
    for way in ("vfs=unix-none", "immutable=1"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(address + way, uri=True)) as file:
            file.execute("PRAGMA locking_mode = EXCLUSIVE")
            if version_of(file) <= VERSION:
                file.backup(memory)
                migrate(memory)
                memory.executescript("DELETE FROM spans; DELETE FROM thumbnails; VACUUM")
                return memory
    memory = sqlite3.connect(":memory:")
    migrate(memory)
    return memory


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.problem: str | None = None  #: why the last write failed
        self.mishap: str | None = None  #: a sentence, if the file was damaged or deleted
        self._waiting: dict[Hashable, tuple[str, Sequence[Any]]] = {}
        #: Each kind of `Records` is read only once, as the disk may be behind.
        self.records: dict[str, dict[str, Any]] = {}
        self._retry_at = 0.0
        self._is_in_memory = False
        try:
            self.connection = self._open()
        except NewerError:
            raise
        except (InputError, OSError) as error:
            self._fail(error)
            self.connection, self._is_in_memory = _copy_in_memory(folder / FILE), True
        self.connection.execute("PRAGMA busy_timeout = 100")
        self._files = self._inodes()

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

    def kinds(self) -> set[str]:
        """Return those of all `Records`, also if they have yet to be written."""
        return {kind for (kind,) in self.read("SELECT kind FROM records")} | set(self.records)

    def unwritten(self, key: Hashable) -> Sequence[Any]:
        """Return the values of a statement that is still queued."""
        return self._waiting[key][1] if key in self._waiting else ()

    def commit(self) -> None:
        """Write all that is queued or, failing that, none of it and keep it."""
        if not (self._waiting or self._is_in_memory) or time.monotonic() < self._retry_at:
            return
        try:
            if self._is_in_memory:
                file = connect(self.folder, patience_s=0.1)
                self.connection.close()
                self.connection, self._is_in_memory = file, False
                self._files = self._inodes()
            with self.connection:
                for statement in self._waiting.values():
                    self.connection.execute(*statement)
        except (sqlite3.Error, InputError) as error:
            self._fail(error)
            self._retry_at = time.monotonic() + _RETRY_S
        else:
            self._waiting.clear()
            self.problem = None

    def put_back_if_lost(self) -> bool:
        """Write the file anew if it is gone: an open connection would go on without a word."""
        if self._is_in_memory or self._inodes() == self._files or time.monotonic() < self._retry_at:
            return False
        draft = self.folder / f"{FILE}.part"
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.unlink(missing_ok=True)
            draft.touch(0o600)
            with closing(sqlite3.connect(draft)) as copy:
                self.connection.backup(copy)
            if self._inodes()[0] not in (None, self._files[0]):
                self._set_aside()
            for suffix in ("-wal", "-shm"):
                (self.folder / f"{FILE}{suffix}").unlink(missing_ok=True)
            draft.replace(self.folder / FILE)
            lost, self.connection = self.connection, connect(self.folder, patience_s=0.1)
        except (sqlite3.Error, InputError, OSError) as error:
            self._fail(error)
            self._retry_at = time.monotonic() + _RETRY_S
            return False
        lost.close()
        self._files, self.problem = self._inodes(), None
        self.mishap = later(
            "The hub's database was deleted or replaced. The hub has written it anew."
        )
        _log.error("%s", self.mishap)
        return True

    def close(self) -> None:
        self._retry_at = 0.0
        self.commit()
        self.connection.close()

    def _fail(self, error: BaseException) -> None:
        error = error.__cause__ or error
        if not self.problem:
            _log.error("Cannot use %s: %s. Alerts still go out", self.folder / FILE, error)
        self.problem = (error.strerror if isinstance(error, OSError) else None) or str(error)

    def _open(self) -> sqlite3.Connection:
        with suppress(DamagedError):
            connection = connect(self.folder, patience_s=2)
            with suppress(sqlite3.DatabaseError):
                if connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",):
                    return connection
            connection.close()
        self.mishap = later("The hub's database was damaged. Its history and logins are set aside.")
        _log.error("%s It is kept as %s", self.mishap, self._set_aside())
        return connect(self.folder)

    def _set_aside(self) -> Path:
        aside = self.folder / f"{FILE}.damaged-{int(time.time())}"
        for suffix in ("", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                (self.folder / f"{FILE}{suffix}").rename(f"{aside}{suffix}")
        return aside

    def _inodes(self) -> list[int | None]:
        inodes: list[int | None] = [None, None]
        for index, suffix in enumerate(("", "-wal")):
            with suppress(OSError):
                inodes[index] = (self.folder / f"{FILE}{suffix}").stat().st_ino
        return inodes


class Records(MutableMapping[str, _Value]):
    """A dictionary that outlasts a restart. Assign a value again after changing it."""

    def __init__(self, database: Database, kind: str, value_type: type[_Value]) -> None:
        self._database = database
        self._kind = kind
        self._format = TypeAdapter(value_type)
        is_read = kind in database.records
        self._values: dict[str, _Value] = database.records.setdefault(kind, {})
        query = "SELECT key, document FROM records WHERE kind = ? ORDER BY rowid"
        for key, document in () if is_read else database.read(query, kind):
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

    def values(self) -> ValuesView[_Value]:
        return self._values.values()

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._values))  # a copy, so that a loop may delete

    def __len__(self) -> int:
        return len(self._values)
