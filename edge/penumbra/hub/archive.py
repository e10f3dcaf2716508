"""What the shell does to the stored records, whether or not a hub is running."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from penumbra.common.errors import InputError
from penumbra.hub.database import FILE, DamagedError, connect
from penumbra.hub.residents import Owner, Stay, adopt, handover, scope_of, stays_in
from penumbra.hub.retention import expiry
from penumbra.hub.settings import HubSettings, name_key
from penumbra.system.backup import replaced_copies

_OWNED = "node = ?2 AND resident = ?3"
#: An answer that still waits for its node goes on waiting, without its note.
_DROP_UNSENT_NOTES = """
UPDATE records SET document = json_remove(document, '$.answer.note')
WHERE kind = 'commands' AND NOT EXISTS (SELECT 1 FROM incidents
    WHERE node = json_extract(records.document, '$.node')
    AND id = json_extract(records.document, '$.incident'))
"""
# In a copy nothing is open any more, and no message will be sent.
_END_ALL = (
    f"UPDATE incidents SET closed_at = -?1 WHERE {_OWNED}",
    f"UPDATE stays SET until = -?1 WHERE {_OWNED}",
)
_DROP_UNSENT = """
DELETE FROM records WHERE kind LIKE 'outbox/%' OR kind IN ('commands', 'unsent changes')
"""


class Archive(ExitStack):
    """The hub's database and, `with_copies`, those that restores have kept."""

    def __init__(self, settings: HubSettings, *, with_copies: bool = False) -> None:
        super().__init__()
        self._settings = settings
        self._databases: list[sqlite3.Connection] = []
        self.connection = self._open(settings.state_folder, settings.person_in)
        self.damaged: list[Path] = []  #: from which no one person can be erased
        first = {stay.node: stay.name for stay in reversed(self.stays())}
        copies = replaced_copies(settings.state_folder) if with_copies else []
        for folder in (each for each in copies if (each / FILE).exists()):
            try:
                self._open(folder, lambda node: first.get(node, settings.person_in(node)))
            except DamagedError:
                self.damaged += folder.glob(f"{FILE}*")
        for folder in [settings.state_folder, *copies]:
            self.damaged += folder.glob(f"{FILE}*.damaged*")

    def stays(self) -> list[Stay]:
        return [stay for database in self._databases for stay in stays_in(database)]

    def stays_named(self, names: Sequence[str]) -> list[Stay]:
        """Return a person's stays in any room, and everybody's in a node, group or `home`."""
        stays = self.stays()
        scope = scope_of(names, self._settings, (), stays)
        query = "SELECT key, json_extract(document, '$.home') FROM records WHERE kind = 'nodes'"
        homes, nodes = self.connection.execute(query).fetchall(), set(scope.nodes)
        for name in scope.unknown:
            rooms = [node for node, home in homes if home and name_key(home) == name_key(name)]
            if not rooms:
                fix = "Name a person, group or node: see 'penumbra hub residents'"
                raise InputError(f"The hub has no history of {name!r}", fix)
            nodes.update(rooms)
        return [
            s for s in stays if scope.is_all or s.node in nodes or s.resident in scope.residents
        ]

    def rename(self, stays: Sequence[Stay], name: str) -> None:
        for database in self._databases:
            with database:
                for node, resident in owners_of(stays):
                    for statement in handover(node, resident, name):
                        database.execute(*statement)

    def erase(self, stays: Iterable[Stay]) -> bool:
        """Overwrite all but their open incidents. False if a database's log still holds a copy."""
        owners, is_done = owners_of(stays), True
        for database in self._databases:
            is_copy = database is not self.connection
            for owner in owners:
                with database:  # one at a time, so that a running hub can write in between
                    for sql in [*(_END_ALL if is_copy else ()), *expiry(_OWNED)]:
                        database.execute(sql, (float("inf"), *owner))
                    database.execute(_DROP_UNSENT if is_copy else _DROP_UNSENT_NOTES)
            is_done &= not database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        for path in self.damaged:
            path.unlink(missing_ok=True)
        return is_done

    def _open(self, folder: Path, person_in: Callable[[str], str | None]) -> sqlite3.Connection:
        database = self.enter_context(closing(connect(folder)))
        with database:
            for statement in adopt(stays_in(database), person_in):
                database.execute(*statement)
        self._databases.append(database)
        return database


def owners_of(stays: Iterable[Stay]) -> list[Owner]:
    return sorted({Owner(stay.node, stay.resident or "") for stay in stays})
