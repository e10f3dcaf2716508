"""The log of changes to each room's protection, and of its troubles."""

import logging
from collections.abc import Collection
from itertools import islice
from typing import Literal

from pydantic import BaseModel

from penumbra.hub.clock import Clock
from penumbra.hub.database import Database
from penumbra.hub.residents import Owner, owner_now
from penumbra.hub.retention import Retention
from penumbra.hub.settings import HubSettings

_log = logging.getLogger(__name__)

Kind = Literal["paused", "away", "watching", "settings", "trouble", "trouble_over"]
_MOST_READ = 20_000


class Entry(BaseModel):
    node: str  #: empty for the hub itself
    at: float
    kind: Kind
    text: str
    by: str | None = None
    time_known: bool = True


class ProtectionLog:
    def __init__(
        self, settings: HubSettings, database: Database, clock: Clock, retention: Retention
    ) -> None:
        self._settings = settings
        self._retention = retention
        self._database = database
        self._clock = clock
        self._doubtful: list[Entry] = []

    def add(self, node: str, kind: Kind, text: str, by: str | None = None) -> None:
        _log.info("%s: %s", node or "hub", text)
        at = self._clock.stamp()
        known = not self._clock.is_doubtful(at)
        entry = Entry(node=node, at=at, kind=kind, text=text, by=by, time_known=known)
        resident = owner_now(self._settings, node).resident if node else ""
        row = node, self._retention.not_before_now(at), entry.model_dump_json(), resident
        self._database.write(object(), "INSERT INTO protection VALUES (?, ?, ?, ?)", *row)
        if not known:
            self._doubtful = [*self._doubtful[-_MOST_READ:], entry]

    def correct_times(self, corrections: dict[float, float]) -> None:
        if corrections:
            sql = "UPDATE protection SET at = ?, document = ? WHERE document = ?"
            for entry in (each for each in self._doubtful if each.at in corrections):
                right = entry.model_copy(update={"at": corrections[entry.at], "time_known": True})
                values = right.at, right.model_dump_json(), entry.model_dump_json()
                self._database.write(object(), sql, *values)
            self._doubtful = []

    def newest(self, owners: Collection[Owner], most: int) -> list[tuple[Owner, Entry]]:
        query = "SELECT node, resident, document FROM protection ORDER BY rowid DESC"
        rows = ((Owner(*row[:2]), row[2]) for row in self._database.connection.execute(query))
        wanted = islice((row for row in rows if row[0] in owners), most)
        return [(owner, Entry.model_validate_json(document)) for owner, document in wanted]
