"""Keeps a short account in words of each incident and near miss, from `Care`'s reasons."""

import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timezone

from pydantic import AwareDatetime, BaseModel, ConfigDict

from penumbra.care import Reason
from penumbra.contract.events import new_id
from penumbra.contract.language import later
from penumbra.system.clock import clock_is_synchronised

MOST_LINES = 12
#: Of scores that reached the threshold, and as many again of weak ones.
MOST_NEAR_MISSES = 10
_MOST_UNDECIDED = 32
_OPENING_LINES = 4


class Line(BaseModel):
    """One reason of an account."""

    model_config = ConfigDict(frozen=True)

    after_s: float | None  #: since the first line; None if the node has restarted between them
    kind: str
    words: str


Account = tuple[Line, ...]


class NearMiss(BaseModel):
    """A fall score that raised no alarm."""

    id: str
    since: AwareDatetime
    time_trusted: bool
    weak: bool
    words: str


@dataclass
class _Undecided:
    began_t: float
    lines: Account = ()
    near_miss: str | None = None
    lesson: str = ""  #: the one that lowered its score


class Accounts:
    """Unless it `keeps_near_misses`, what leads to no incident is forgotten."""

    def __init__(
        self, lines: Mapping[str, Account], near_misses: list[NearMiss], *, keeps_near_misses: bool
    ) -> None:
        self.lines = dict(lines)  #: by incident or near miss
        self.near_misses = {each.id: each for each in near_misses if keeps_near_misses}
        self.opened_at: dict[str, float] = {}  #: monotonic, for the near misses of this run
        self._keeps_near_misses = keeps_near_misses
        self._undecided: dict[int, _Undecided] = {}  # by case
        self._began_t: dict[str, float] = {}  # by incident, for those of this run

    def add(self, reasons: Iterable[Reason], open_incidents: Collection[str]) -> bool:
        """Enter the reasons, and return whether anything that is kept has changed."""
        changed = False
        for reason in reasons:
            if reason.incident:
                self._add_to_incident(reason.incident, reason)
                changed = True
            elif reason.case is not None:
                changed |= self._add_to_case(reason.case, reason)
            elif reason.code in ("blind", "sighted"):
                for incident in open_incidents:
                    self._add_to_incident(incident, reason)
                    changed = True
        return changed

    def keep_only(self, incidents: Collection[str]) -> None:
        """Drop the accounts of other incidents, and the oldest near misses."""
        for weak in (True, False):
            alike = [key for key, each in self.near_misses.items() if each.weak == weak]
            for key in alike[:-MOST_NEAR_MISSES]:
                del self.near_misses[key]
        kept = {*incidents, *self.near_misses}
        for by_key in (self.lines, self.opened_at, self._began_t):
            for key in by_key.keys() - kept:
                del by_key[key]

    def _add_to_incident(self, incident: str, reason: Reason) -> None:
        if incident not in self.lines:
            before = self._undecided.pop(reason.case or 0, _Undecided(reason.t))
            self.near_misses.pop(before.near_miss or "", None)
            self.lines[incident], self._began_t[incident] = before.lines, before.began_t
        self.lines[incident] = _with(self.lines[incident], reason, self._began_t.get(incident))

    def _add_to_case(self, number: int, reason: Reason) -> bool:
        case = self._undecided.pop(number, _Undecided(reason.t))
        self._undecided[number] = case  # last, so that the longest idle is the first to go
        if len(self._undecided) > _MOST_UNDECIDED:
            del self._undecided[next(iter(self._undecided))]
        case.lines = _with(case.lines, reason, case.began_t)
        facts = reason.facts
        case.lesson = str(facts.get("lesson") or case.lesson)
        if not (self._keeps_near_misses and reason.kind in ("veto", "quiet") and "score" in facts):
            return False
        key = case.near_miss = case.near_miss or new_id("n")
        weak = float(facts["score"]) < float(facts["threshold"])
        self.lines[key] = case.lines
        if (known := self.near_misses.get(key)) is None or known.weak or not weak:
            lowered = later("Its score was lowered by {lesson}.", lesson=case.lesson)
            self.opened_at[key] = time.monotonic()
            self.near_misses[key] = NearMiss(
                id=key,
                since=datetime.now(timezone.utc),
                time_trusted=clock_is_synchronised(),
                weak=weak,
                words=f"{reason.words} {lowered}" if case.lesson else reason.words,
            )
        return True


def _with(lines: Account, reason: Reason, began_t: float | None) -> Account:
    """Add a line. To make room, an account gives up looks before decisions."""
    after_s = None if began_t is None else round(reason.t - began_t, 1)
    kept = [*lines, Line(after_s=after_s, kind=reason.kind, words=reason.words)]
    if len(kept) > MOST_LINES:
        del kept[min(range(1, len(kept) - 1), key=lambda index: _worth(kept, index))]
    return tuple(kept)


def _worth(lines: list[Line], index: int) -> int:
    """A look counts for more if a decision followed it, and so does the start of an account."""
    if lines[index].kind == "look":
        return 0 if lines[index + 1].kind == "look" else 1
    if lines[index].kind == "ring" or index < _OPENING_LINES:
        return 4
    return 2 if lines[index].kind == "note" else 3
