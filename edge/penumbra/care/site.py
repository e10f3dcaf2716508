"""Gathers the evidence about one place where somebody may have gone down."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from penumbra.care.gait import RISING
from penumbra.care.movers import Upright
from penumbra.care.posture import Posture
from penumbra.common.geometry import Box
from penumbra.recognition.observation import Fall, Observation
from penumbra.vision.bodies.scene import Body, Look, Question

DOWN = 0.55  #: from here up, a body counts as a person on the floor

_MARGIN = 0.03
_SETTLING_S = 3.5  # until then, what the recogniser says is still about the time before the fall
_LEAST_HEIGHT_SHARE = 0.65  # of the person's height before the fall
_RISING_TAKES_S = 6.0
_VANISHED_AFTER_S = 15.0
_LYING_STILL_S = 1.5
_EMPTY = 0.12  # of its box
_NOBODY = 0.3
_LARGE = 0.3  # of the picture's height


class Site:
    """Holds the evidence about one place where somebody may be down.

    Motion alone never ends what happened here: the place must be seen to be left.
    """

    def __init__(self, t: float, box: Box, fall: Fall | None = None) -> None:
        self.box, self.fall = box, fall
        self.incident: str | None = None
        self.began_t = t
        self.down_s = 0.0  #: on the floor with no incident open
        self.was_down = False
        self.dismissed = False  #: a carer called it a false alarm, and nothing has moved since
        self.dismissed_t = t
        self.body: Body | None = None
        self.postures: deque[Posture] = deque(maxlen=3)
        #: Looks at whoever fell, just before and as they were last seen.
        self.before: Question | None = None
        self.parting: Question | None = None
        self.taught_places: Sequence[Box] = ()  #: near it, if its alarm waits for a look
        self.was_solid = True  #: what fell hid the room behind it, unlike light or shade
        self.walked_out_below = False
        self.last_box = box
        self.anyone_up_t = -math.inf
        self._answers: dict[Question, Look] = {}
        self._ready_t = fall.start + _SETTLING_S if fall else t
        self._down_t = self._rising_t = self._risen_t = -math.inf
        self._seen_upright_t = self._company_t = -math.inf
        self._own = {fall.track} if fall else set()
        self._others: set[int] = set()
        self._visiting: set[int] = set()
        self._visited = self._lost = self._interrupted = False

    @property
    def down(self) -> float:
        return fmean(each.down for each in self.postures) if self.postures else 0.0

    @property
    def is_down(self) -> bool:
        return len(self.postures) >= 2 and min(self.down, self.postures[-1].down + 0.1) >= DOWN

    @property
    def is_off_the_floor(self) -> bool:
        return len(self.postures) >= 2 and all(
            each.person >= 0.5 and each.floor < 0.3 for each in self.postures
        )

    @property
    def has_vanished(self) -> bool:
        """They were on the floor, then moved, and have been seen neither there nor up."""
        moved = self.body is None or self.body.unchanged_since >= self._down_t
        return self.was_down and moved and self.anyone_up_t < self._down_t - _RISING_TAKES_S

    def interrupt(self, t: float) -> None:
        """After a restart or a pause, tracks are new, and an empty silhouette means nothing."""
        self._interrupted, self._ready_t, self.body = True, t, None
        for tracks in (self._own, self._others, self._visiting):
            tracks.clear()

    def see(
        self,
        observation: Observation,
        body: Body | None,
        posture: Posture | None,
        upright: Sequence[Upright],
    ) -> None:
        t, self.body = observation.t, body
        if observation.scene:
            asked = (self.before, self.parting)
            self._answers |= {q: look for q, look in observation.scene.answers if q in asked}
        if posture and posture.t >= self.began_t - 1:
            if not self.postures or posture.t > self.postures[-1].t:
                self.postures.append(posture)
            if posture.looked and posture.person * posture.upright > 0.9:
                self._seen_upright_t = posture.t
            if body and posture.down >= DOWN:
                self.box, self._down_t, self._lost = body.box, t, False
                self.was_down = self.was_down or self.is_down
        if self.was_down and self._is_empty and t - self._down_t > _VANISHED_AFTER_S:
            self._lost = True
        if self.dismissed and body and body.arrived and body.unchanged_since > self.dismissed_t + 2:
            self.dismissed, self.down_s = False, 0.0
        self._note_people(observation, upright)

    def is_left_on_foot(self, t: float, *, sees_bodies: bool, confirmed: bool) -> bool:
        """The one who was down has been seen upright, and is no longer there."""
        if self._lost or t < self._ready_t:
            return False
        if self._visited and t - self._company_t < _RISING_TAKES_S and self._is_empty:
            return t - self._down_t < _VANISHED_AFTER_S  # helped up
        if self._visiting:
            return False
        # Whoever comes in where someone fell out of the picture may be anybody.
        if confirmed and not self.was_down and self.box.touches_edge():
            return False
        if self._stands_there():
            return True
        if t - self._risen_t > _RISING_TAKES_S:
            return False
        if not sees_bodies or self._is_vacated():
            return True
        # Only a suspicion may end on less, since it is raised again if a body is still there.
        return not confirmed and self._rose_alone and t - self._seen_upright_t < _RISING_TAKES_S

    @property
    def _rose_alone(self) -> bool:
        """Then what they lay on, left behind in a heap, counts for little."""
        alone = not self._visited and self._company_t < self.began_t
        return alone and self._risen_t - self._rising_t < _RISING_TAKES_S

    def reason_to_cancel(self, aspect: float) -> Literal["not_on_floor", "nobody_there"] | None:
        """At the end of the countdown. Doubt gives None."""
        if self.fall is None or not self.postures or not self.postures[-1].looked:
            return self._gone_by_silhouette()
        person = fmean(each.person for each in self.postures)
        if person >= 0.5:
            floor = fmean(each.down for each in self.postures) / person
            # The surer the motion was, the surer the looks must be.
            limit, before = 0.55 - 0.3 * self.fall.confidence, self.fall.before
            # As low in the picture as their feet were: more likely a mat than a bed.
            low = self.body and self.body.box.centre[1] > before.bottom - 0.1 * before.height
            sure = floor < (limit / 2 if low else limit)
            whole = self.body and self.body.box.length(aspect) >= 0.4 * before.height
            # With others about, whoever stands there may be a helper.
            helper = self._visited or (
                self._company_t > -math.inf and self.postures[-1].name == "upright"
            )
            return "not_on_floor" if sure and whole and not helper else None
        if person >= _NOBODY or self.was_down or self._interrupted:
            return None
        earlier, parting = (q and self._answers.get(q) for q in (self.before, self.parting))
        lies_there = not self._is_empty and self.body and self.body.box.length(aspect) > _LARGE
        if lies_there:
            return None
        if (
            earlier
            and earlier.clear
            and earlier.person < (_NOBODY if self.was_solid else 2 * _NOBODY)
        ):
            return "nobody_there"
        if earlier and earlier.upright >= 0.5 and self.walked_out_below and self._is_empty:
            return "nobody_there"
        walked_out = parting and parting.person >= 0.5 and parting.upright > self.fall.confidence
        return "nobody_there" if walked_out and self.last_box.touches_edge() else None

    def _gone_by_silhouette(self) -> Literal["nobody_there"] | None:
        """They left by the side of the picture with their head still high."""
        if self.fall is None or self.was_down or self._interrupted or not self._is_empty:
            return None
        before, last = self.fall.before, self.last_box
        head_high = last.top <= before.top + 0.2 * before.height
        return "nobody_there" if head_high and min(last.left, 1 - last.right) < 0.04 else None

    @property
    def _is_empty(self) -> bool:
        body = self.body
        if body is None or body.filled is None or body.filled >= _EMPTY:
            return False
        return body.look is None or body.look.person < 0.5

    def _is_vacated(self) -> bool:
        body = self.body
        if body is None or body.unchanged_since < self._risen_t - _RISING_TAKES_S:
            return False  # whatever rose, this has not stirred
        if self._visited:  # whoever stands in front of them hides them
            return self._is_empty
        latest = self.postures[-1] if self.postures else None
        if latest and latest.looked:
            return latest.t >= self._risen_t - 1 and latest.down < (
                0.5 if self._rose_alone else 0.25
            )
        if self._rose_alone:
            return True
        if body.filled is not None and body.filled < 2 * _EMPTY:
            return True
        return latest is not None and latest.name == "upright" and latest.t >= self._risen_t - 1

    def _stands_there(self) -> bool:
        """They have risen on the spot, too slowly for their motion to show it."""
        return (
            self.was_down
            and not self._visited
            and len(self.postures) >= 2
            and all(each.looked and each.person * each.upright >= 0.75 for each in self.postures)
        )

    def _note_people(self, observation: Observation, upright: Sequence[Upright]) -> None:
        t, place = observation.t, self.box.grown(_MARGIN)
        for detection in observation.detections:
            track, box = detection.track, detection.box
            if track not in self._own and track not in self._others:
                born_here = detection.origin.shared_area(place) > 0.7 * detection.origin.area
                # With no fall seen, what moves within the place as it is found is its person.
                here = t == self.began_t and box.shared_area(place) > 0.7 * box.area
                (self._own if (born_here or here) and not self._visiting else self._others).add(
                    track
                )
            if track in self._own and detection.label in RISING and box.shared_area(place):
                self._rising_t = t
            # Whoever rises stirs first. This is at their full height while the body has not moved.
            lies_still = self.body is not None and t - self.body.unchanged_since > _LYING_STILL_S
            over = box.shared_area(place) > 0 and box.top < place.top - 0.5 * place.height
            self._visited = self._visited or (lies_still and over and t >= self._ready_t)
            if self.fall and track == self.fall.track and t < self._ready_t + 1:
                self.last_box = box
        least_height = _LEAST_HEIGHT_SHARE * self.fall.before.height if self.fall else 0.0
        for each in upright:
            self.anyone_up_t = t
            if each.box.height < least_height:
                continue
            began_here = each.came_from.shared_area(place) > 0.7 * each.came_from.area
            if began_here and not self._visited:
                self._own.add(each.track)  # a track can be older than the stay on the floor
            if each.track in self._own:
                if t >= self._ready_t and not self._visiting:
                    self._risen_t = t
            elif each.box.shared_area(place):
                self._visiting.add(each.track)
                self._visited = True
            else:
                self._visiting.discard(each.track)
        bodies = observation.scene.bodies if observation.scene else ()
        standing = [
            b.box for b in bodies if b.look and b.looks and b.look.person * b.look.upright > 0.7
        ]
        people = [*(each.box for each in upright), *standing]
        if any(not people[0].shared_area(other) for other in people[1:]) or len(upright) >= 2:
            self._company_t = t
