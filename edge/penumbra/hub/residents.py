"""Who has lived in which room and when, and whose records a name stands for.

Each record holds its resident, so no clock decides whose it is. Residents are told apart by name.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from penumbra.hub.clock import Clock
from penumbra.hub.database import Database
from penumbra.hub.settings import HubSettings, name_key

#: The tables whose rows have a `node` and a `resident`.
TABLES = ("incidents", "spans", "protection", "stays")
STAYS = "SELECT node, resident, name, since, until FROM stays ORDER BY rowid"
_Statement = tuple[str, tuple[object, ...]]


class Owner(NamedTuple):
    """What a record belongs to: a room, while one resident lived in it."""

    node: str
    resident: str  #: the key of their name; empty if the settings named nobody


class Stay(NamedTuple):
    node: str
    resident: str | None  #: None from a migration until `adopt`
    name: str
    since: float | None  #: None if it began before the hub kept stays
    until: float | None


def owner_now(settings: HubSettings, node: str) -> Owner:
    return Owner(node, name_key(settings.person_in(node) or ""))


def stays_in(connection: sqlite3.Connection) -> list[Stay]:
    return [Stay(*row) for row in connection.execute(STAYS)]


def handover(node: str, resident: str | None, name: str) -> Iterator[_Statement]:
    """Yield the statements that give one resident's records of a room to `name`."""
    whose, values = "WHERE node = ?1 AND resident IS ?2", (node, resident)
    named = "document = json_set(document, '$.person', ?3)"
    yield f"UPDATE incidents SET {named} {whose} AND json_valid(document)", (*values, name)
    yield f"UPDATE stays SET name = ?3 {whose}", (*values, name)
    for table in TABLES:
        yield f"UPDATE {table} SET resident = ?3 {whose}", (*values, name_key(name))


def adopt(stays: Iterable[Stay], person_in: Callable[[str], str | None]) -> Iterator[_Statement]:
    """Version 1 named nobody, so its records go to whoever lives in each room at the upgrade."""
    for stay in stays:
        if stay.resident is None:
            yield from handover(stay.node, None, person_in(stay.node) or "")


@dataclass(frozen=True)
class Scope:
    """The rooms and the residents that some names stand for."""

    settings: HubSettings
    nodes: frozenset[str] = frozenset()
    residents: frozenset[str] = frozenset()
    is_all: bool = False
    unknown: tuple[str, ...] = ()  #: the names that stand for nothing

    def has_room(self, node: str) -> bool:
        return self.has_record(owner_now(self.settings, node))

    def has_record(self, owner: Owner) -> bool:
        """A room's name gives no sight of those who lived there before."""
        if self.is_all or owner.resident in self.residents:
            return True
        return owner.node in self.nodes and owner == owner_now(self.settings, owner.node)


def scope_of(
    names: Sequence[str], settings: HubSettings, nodes: Iterable[str], stays: Sequence[Stay] = ()
) -> Scope:
    """Give each name one meaning: a node, all, a person, a group, or failing those a room's name.

    No names mean all. A name that is written exactly counts before one in other letter case.
    """
    if not names:
        return Scope(settings, is_all=True)
    known = {*nodes, *(room.node for room in settings.rooms), *(stay.node for stay in stays)}
    persons = {settings.person, *map(settings.person_in, known), *(stay.name for stay in stays)}
    kinds = [
        [(node, "node", node) for node in known],
        [("all", "all", "")],
        [(person, "resident", name_key(person)) for person in persons if person],
        [(group, "node", room.node) for room in settings.rooms for group in room.groups],
    ]
    labels = [(room.name, "node", room.node) for room in settings.rooms if room.name]
    found: dict[str, set[str]] = {"node": set(), "all": set(), "resident": set()}
    unknown = []
    for name in names:
        key = name_key(name)
        exact = [kind for kind in kinds if any(each[0] == name for each in kind)]
        for kind in [*exact, *kinds, labels]:
            meant = [each for each in kind if name_key(each[0]) == key]
            if kind is kinds[0]:  # two nodes may differ in letter case alone
                meant = [each for each in meant if each[0] == name or len(meant) == 1]
            for _, sort, value in meant:
                found[sort].add(value)
            if meant:
                break
        else:
            unknown.append(name)
    rooms, residents = frozenset(found["node"]), frozenset(found["resident"])
    return Scope(settings, rooms, residents, bool(found["all"]), tuple(unknown))


class Residents:
    """Keeps the stays in step with the settings."""

    def __init__(self, settings: HubSettings, database: Database, clock: Clock) -> None:
        self._settings = settings
        self._database = database
        self._clock = clock
        self._doubtful: set[float] = set()
        self._write(adopt(self.stays(), settings.person_in))
        database.commit()

    def stays(self) -> list[Stay]:
        return [Stay(*row) for row in self._database.read(STAYS)]

    def name_at(self, node: str, at: float) -> str:
        """Return who lived in the room at that time, or else the first who did afterwards."""
        former = (s.name for s in self.stays() if s.node == node and s.until and s.until > at)
        return next(former, self._settings.person_in(node) or "")

    def move_in(self, node: str) -> None:
        """Begin a stay, and end the one before, unless the same person still lives there."""
        name, at = self._settings.person_in(node) or "", self._clock.stamp()
        present = "node = ?1 AND until IS NULL"
        end = f"UPDATE stays SET until = ?3 WHERE {present} AND resident != ?2"
        begin = (
            "INSERT INTO stays SELECT ?1, ?2, ?4, ?3, NULL "
            f"WHERE NOT EXISTS (SELECT 1 FROM stays WHERE {present} AND resident = ?2)"
        )
        values = node, name_key(name), at
        self._write([(end, values), (begin, (*values, name))])
        if self._clock.is_doubtful(at):
            self._doubtful.add(at)

    def correct_times(self, corrections: Mapping[float, float]) -> None:
        self._write(
            (f"UPDATE stays SET {end} = ? WHERE {end} = ?", (corrections[at], at))
            for at in corrections.keys() & self._doubtful
            for end in ("since", "until")
        )

    def _write(self, statements: Iterable[_Statement]) -> None:
        for sql, values in statements:
            self._database.write(object(), sql, *values)
