"""Picks the person out of all that moves, and follows them to where they come to rest."""

from dataclasses import dataclass, replace
from typing import Literal

from penumbra.care.gait import RISING, Gait
from penumbra.geometry import Box
from penumbra.recognition.observation import Fall, Observation, Sighting

Posture = Literal["standing", "rising", "seated", "lying"]
Way = Literal["door", "edge"]

_GOING_DOWN: dict[str | None, Posture] = {"sit_down": "seated", "lie_down": "lying"}
_PROBABLY_UPRIGHT = 0.5
_RISEN_HEIGHT = 0.7  # of their stature
_WHOLE_BODY_AREA = 0.14  # of their stature squared: a person has about 0.3, and a cat 0.08
_LEAST_FALLER_HEIGHT = 0.2
_ONE_MOTION_S = 0.45
_VOTE_LAG_S = 2.5  # what the model says of a track is about a moment up to this long ago
_OFF_THEIR_FEET_AFTER_S = 2.0
_BUSY_AFTER_S = 3.0
_DOWN_AT_THE_EDGE_AFTER_S = 0.6
_FASTEST_CRAWL = 0.8  # of their stature, in the few seconds that a gait remembers
_TOUCHING = 0.06  # some cameras have a black border
_EDGE_BAND = 0.3


@dataclass(frozen=True)
class Glimpse:
    box: Box
    posture: Posture
    stature: float  #: their height in the picture when they last walked
    up_and_moving: bool = False
    #: This alone shows that a person is here, whatever was known before.
    certain: bool = False


def is_at_edge(box: Box) -> bool:
    """Little of it is left in the picture."""
    left, top, right, bottom = box.edges
    sides = (left, right), (top, bottom), (1 - right, 1 - left), (1 - bottom, 1 - top)
    return any(near <= _TOUCHING and far <= _EDGE_BAND for near, far in sides)


class Follower:
    def __init__(self) -> None:
        self._gaits: dict[int, Gait] = {}
        self._track: int | None = None
        self._t = 0.0  # of the latest glimpse
        self._upright_t = 0.0
        # Motion that began beside someone at rest, with where they were, in case it is not theirs.
        self._on_trial: dict[int, Glimpse] = {}
        self._strangers: set[int] = set()

    def see(
        self, observation: Observation, aspect: float, last: Glimpse | None, *, leaving: Way | None
    ) -> Glimpse | None:
        """What became of the person, if they moved. `leaving`: `last` had them on their way out."""
        t = observation.t
        self._note(observation, last)
        for fall in observation.falls:
            if glimpse := self._fallen(fall, last):
                return self._adopt(fall.track, t, glimpse)
        # Stay with one person while they walk: two who cross would else be taken for one.
        sightings = sorted(observation.sightings, key=lambda each: each.track != self._track)
        for sighting in sightings:
            if glimpse := self._walking(sighting, t, aspect, last):
                return self._adopt(sighting.track, t, glimpse)
        for sighting in sightings:
            if undisturbed := self._unmask(sighting, aspect):
                return undisturbed
            if last and (glimpse := self._follow(sighting, t, aspect, last, leaving)):
                return self._adopt(sighting.track, t, glimpse)
        return None

    def _note(self, observation: Observation, last: Glimpse | None) -> None:
        t = observation.t
        for track in [track for track, gait in self._gaits.items() if gait.has_ended(t)]:
            del self._gaits[track]
            self._on_trial.pop(track, None)
            self._strangers.discard(track)
        for sighting in observation.sightings:
            track, box = sighting.track, sighting.box
            if track not in self._gaits and last and t - self._upright_t > _VOTE_LAG_S:
                if box.shared_area(last.box.grown(0.05)) < 0.4 * box.area:
                    self._strangers.add(track)
                else:
                    self._on_trial[track] = replace(last, up_and_moving=False, certain=False)
            self._gaits.setdefault(track, Gait()).add(t, sighting)

    def _adopt(self, track: int, t: float, glimpse: Glimpse) -> Glimpse:
        self._track, self._t = track, t
        if glimpse.certain or glimpse.posture == "rising" or self._upright_t == t:
            self._on_trial.clear()
            self._strangers.discard(track)
        return glimpse

    def _fallen(self, fall: Fall, last: Glimpse | None) -> Glimpse | None:
        self._gaits[fall.track] = Gait()
        if last and fall.track == self._track and fall.track not in self._strangers:
            return Glimpse(fall.landing, "lying", last.stature, certain=True)
        # A cat's leap onto the bed, taken for a fall, must not put the person to bed.
        if fall.before.height < max(_LEAST_FALLER_HEIGHT, last.stature / 2 if last else 0):
            return None
        return Glimpse(fall.landing, "lying", fall.before.height, certain=True)

    def _walking(
        self, sighting: Sighting, t: float, aspect: float, last: Glimpse | None
    ) -> Glimpse | None:
        gait, box = self._gaits[sighting.track], sighting.box
        if not gait.is_walking(aspect):
            return None
        # For a moment after they have gone, their vote clings to whatever else moves.
        if last and box.height < gait.stature / 2 and not box.shared_area(last.box):
            return None
        if last and self._continues(sighting, t) and not is_at_edge(box):
            box = _drawn_to(last.box, box)
        self._upright_t = t
        return Glimpse(box, "standing", gait.stature, up_and_moving=True, certain=True)

    def _unmask(self, sighting: Sighting, aspect: float) -> Glimpse | None:
        """What darts off without getting up is a pet or a moth. Returns where the person was."""
        track = sighting.track
        before = self._on_trial.get(track)
        if not before or self._gaits[track].ranges(aspect) < _FASTEST_CRAWL * before.stature:
            return None
        del self._on_trial[track]
        self._strangers.add(track)
        return before if track == self._track else None

    def _continues(self, sighting: Sighting, t: float) -> bool:
        return sighting.track == self._track and t - self._t <= _ONE_MOTION_S

    def _follow(
        self, sighting: Sighting, t: float, aspect: float, last: Glimpse, leaving: Way | None
    ) -> Glimpse | None:
        gait, box = self._gaits[sighting.track], sighting.box
        continues = self._continues(sighting, t)
        if sighting.track in self._on_trial:
            theirs = gait.is_steady
        else:
            overlaps = box.shared_area(last.box) >= 0.4 * min(box.area, last.box.area)
            theirs = overlaps and sighting.track not in self._strangers
        if not theirs:
            return None
        whole = box.area * aspect >= _WHOLE_BODY_AREA * last.stature**2
        followed = Glimpse(_drawn_to(last.box, box), last.posture, last.stature)
        tall = box.height >= _RISEN_HEIGHT * last.stature
        risen = tall and whole and not leaving
        if sighting.upright >= _PROBABLY_UPRIGHT:
            if risen or (continues and last.posture in ("standing", "rising")):
                self._upright_t = t
                busy = tall and gait.upright_s >= _BUSY_AFTER_S
                return replace(followed, posture="standing", up_and_moving=busy)
        elif sighting.label in RISING:
            if continues and last.posture == "standing":
                self._upright_t = t
                return followed
            # Sliding off a bed looks the same, so this alone takes nobody out of the room.
            if risen:
                return replace(followed, posture="rising")
        return self._sinking(sighting, t, followed, leaving, whole=whole)

    def _sinking(
        self, sighting: Sighting, t: float, followed: Glimpse, leaving: Way | None, *, whole: bool
    ) -> Glimpse | None:
        off_feet_s = t - self._upright_t
        # A door that swings behind them, or a cat that follows, does not bring them back.
        just_now = sighting.track == self._track and off_feet_s <= _VOTE_LAG_S
        if sighting.label in _GOING_DOWN and (just_now or (whole and not leaving)):
            return replace(followed, posture=_GOING_DOWN[sighting.label])
        if leaving == "edge" and just_now and off_feet_s >= _DOWN_AT_THE_EDGE_AFTER_S:
            low = sighting.box.height < _RISEN_HEIGHT * followed.stature
            down = low and sighting.box.iou(followed.box) > 0.3
            return replace(followed, posture="seated") if down else None
        if leaving or not whole:
            return None
        if followed.posture == "standing" and off_feet_s >= _OFF_THEIR_FEET_AFTER_S:
            return replace(followed, posture="seated")
        return followed


def _drawn_to(body: Box, motion: Box) -> Box:
    """A body that comes to rest shows in ever smaller parts, which say little of where it is."""
    pull = 0.6 * min(motion.area / body.area, 1.0) ** 2 if body.area else 1.0
    edges = zip(body.edges, motion.edges, strict=True)
    return Box(*(old + pull * (new - old) for old, new in edges))
