"""Follows the person from where they walk to where they come to rest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from penumbra.care.movers import Upright
from penumbra.care.posture import Posture
from penumbra.common.geometry import Box
from penumbra.recognition.observation import Fall, Observation
from penumbra.vision.bodies.scene import Body

Stance = Literal["standing", "rising", "seated", "lying"]

_GOING_DOWN: dict[str | None, Stance] = {"sit_down": "seated", "lie_down": "lying"}
_ONE_MOTION_S = 0.45
_VOTE_LAG_S = 2.5  # what the model says of a track is about a moment up to this long ago
_BUSY_AFTER_S = 3.0
_SURELY_A_PERSON = 0.85
_WITHIN_REACH = 0.05
_SMALLEST_VISITOR, _SMALLEST_AT_REST = 0.6, 0.5  # of the resident's height


@dataclass(frozen=True)
class PersonEstimate:
    box: Box
    posture: Stance
    stature: float  #: their height in the picture when they last walked
    up_and_moving: bool = False
    #: This alone shows that a person is here, whatever was known before.
    certain: bool = False
    at_rest: bool = False  #: their body is seen there, so they have not left


class Follower:
    def __init__(self) -> None:
        self.walker: Upright | None = None  #: whoever was last up and moving
        self._track: int | None = None
        self._t = self._upright_t = 0.0
        self._disowned: set[int] = set()
        self._present: set[int] = set()

    def disown(self) -> None:
        """A carer says that nobody is there, so the bodies in view are no people."""
        self._disowned = set(self._present)

    def see(
        self,
        observation: Observation,
        upright: Sequence[Upright],
        falls: Sequence[Fall],
        bodies: Sequence[tuple[Body, Posture | None]],
        last: PersonEstimate | None,
    ) -> PersonEstimate | None:
        """What became of the person, if there is news of them."""
        t, self._present = observation.t, {body.number for body, _ in bodies}
        for fall in falls:
            self._track, self._t, self._upright_t = fall.track, t, 0.0
            return PersonEstimate(fall.landing, "lying", fall.before.height, certain=True)
        # Stay with one person while they walk: two who cross would else be taken for one.
        for each in sorted(upright, key=lambda each: each.track != self._track):
            near = last is not None and each.box.overlap(last.box) > 0.4
            # Beside someone at rest, a figure of half their size is more likely on television.
            if (
                last
                and last.at_rest
                and not near
                and each.stature < _SMALLEST_VISITOR * last.stature
            ):
                continue
            if each.walking or (near and each.upright_s >= _BUSY_AFTER_S):
                self._track, self._t, self._upright_t, self.walker = each.track, t, t, each
                return PersonEstimate(each.box, "standing", each.stature, True, certain=True)
        if last and (moved := self._walk_on(observation, last)):
            return moved
        return self._at_rest(bodies, last, observation.aspect)

    def _walk_on(self, observation: Observation, last: PersonEstimate) -> PersonEstimate | None:
        """The end of a walk, at which too little shows for it to count as one."""
        t = observation.t
        own = next((each for each in observation.detections if each.track == self._track), None)
        if own is None or t - self._t > _ONE_MOTION_S or not own.box.shared_area(last.box):
            return None
        if t - self._upright_t > _VOTE_LAG_S and own.label not in _GOING_DOWN:
            return None
        self._t = t
        posture = _GOING_DOWN.get(own.label, last.posture)
        return PersonEstimate(_drawn_to(last.box, own.box), posture, last.stature)

    def _at_rest(
        self,
        bodies: Sequence[tuple[Body, Posture | None]],
        last: PersonEstimate | None,
        aspect: float,
    ) -> PersonEstimate | None:
        found = []
        for body, posture in bodies:
            if posture is None or body.number in self._disowned:
                continue
            if posture.looked and posture.t < self._upright_t:
                continue  # they have walked on since that look
            near = last is not None and body.box.shared_area(last.box.grown(_WITHIN_REACH)) > 0
            came_since = body.arrived and body.since > self._upright_t
            new = (last is None or came_since) and _is_surely_a_person(body, posture, last, aspect)
            if new or (near and posture.person >= 0.5):
                found.append((body.box.iou(last.box) if last else posture.person, body, posture))
        if not found:
            return None
        _, body, posture = max(found, key=lambda each: each[0])
        stance: Stance = "lying" if body.box.width * aspect > body.box.height else "seated"
        if posture.name == "upright":
            stance = "standing"
        stature = last.stature if last else body.box.length(aspect)
        estimate = PersonEstimate(body.box, stance, stature, at_rest=True)
        return None if last and replace(last, certain=False) == estimate else estimate


def _is_surely_a_person(
    body: Body, posture: Posture, last: PersonEstimate | None, aspect: float
) -> bool:
    """With no walk that leads to it, one look is not enough, nor is something of a cat's size."""
    large = last is None or body.box.length(aspect) >= _SMALLEST_AT_REST * last.stature
    return large and posture.looked and body.looks >= 2 and posture.person >= _SURELY_A_PERSON


def _drawn_to(body: Box, motion: Box) -> Box:
    """A body that comes to rest shows in ever smaller parts, which say little of where it is."""
    if motion.touches_edge():
        return motion
    pull = 0.6 * min(motion.area / body.area, 1.0) ** 2 if body.area else 1.0
    edges = zip(body.edges, motion.edges, strict=True)
    return Box(*(old + pull * (new - old) for old, new in edges))
