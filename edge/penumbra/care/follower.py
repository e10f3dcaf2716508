"""Picks the person out of all that moves, and follows them to where they come to rest."""

from dataclasses import dataclass, replace
from typing import Literal

from penumbra.care.gait import Gait
from penumbra.geometry import Box
from penumbra.recognition.observation import Fall, Observation, Sighting

Posture = Literal["standing", "seated", "lying"]

_GOING_DOWN: dict[str | None, Posture] = {"sit_down": "seated", "lie_down": "lying"}
_RISING = ("stand_up", "get_up")
_PROBABLY_UPRIGHT = 0.5
_RISEN_HEIGHT = 0.7  # of their stature
_WHOLE_BODY_AREA = 0.14  # of their stature squared: a person has about 0.3, and a cat 0.08
_LEAST_FALLER_HEIGHT = 0.2
_ONE_MOTION_S = 0.45
_VOTE_LAG_S = 2.5  # what the model says of a track is about a moment up to this long ago
_OFF_THEIR_FEET_AFTER_S = 2.0
_BUSY_AFTER_S = 3.0
_TOUCHING = 0.035
_EDGE_BAND = 0.3


@dataclass(frozen=True)
class Glimpse:
    box: Box
    posture: Posture
    stature: float  #: their height in the picture when they last walked
    up_and_moving: bool = False
    #: This alone shows that a person is here, whatever was known before.
    certain: bool = False

    @property
    def at_edge(self) -> bool:
        """Little of them is left in the picture."""
        left, top, right, bottom = self.box.edges
        sides = (left, right), (top, bottom), (1 - right, 1 - left), (1 - bottom, 1 - top)
        return any(near <= _TOUCHING and far <= _EDGE_BAND for near, far in sides)


class Follower:
    def __init__(self) -> None:
        self._gaits: dict[int, Gait] = {}
        self._track: int | None = None
        self._t = 0.0  # of the latest glimpse
        self._upright_t = 0.0

    def see(
        self, observation: Observation, aspect: float, last: Glimpse | None, *, leaving: bool
    ) -> Glimpse | None:
        """What became of the person, if they moved. `leaving`: `last` had them on their way out."""
        t = observation.t
        self._gaits = {track: gait for track, gait in self._gaits.items() if not gait.has_ended(t)}
        for sighting in observation.sightings:
            self._gaits.setdefault(sighting.track, Gait()).add(t, sighting)
        for fall in observation.falls:
            if glimpse := self._fallen(fall, last):
                self._track, self._t = fall.track, t
                return glimpse
        # Stay with one person while they walk: two who cross would else be taken for one.
        sightings = sorted(observation.sightings, key=lambda each: each.track != self._track)
        for sighting in sightings:
            if (gait := self._gaits[sighting.track]).is_walking(aspect):
                same = last and self._continues(sighting, t)
                box = _drawn_to(last.box, sighting.box) if last and same else sighting.box
                self._track, self._t, self._upright_t = sighting.track, t, t
                return Glimpse(box, "standing", gait.stature, up_and_moving=True, certain=True)
        for sighting in sightings:
            if last and (glimpse := self._follow(sighting, t, aspect, last, leaving)):
                self._track, self._t = sighting.track, t
                return glimpse
        return None

    def _fallen(self, fall: Fall, last: Glimpse | None) -> Glimpse | None:
        self._gaits[fall.track] = Gait()
        if last and fall.track == self._track:
            return Glimpse(fall.landing, "lying", last.stature, certain=True)
        if fall.before.height < _LEAST_FALLER_HEIGHT:
            return None
        return Glimpse(fall.landing, "lying", fall.before.height, certain=True)

    def _continues(self, sighting: Sighting, t: float) -> bool:
        return sighting.track == self._track and t - self._t <= _ONE_MOTION_S

    def _follow(
        self, sighting: Sighting, t: float, aspect: float, last: Glimpse, leaving: bool
    ) -> Glimpse | None:
        box, continues = sighting.box, self._continues(sighting, t)
        if box.shared_area(last.box) < 0.4 * min(box.area, last.box.area):
            return None
        whole = box.area * aspect >= _WHOLE_BODY_AREA * last.stature**2
        followed = Glimpse(_drawn_to(last.box, box), last.posture, last.stature)
        tall = box.height >= _RISEN_HEIGHT * last.stature
        on_foot = sighting.upright >= _PROBABLY_UPRIGHT or sighting.label in _RISING
        if on_foot and (
            (last.posture == "standing" and continues) or (tall and whole and not leaving)
        ):
            self._upright_t = t
            busy = tall and self._gaits[sighting.track].upright_s >= _BUSY_AFTER_S
            return replace(followed, posture="standing", up_and_moving=busy)
        # A door that swings behind them, or a cat that follows, does not bring them back.
        just_now = sighting.track == self._track and t - self._upright_t <= _VOTE_LAG_S
        if sighting.label in _GOING_DOWN and (just_now or (whole and not leaving)):
            return replace(followed, posture=_GOING_DOWN[sighting.label])
        if leaving or not whole:
            return None
        if last.posture == "standing" and t - self._upright_t >= _OFF_THEIR_FEET_AFTER_S:
            return replace(followed, posture="seated")
        return followed


def _drawn_to(body: Box, motion: Box) -> Box:
    """A body that comes to rest shows in ever smaller parts, which say little of where it is."""
    pull = 0.6 * min(motion.area / body.area, 1.0) ** 2 if body.area else 1.0
    edges = zip(body.edges, motion.edges, strict=True)
    return Box(*(old + pull * (new - old) for old, new in edges))
