"""Learns where someone often settles and gets up unaided, and proposes those places as zones."""

from collections.abc import Sequence
from itertools import count

from penumbra.care.follower import PersonEstimate
from penumbra.care.movers import Upright
from penumbra.care.state import MOST_RESTING_PLACES, SavedBox, SavedRestingPlace
from penumbra.care.zones import Zone, rest_zone_at
from penumbra.common.geometry import Box

_SETTLED_S = 120.0
_OFTEN = 3
_SAME_PLACE = 0.5
_MARGIN = 0.02


class RestingPlaces:
    """Learns where someone often rests, and proposes those places as zones.

    A proposal mutes nothing: only a carer can make it a zone.
    """

    def __init__(self, saved: Sequence[SavedRestingPlace]) -> None:
        self.places = tuple(saved)
        self._news_t = self._rested_s = self._longest_s = 0.0
        self._box: Box | None = None

    def stayed(self, last: PersonEstimate | None, t: float) -> None:
        """Call it whenever there is news of the person, with where they were until then."""
        stayed_s, self._news_t = t - self._news_t, t
        if last and last.at_rest and last.posture != "standing":
            self._rested_s += stayed_s
            if stayed_s > self._longest_s:
                self._box, self._longest_s = last.box, stayed_s

    def got_up(self, walker: Upright, *, unaided: bool) -> bool:
        """Returns whether anything was learnt."""
        box, rested_s = self._box, self._rested_s
        self._box, self._rested_s, self._longest_s = None, 0.0, 0.0
        theirs = box is not None and walker.came_from.shared_area(box.grown(_MARGIN)) > 0
        if not (box and theirs and unaided and rested_s >= _SETTLED_S):
            return False
        same = next((p for p in self.places if p.box.box().overlap(box) > _SAME_PLACE), None)
        times = same.times + 1 if same else 1
        if same:
            edges = zip(same.box.box().edges, box.edges, strict=True)
            box = Box(*(old + (new - old) / min(times, 10) for old, new in edges))
        others = sorted((p for p in self.places if p is not same), key=lambda p: -p.times)
        place = SavedRestingPlace(box=SavedBox.model_validate(box), times=times)
        self.places = (*others[: MOST_RESTING_PLACES - 1], place)
        return True

    def proposals(self, zones: Sequence[Zone]) -> tuple[Zone, ...]:
        taken = {zone.name for zone in zones}
        names = (name for n in count(1) if (name := f"resting place {n}") not in taken)
        boxes = sorted(
            (p.box.box() for p in self.places if p.times >= _OFTEN), key=lambda b: b.edges
        )
        return tuple(
            Zone(name=next(names), kind="rest", polygon=_corners(box))
            for box in boxes
            if not rest_zone_at(zones, box.centre)
        )


def _corners(box: Box) -> tuple[tuple[float, float], ...]:
    edges = box.grown(_MARGIN).edges
    left, top, right, bottom = (round(min(max(edge, 0.0), 1.0), 3) for edge in edges)
    return (left, top), (right, top), (right, bottom), (left, bottom)
