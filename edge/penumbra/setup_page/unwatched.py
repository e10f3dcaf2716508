"""The spells in which the node could not have seen a fall. Without them, no alert reads as calm."""

import time
from typing import Any

from pydantic import BaseModel

from penumbra.system.clock import clock_is_synchronised

MOST_SPELLS = 20
SHORTEST_S = 60.0
_CLOCK_STEP_S = 5.0
#: `cut_off` began at some time after its `since`, with a crash or a power cut.
_OFF = ("off", "cut_off")


class Moment(BaseModel):
    at: float  #: Unix time
    trusted: bool


class Spell(BaseModel):
    cause: str  #: `paused`, one of `_OFF`, or why the node was blind
    since: Moment
    until: Moment | None = None


class UnwatchedRecord(BaseModel):
    known_since: Moment  #: no later spell is missing
    spells: list[Spell] = []  #: oldest first


class Unwatched:
    """What it stores ends in a spell of being off, so a power cut leaves no time out."""

    def __init__(self, stored: UnwatchedRecord | None) -> None:
        self._began_at, self._t = time.time(), 0.0
        self._cause: str | None = None
        self._own: list[Moment] = []  # those of this run, which move when the clock is set
        self._record = stored or UnwatchedRecord(known_since=self._stamp())
        if stored and stored.spells:
            stored.spells[-1].until = self._stamp()
            self._trim()

    def follow(self, t: float, cause: str | None) -> None:
        """`t` is the seconds since the start, and `cause` why the node does not watch then."""
        self._t = t
        if abs(step_s := time.time() - self._now) > _CLOCK_STEP_S:
            self._began_at += step_s
            trusted = clock_is_synchronised()
            for moment in self._own:
                moment.at, moment.trusted = moment.at + step_s, trusted
        if cause != self._cause:
            if self._cause:
                self._record.spells[-1].until = self._stamp()
            if cause:
                self._begin(cause)
            self._cause = cause

    def describe(self) -> dict[str, Any]:
        spells = [each.model_dump() for each in reversed(self._record.spells) if self._counts(each)]
        return {"known_since": self._record.known_since.model_dump(), "spells": spells}

    def record(self, *, stopping: bool) -> UnwatchedRecord:
        now = Moment(at=self._now, trusted=clock_is_synchronised())
        spells = [
            each.model_copy(update={"until": each.until or now}) for each in self._record.spells
        ]
        spells.append(Spell(cause="off" if stopping else "cut_off", since=now))
        return UnwatchedRecord(known_since=self._record.known_since, spells=spells)

    @property
    def _now(self) -> float:
        return self._began_at + self._t

    def _stamp(self) -> Moment:
        self._own.append(Moment(at=self._now, trusted=clock_is_synchronised()))
        return self._own[-1]

    def _begin(self, cause: str) -> None:
        record, last = self._record, next(reversed(self._record.spells), None)
        # Trouble that comes and goes is one spell, so that it crowds out no other.
        if last and last.until and last.cause == cause and self._now - last.until.at < SHORTEST_S:
            last.until = None
        else:
            new = Spell(cause=cause, since=self._stamp())
            record.spells = [*filter(self._counts, record.spells), new]
        self._trim()

    def _trim(self) -> None:
        record = self._record
        while len(record.spells) > MOST_SPELLS:
            record.known_since = record.spells.pop(0).until or record.known_since
        kept = {id(end) for each in record.spells for end in (each.since, each.until)}
        self._own = [each for each in self._own if id(each) in kept or each is record.known_since]

    def _counts(self, spell: Spell) -> bool:
        """Without a right clock, the node may have been off for any length of time."""
        since, until = spell.since, spell.until
        if spell.cause in _OFF and not (since.trusted and until and until.trusted):
            return True
        return (until.at if until else self._now) - since.at >= SHORTEST_S
