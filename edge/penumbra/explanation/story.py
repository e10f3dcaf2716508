"""Collects the reasons that `Care` gives over a video, and draws the conclusion."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from penumbra.care import Reason
from penumbra.explanation.bounded import Thinned

# Apart, so that no number of looks crowds out a decision.
_MOST = {"incident": 1500, "decision": 750, "look at a place": 750, "other look": 500}


@dataclass(frozen=True)
class Verdict:
    """The answer at the top of the page."""

    kind: str  #: `ring`, `open` or `quiet`
    headline: str
    sentences: list[str]
    t: float | None  #: the moment to show first


class Story:
    """Holds a bounded number of reasons. Its verdict rests on all of them."""

    def __init__(self) -> None:
        self._kept = {name: Thinned[tuple[int, Reason]](most) for name, most in _MOST.items()}
        self._count = self._rings = 0
        self._first_ring: Reason | None = None
        self._first_cause: Reason | None = None  # what began the wait that first rang
        self._cancelled: tuple[Reason, Reason] | None = None  # the latest, and what began it
        self._nearest: Reason | None = None  # of the scores that led to nothing, the highest
        self._quiet: list[Reason] = []  # the latest wait without a score, and its end
        self._blind: Reason | None = None
        self._waits: dict[int, Reason] = {}  # by case

    @property
    def reasons(self) -> list[Reason]:
        numbered = (each for kept in self._kept.values() for each in kept)
        return [reason for _, reason in sorted(numbered, key=lambda each: each[0])]

    @property
    def left_out(self) -> int:
        return sum(each.left_out for each in self._kept.values())

    def add(self, reasons: Iterable[Reason], watched: Collection[int]) -> None:
        """`watched` are the cases that are still open after these."""
        for reason in reasons:
            self._count += 1
            self._kept[_group(reason)].add((self._count, reason))
            self._weigh(reason)
        self._waits = {case: each for case, each in self._waits.items() if case in watched}

    def verdict(self, end_t: float, highest: tuple[float, float], least_score: float) -> Verdict:
        """`highest` is the top fall score's time and value. None counts below `least_score`."""
        undecided = [_undecided(each, end_t) for each in self._waits.values()]
        blind = [_at(self._blind)] if self._blind else []
        if ring := self._first_ring:
            headline = f"It rang at {clock(ring.t)}."
            more = [f"It rang for {self._rings} incidents in all."] * (self._rings > 1)
            told = [_at(each) for each in (self._first_cause, ring) if each]
            start = (self._first_cause or ring).t
            return Verdict("ring", headline, told + more + undecided + blind, start)
        if waits := sorted(self._waits.values(), key=lambda each: each.kind != "countdown"):
            during = "during a countdown" if waits[0].kind == "countdown" else "while it waits"
            headline = f"It has not rung yet: the video ends {during}."
            return Verdict("open", headline, [_at(waits[0]), *undecided, *blind], waits[0].t)
        causes = self._cancelled or [*filter(None, [self._nearest]), *self._quiet]
        if causes:
            return Verdict("quiet", "It did not ring.", [*map(_at, causes), *blind], causes[0].t)
        t, score = highest
        why = "No motion had a fall score." if least_score < 1 else "Fall scores are switched off."
        if score >= 0.005:
            why = f"The highest fall score was {score:.2f}, at {clock(t)}."
            why += f" None counts below {least_score:.2f}." * (score < least_score)
        still = "Nobody was clearly on the floor outside a rest zone, and no wait ran out."
        sentences = [why, still, *blind]
        return Verdict("quiet", "It did not ring.", sentences, t if score else None)

    def _weigh(self, reason: Reason) -> None:
        kind, score = reason.kind, _score(reason)
        if kind in ("wait", "countdown") and reason.case is not None:
            self._waits[reason.case] = reason
        elif kind in ("ring", "quiet") and reason.incident:
            began = self._end_wait(reason)
            if kind == "ring":
                self._rings += 1
                if not self._first_ring:
                    self._first_ring, self._first_cause = reason, began
            elif began:
                self._cancelled = began, reason
        elif kind in ("veto", "quiet"):
            if not score:
                self._quiet = [each for each in (self._end_wait(reason), reason) if each]
            elif not self._nearest or score >= _score(self._nearest):
                self._nearest = reason
        elif reason.code == "blind":
            self._blind = self._blind or reason

    def _end_wait(self, ending: Reason) -> Reason | None:
        for case, wait in self._waits.items():
            if case == ending.case or (wait.incident and wait.incident == ending.incident):
                return self._waits.pop(case)
        return None


def clock(t: float) -> str:
    """As 0:07.5, or 1:02:07.5."""
    minutes, tenths = divmod(round(10 * t), 600)
    hours = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else minutes
    return f"{hours}:{tenths / 10:04.1f}"


def _group(reason: Reason) -> str:
    if reason.kind == "look":
        return "other look" if reason.case is None else "look at a place"
    return "incident" if reason.incident else "decision"


def _score(reason: Reason) -> float:
    return float(reason.facts.get("score", 0))


def _at(reason: Reason) -> str:
    return f"{clock(reason.t)} {reason.words}"


def _undecided(wait: Reason, end_t: float) -> str:
    left_s = max(wait.t + float(wait.facts["wait_s"]) - end_t, 0)
    if wait.kind == "countdown":
        return (
            f"At the end, the countdown from {clock(wait.t)} has {left_s:.1f} s to go. "
            "A node would then ring, unless it saw that nobody was on the floor."
        )
    return f"At the end, the wait from {clock(wait.t)} has {left_s:.1f} s to go."
