"""Deletes what is older than `keep_days`, by a time that no leap of the clock can move."""

from pydantic import BaseModel

from penumbra.hub.clock import DAY_S, Clock
from penumbra.hub.database import Database, Records

_EVERY_S = 3600
_BELIEVED_AFTER_S = 30 * DAY_S
_NEWEST = """
SELECT max(at) FROM (SELECT max(start) AS at FROM spans UNION SELECT max(opened_at) FROM incidents)
"""


def expiry(rows: str) -> list[str]:
    """Return the statements that drop those `rows` that are older than ?1. Open incidents stay."""
    old = f"FROM incidents WHERE {rows} AND closed_at < ?1"
    is_used = "EXISTS (SELECT 1 FROM {} WHERE node = stays.node AND resident = stays.resident)"
    return [
        f"DELETE FROM thumbnails WHERE (node, incident) IN (SELECT node, id {old})",
        f"DELETE {old}",
        f"DELETE FROM spans WHERE {rows} AND start < ?1",
        f"DELETE FROM protection WHERE {rows} AND at < ?1",
        f"DELETE FROM stays WHERE {rows} AND until < ?1 "
        + "".join(f"AND NOT {is_used.format(table)} " for table in ("incidents", "spans")),
    ]


class _Count(BaseModel):
    at: float
    gap_s: float = 0  #: by which the clock is ahead of the count
    held_s: float = 0  #: for how long a trusted clock has shown that gap


class Retention:
    """Counts on from the newest record for as long as the hub runs.

    The count takes up the clock's time only once a trusted clock has held to it for a month.
    """

    def __init__(self, keep_days: int, database: Database, clock: Clock) -> None:
        self._keep_s = keep_days * DAY_S
        self._database = database
        self._clock = clock
        self._stored = Records(database, "retention", _Count)
        if not self._stored:
            newest = next((at for (at,) in database.read(_NEWEST)), None)
            self._stored["count"] = _Count(at=newest or clock.now())
        self._counted_at = self._due_at = clock.steady()
        self._to_prune: list[str] = []

    def earliest_now(self) -> float:
        """Return a time that has surely come, by which to tell that something is old."""
        return min(self._count(), self._clock.now())

    def not_before_now(self, at: float) -> float:
        """Return the time from which to keep a record, so that a late clock cannot age it."""
        return max(at, self._count())

    def tick(self) -> None:
        if self._clock.steady() >= self._due_at:
            self._due_at = self._clock.steady() + _EVERY_S
            self._count_on()
            nodes = self._database.read("SELECT DISTINCT node FROM stays")
            self._to_prune = ["", *(node for (node,) in nodes)]
        if self._to_prune and self._clock.is_trusted():
            node = self._to_prune.pop()  # one at a time, so that no alert waits for it
            for sql in expiry("node = ?2"):
                self._database.write((sql, node), sql, self.earliest_now() - self._keep_s, node)

    def _count(self) -> float:
        return self._stored["count"].at + self._clock.steady() - self._counted_at

    def _count_on(self) -> None:
        before, at = self._stored["count"], self._count()
        count = _Count(at=at, gap_s=self._clock.now() - at)
        if self._clock.is_trusted() and abs(count.gap_s - before.gap_s) < DAY_S:
            count.held_s = before.held_s + at - before.at
        if count.held_s >= _BELIEVED_AFTER_S:
            count = _Count(at=self._clock.now())
        self._stored["count"], self._counted_at = count, self._clock.steady()
