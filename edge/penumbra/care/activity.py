"""Turns recognised actions into events, and keeps the latest one's label.

The motion model says that someone went down or rose. It often says so in pieces, and mistakes
sitting for lying. So the pieces are joined, and the belief confirms the posture at the low end.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal, NamedTuple

from penumbra.care.pace import pace_of
from penumbra.care.people import People
from penumbra.common.geometry import Box
from penumbra.contract.events import Event
from penumbra.recognition.observation import FALL, Action, Detection, Observation

IDLE = "idle"
_IDLE_AFTER_S = 2.0
_FALL_S = 1.2  # how long a fall is taken to last
_DOWN, _UP = ("sit_down", "lie_down"), ("stand_up", "get_up")
_WAIT_S = 4.0  # for another piece, and for a look at the new posture
_LONGEST_S = 20.0  # from the start of a change until it is published, however it goes on

_Posture = Literal["upright", "seated", "lying"]


class _Sight(NamedTuple):
    t: float
    detections: tuple[Detection, ...]
    postures: list[tuple[Box, _Posture]]


@dataclass(eq=False)
class _Change:
    """One going down or rising, so far."""

    action: Action
    place: Box
    heard_t: float  #: when a piece of it was last under way, or reported

    @property
    def due_t(self) -> float:
        return min(self.heard_t + _WAIT_S, self.action.start + _LONGEST_S)

    def goes_on_with(self, label: str | None, box: Box) -> bool:
        pair = _UP if self.action.label in _UP else _DOWN
        return label in pair and self.place.shared_area(box) > 0


class Activity:
    def __init__(self) -> None:
        self.label = IDLE
        self._motion_t = 0.0
        self._sights: deque[_Sight] = deque()
        self._changes: list[_Change] = []

    def advance(self, t: float) -> None:
        if t - self._motion_t >= _IDLE_AFTER_S:
            self.label = IDLE

    def observe(
        self, t: float, observation: Observation, raised: Sequence[Event], people: People
    ) -> list[Event]:
        """A fall is an action only if it raised an alarm, so that the two always agree."""
        self._sights.append(_Sight(t, observation.detections, _postures(people)))
        while t - self._sights[0].t > _LONGEST_S + _WAIT_S:
            self._sights.popleft()
        for detection in observation.detections:
            self._motion_t = t
            if detection.label and detection.label != FALL:
                self.label = detection.label
            for change in self._changes:
                if change.goes_on_with(detection.label, detection.box):
                    change.heard_t = t
        actions = list(observation.actions)
        for event in raised:
            if event.span and event.track is not None:
                start, confidence = event.span[0], event.details["confidence"]
                actions.append(
                    Action(event.track, FALL, confidence, start, min(start + _FALL_S, t))
                )
        can_look = observation.scene is not None and observation.scene.can_look
        events = []
        for action in actions:
            self.label, self._motion_t = action.label, t
            if can_look and action.label in _UP + _DOWN and (place := self._place_of(action)):
                events += self._hold(t, action, place)
            else:
                events.append(_event(action, t, self._pace(action, observation.aspect)))
        due = [each for each in self._changes if t >= each.due_t or not observation.goes_on]
        return events + self._publish(t, due)

    def finish(self, t: float) -> list[Event]:
        """Publish all that waits."""
        return self._publish(t, list(self._changes))

    def _place_of(self, action: Action) -> Box | None:
        during = (each for each in self._sights if action.start <= each.t <= action.end)
        boxes = [d.box for each in during for d in each.detections if d.track == action.track]
        return reduce(Box.union, boxes) if boxes else None

    def _pace(self, action: Action, aspect: float) -> float | None:
        """Only of a walk, and only of a person's."""
        path = [
            (sight.t, each.box)
            for sight in self._sights
            if action.start <= sight.t <= action.end
            for each in sight.detections
            if each.track == action.track
            and any(how == "upright" and box.shared_area(each.box) for box, how in sight.postures)
        ]
        return pace_of(path, aspect) if action.label == "walk" else None

    def _hold(self, t: float, piece: Action, place: Box) -> list[Event]:
        """It joins the change that it goes on with, and ends one in the other direction."""
        for change in self._changes:
            if change.goes_on_with(piece.label, place):
                so_far = change.action
                start, end = min(so_far.start, piece.start), max(so_far.end, piece.end)
                confidence = max(so_far.confidence, piece.confidence)
                change.action = replace(piece, confidence=confidence, start=start, end=end)
                change.place, change.heard_t = change.place.union(place), t
                return []
        ended = [each for each in self._changes if each.place.shared_area(place)]
        self._changes.append(_Change(piece, place, t))
        return self._publish(t, ended)

    def _publish(self, t: float, changes: list[_Change]) -> list[Event]:
        self._changes = [each for each in self._changes if each not in changes]
        labelled = ((each.action, self._confirmed(t, each)) for each in changes)
        return [_event(replace(action, label=label), t) for action, label in labelled if label]

    def _confirmed(self, t: float, change: _Change) -> str | None:
        """Its label, or None if they were seen to be upright at its low end."""
        action = change.action
        if action.label in _UP:
            before = self._posture(change.place, action.start - _WAIT_S, action.start)
            return None if before == "upright" else "get_up" if before == "lying" else "stand_up"
        after = self._posture(change.place, action.end, t)
        if after == "lying":
            return "lie_down"
        # Whoever has just sat down often still looks upright, so that speaks only against lying.
        stayed_up = after == "upright" and t >= change.heard_t + _WAIT_S
        return None if stayed_up and action.label == "lie_down" else action.label

    def _posture(self, place: Box, since: float, until: float) -> _Posture | None:
        """The latest that was seen there."""
        for sight in reversed(self._sights):
            there = [each for each in sight.postures if place.shared_area(each[0])]
            if there and since <= sight.t <= until:
                return max(there, key=lambda each: place.iou(each[0]))[1]
        return None


def _postures(people: People) -> list[tuple[Box, _Posture]]:
    found = []
    for person in people:
        belief, walks = person.belief, people.walks(person)
        if person.box and (walks or belief.seen >= 0.5):
            chances: dict[_Posture, float] = {
                "upright": belief.upright + walks,
                "seated": belief.seated,
                "lying": belief.floor + belief.in_bed,
            }
            found.append((person.box, max(chances, key=chances.__getitem__)))
    return found


def _event(action: Action, t: float, pace: float | None = None) -> Event:
    details = {
        "label": action.label,
        "confidence": round(action.confidence, 3),
        "start": round(action.start, 3),
        "end": round(action.end, 3),
    }
    if pace:
        details["pace"] = round(pace, 3)
    return Event("action", t, details, span=(action.start, action.end))
