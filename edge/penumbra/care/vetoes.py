"""The reasons for which a fall score raises no alarm."""

from collections.abc import Sequence
from typing import Literal

from penumbra.care.floor import Floor
from penumbra.care.site import Site
from penumbra.care.zones import Zone, rest_zone_at
from penumbra.recognition.observation import Fall

Veto = Literal["too_small", "rest_zone", "repeat"]

_SAME_FALL_S = 4.0


class Vetoes:
    def __init__(self) -> None:
        self._raised: list[Fall] = []

    def raised(self, fall: Fall) -> None:
        recent = [each for each in self._raised if fall.start - each.start < _SAME_FALL_S]
        self._raised = [*recent, fall]

    def against(
        self,
        fall: Fall,
        floor: Floor,
        zones: Sequence[Zone],
        aspect: float,
        sites: Sequence[Site],
        *,
        strong: bool,
    ) -> Veto | None:
        """Repeats come last: a drop onto the bed must not hide the fall off it that follows."""
        boxes = fall.before, fall.landing
        if not floor.fits_person(
            max(box.length(aspect) for box in boxes), min(box.bottom for box in boxes)
        ):
            return "too_small"
        if rest_zone_at(zones, fall.landing.centre):
            return "rest_zone"
        return "repeat" if self._repeats(fall, sites, strong=strong) else None

    def _repeats(self, fall: Fall, sites: Sequence[Site], *, strong: bool) -> bool:
        for other in self._raised:
            same = fall.track == other.track or fall.landing.overlap(other.landing) > 1 / 3
            if same and fall.start - other.start < _SAME_FALL_S:
                return True
        # A struggle on the floor is the same emergency, as long as nobody has been up.
        return any(
            site.incident
            and site.box.overlap(fall.landing) > 1 / 3
            and (not strong or (site.was_down and site.anyone_up_t < site.began_t + _SAME_FALL_S))
            for site in sites
        )
