"""Turns recognised actions into events, and keeps the latest one's label."""

from collections.abc import Sequence

from penumbra.contract.events import Event
from penumbra.recognition.observation import FALL, Action, Observation

IDLE = "idle"
_IDLE_AFTER_S = 2.0
_FALL_S = 1.2  # how long a fall is taken to last


class Activity:
    def __init__(self) -> None:
        self.label = IDLE
        self._motion_t = 0.0

    def advance(self, t: float) -> None:
        if t - self._motion_t >= _IDLE_AFTER_S:
            self.label = IDLE

    def observe(self, t: float, observation: Observation, raised: Sequence[Event]) -> list[Event]:
        """A fall is an action only if it raised an alarm, so that the two always agree."""
        for detection in observation.detections:
            self._motion_t = t
            if detection.label and detection.label != FALL:
                self.label = detection.label
        actions = list(observation.actions)
        for event in raised:
            if event.span and event.track is not None:
                start, confidence = event.span[0], event.details["confidence"]
                actions.append(
                    Action(event.track, FALL, confidence, start, min(start + _FALL_S, t))
                )
        for action in actions:
            self.label, self._motion_t = action.label, t
        return [_event(action, t) for action in actions]


def _event(action: Action, t: float) -> Event:
    details = {
        "label": action.label,
        "confidence": round(action.confidence, 3),
        "start": round(action.start, 3),
        "end": round(action.end, 3),
    }
    return Event("action", t, details, span=(action.start, action.end))
