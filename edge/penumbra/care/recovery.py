"""The only evidence that ends a fall by itself: the one who fell is on their feet again."""

from penumbra.care.gait import RISING, SURELY_UPRIGHT
from penumbra.geometry import Box
from penumbra.recognition.observation import Fall, Observation, Sighting

_UPRIGHT_FOR_S = 0.8
_LONGEST_STEP_S = 0.3
_LEAST_HEIGHT_SHARE = 0.65  # of the person's height before the fall
_HEAD_BACK_WITHIN = 0.3  # likewise
_SETTLING_S = 3.5  # until then, what the recogniser says is still about the time before the fall
_SITE_MARGIN = 0.03


class RecoveryWatch:
    """A still person has no salience, so someone who walks away from the spot may be a visitor
    who leaves them lying there. When it cannot be told who is walking, the fall stays open."""

    def __init__(self, fall: Fall, *, restored: bool = False) -> None:
        self._fall = fall
        self._site = fall.landing.grown(_SITE_MARGIN)
        self._restored = restored
        self._t: float | None = None
        self._ready_t = fall.start + _SETTLING_S
        # Track numbers and stream time start again with the node.
        self._fallen: set[int] = set() if restored else {fall.track}
        self._others: set[int] = set()
        self._visiting: set[int] = set()
        self._upright_s: dict[int, float] = {}

    def sees_recovery(self, observation: Observation) -> bool:
        if self._t is None and self._restored:
            self._ready_t = observation.t
        step_s = 0.0 if self._t is None else observation.t - self._t
        # The camera's exposure often jumps as someone rises, which blanks a map or two.
        if not observation.sightings and 0 < step_s < _LONGEST_STEP_S:
            return False
        step_s = min(step_s, _LONGEST_STEP_S)
        self._t = observation.t

        for sighting in observation.sightings:
            self._sort(sighting)
        self._upright_s = {
            sighting.track: self._upright_s.get(sighting.track, 0.0) + step_s
            for sighting in observation.sightings
            if sighting.track in self._fallen
            and (self._is_upright(sighting) or self._has_risen(sighting))
        }
        if self._visiting or observation.t < self._ready_t:
            self._upright_s.clear()
        return any(
            self._upright_s.get(sighting.track, 0.0) >= _UPRIGHT_FOR_S
            and self._is_upright(sighting)
            for sighting in observation.sightings
        )

    def _sort(self, sighting: Sighting) -> None:
        track = sighting.track
        if track not in self._fallen and track not in self._others:
            born_here = _mostly_within(sighting.origin, self._site) and not self._visiting
            (self._fallen if born_here else self._others).add(track)
        # A visitor must be seen whole to have left: the fallen one's track may have taken them
        # over, and their own be left with a shadow.
        if track in self._others and self._is_upright(sighting):
            if sighting.box.shared_area(self._site):
                self._visiting.add(track)
            else:
                self._visiting.discard(track)

    def _is_upright(self, sighting: Sighting) -> bool:
        tall_enough = sighting.box.height >= _LEAST_HEIGHT_SHARE * self._fall.before.height
        return tall_enough and sighting.upright >= SURELY_UPRIGHT

    def _has_risen(self, sighting: Sighting) -> bool:
        """The vote comes late, and someone who walks straight off may be gone by then."""
        before, box = self._fall.before, sighting.box
        head_is_back = box.top <= before.top + _HEAD_BACK_WITHIN * before.height
        return sighting.label in (*RISING, "walk") and head_is_back and box.height >= before.height


def _mostly_within(box: Box, site: Box) -> bool:
    return box.shared_area(site) > 0.7 * box.area
