"""Weighs the evidence about one person. Two logistic regressions are the whole of it.

One says whether somebody is to be seen at the place, and the other whether they are on the floor.
Each source counts once, with its latest word, so looking longer makes nothing surer.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

import tomli

from penumbra.care import tuning
from penumbra.recognition.observation import DEFAULT_FALL_THRESHOLD
from penumbra.recognition.recogniser import WEAK_SHARE

SHIPPED_WEIGHTS = Path(__file__).with_name("weights.toml")
_SUREST = 0.99  # no source is believed beyond it

Terms = Mapping[str, float]
#: A rest or ignore zone, a bed on the floor, a taught false alarm, and three that are learnt.
KnownPlace = Literal["rest", "mattress", "taught", "seat", "bed", "screen"]


@dataclass(frozen=True, eq=False)
class Weights:
    seen: Terms
    down: Terms


@cache
def shipped_weights() -> Weights:
    return Weights(**tomli.loads(SHIPPED_WEIGHTS.read_text()))


@dataclass(frozen=True)
class Reading:
    """What a look, a silhouette or a second check says. Postures are chances given a person."""

    person: float
    floor: float = 0.5
    upright: float = 0.0
    bed: float | None = None  #: given furniture
    screen: float = 0.0  #: that it is a picture on a screen


@dataclass(frozen=True)
class Evidence:
    """All that is known of somebody since they last walked."""

    mover: float = 0.0  #: the chance that a person came here, whatever is seen now
    walked: bool = False  #: they came on their feet
    fall: float = 0.0  #: the highest fall score, as if the threshold were the default
    look: Reading | None = None
    check: Reading | None = None
    empty: bool = False  #: the place has no silhouette
    was_down: bool = False  #: they were on the floor when last seen


@dataclass(frozen=True)
class Surroundings:
    """What their box and its place add."""

    small: bool = False  #: for a person at that distance
    wide: bool = False
    trodden: bool = False
    at_edge: bool = False
    cut_off: bool = False  #: little of it is inside the picture
    place: KnownPlace | None = None


@dataclass(frozen=True)
class Belief:
    """The chances of six states, which add up to 1."""

    nobody: float = 1.0
    upright: float = 0.0
    seated: float = 0.0
    in_bed: float = 0.0
    floor: float = 0.0  #: whether or not they are to be seen there
    hidden: float = 0.0
    seen: float = 0.0  #: no state: that somebody is to be seen there now
    stands: float = 0.0  #: no state: that they are seen on their feet, whatever went before
    parts: tuple[tuple[str, float], ...] = ()  #: what each source adds to the log-odds of `floor`

    @property
    def name(self) -> str | None:
        """`nobody`, `on_floor`, `on_furniture` or `upright`; None if it cannot tell."""
        if self.seen < 0.5:
            return "nobody" if self.seen < tuning.UNLIKELY > self.floor else None
        furniture = self.seated + self.in_bed
        shares = {"on_floor": self.floor, "on_furniture": furniture, "upright": self.upright}
        return next((name for name, share in shares.items() if share >= 0.5), None)


def log_odds(chance: float) -> float:
    chance = min(max(chance, 1 - _SUREST), _SUREST)
    return math.log(chance / (1 - chance))


_IN_ZONE = log_odds(tuning.LOOK_ALONE) - log_odds(tuning.LOOK_IN_ZONE)


def chance_of(odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(odds / 2)


@lru_cache(64)  # most frames bring no new evidence
def weigh(evidence: Evidence, around: Surroundings, weights: Weights) -> Belief:
    look, check = evidence.look, evidence.check
    lies_raised = around.wide and look is not None and look.floor < tuning.UNLIKELY
    bed = check.bed if check and check.bed is not None else float(lies_raised)
    bed = max(bed, tuning.SURE) if around.place == "bed" else bed
    if around.cut_off and evidence.walked:  # the second check takes a sliver for anything
        check = None
        evidence = replace(evidence, check=None)
    readings = [each for each in (look, check) if each]
    seen = 0.0
    if readings:
        terms = {
            "bias": 1.0,
            "look": log_odds(look.person) if look else 0.0,
            "check": log_odds(check.person) if check else 0.0,
            "unchecked": check is None,
            "empty": evidence.empty,
        }
        seen = chance_of(sum(weights.seen[name] * value for name, value in terms.items()))
    real = 1 - check.screen if check else tuning.UNLIKELY if around.place == "screen" else 1.0
    seen *= min(real, tuning.UNLIKELY) if around.small else real
    # What never walked, and still lies there for the check to see, is not hidden.
    unmasked = check.person if check and not (evidence.walked or evidence.empty) else 1.0
    person = seen + (1 - seen) * evidence.mover * real * unmasked

    parts = _floor_parts(evidence, around, seen, weights.down)
    down = 0.0 if around.place == "mattress" else chance_of(sum(parts.values()))
    stands = _pooled([(each.person, each.upright) for each in readings])
    upright = _pooled([(each.person, each.upright / (1.001 - each.floor)) for each in readings])
    off_floor = seen * (1 - down)
    return Belief(
        1 - person,
        off_floor * upright,
        off_floor * (1 - upright) * (1 - bed),
        off_floor * (1 - upright) * bed,
        person * down,
        (person - seen) * (1 - down),
        seen,
        stands * min([each.person for each in readings], default=0.0),
        tuple(parts.items()),
    )


def _floor_parts(
    evidence: Evidence, around: Surroundings, seen: float, weights: Terms
) -> dict[str, float]:
    """A reading that finds nobody says nothing of a posture."""
    look, check, hidden = evidence.look, evidence.check, 1 - seen
    # Dropping onto a bed scores like a fall. A lesson says that only of someone who is seen there.
    resting = {"rest": 1.0, "taught": seen}.get(around.place or "", 0.0)
    least = log_odds(WEAK_SHARE * DEFAULT_FALL_THRESHOLD)
    # A look alone is never sure of a person, but one that sees somebody has not lost them.
    unseen = (min(hidden, 1 - look.person) if look and not check else hidden) * (
        not evidence.was_down
    )
    terms = {
        "fall": (1 - resting) * max(log_odds(evidence.fall) - least, 0.0),
        "trodden": seen * (around.trodden and around.wide and around.place != "rest"),
        "edge": unseen * around.at_edge,
    }
    in_zone = around.place == "rest"  # there the check may only speak against the floor
    odds = check.person * log_odds(check.floor) if check else 0.0
    if look and check and not in_zone:
        terms["look"] = look.person * log_odds(look.floor)
        # The check sees well who sits on the floor, but takes many a bed for the floor.
        terms["check_lying" if around.wide and odds > 0 else "check"] = odds
        terms["seen"] = seen
    elif look:
        terms["look_alone"] = look.person * (log_odds(look.floor) - log_odds(tuning.LOOK_ALONE))
        terms["check"] = min(odds, 0.0)
    parts = {name: weights[name] * value for name, value in terms.items()}
    # With nothing seen at all, as in the dark, a fall score is taken at its word.
    parts["hidden"] = unseen * (weights["hidden"] if look else weights["fall"] * least)
    parts["was_down"] = tuning.WAS_DOWN * hidden * evidence.was_down
    usual = around.place in ("seat", "bed", "screen")
    parts["place"] = (
        weights["look_alone"] * _IN_ZONE if in_zone else tuning.USUAL_PLACE * max(resting, usual)
    )
    return parts


def _pooled(chances: list[tuple[float, float]]) -> float:
    """The mean of weighted chances, in log-odds."""
    total = sum(weight for weight, _ in chances)
    return chance_of(sum(w * log_odds(each) for w, each in chances) / total) if total else 0.0
