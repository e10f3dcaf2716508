"""Turns a track's fall scores into reports of falls."""

from collections import deque
from dataclasses import dataclass, field

from penumbra.recognition.descriptor import Window
from penumbra.recognition.observation import Fall
from penumbra.recognition.windows import BATCH_EVERY_S

_MEAN_OF_BATCHES = 3
_ONSET_S = 0.5  # the score peaks about this long after the fall began


@dataclass
class _Course:
    scores: deque[float] = field(
        default_factory=lambda: deque([0.0] * _MEAN_OF_BATCHES, _MEAN_OF_BATCHES)
    )
    pending: Fall | None = None


class FallDecider:
    """Turns each track's scores into falls.

    Reports one window after the score crosses the threshold, or every fall's confidence would be
    about the threshold. Waiting longer for the peak makes alarms late.
    """

    def __init__(self) -> None:
        self._courses: dict[int, _Course] = {}

    @property
    def confidences(self) -> dict[int, float]:
        """By track: what the last step held against the threshold."""
        return {track: sum(each.scores) / _MEAN_OF_BATCHES for track, each in self._courses.items()}

    @property
    def highest(self) -> float:
        """Of the scores that the next step will still count."""
        return max((max(each.scores) for each in self._courses.values()), default=0.0)

    def step(
        self, moment: float, scored: list[tuple[Window, float]], threshold: float
    ) -> list[Fall]:
        present = {window.track for window, _ in scored}
        gone = [self._courses.pop(track) for track in sorted(self._courses.keys() - present)]
        ripe = [course.pending for course in gone]
        for window, score in scored:
            course = self._courses.setdefault(window.track, _Course())
            ripe.append(_advance(course, moment, window, score, threshold))
        return [fall for fall in ripe if fall]


def _advance(
    course: _Course, moment: float, window: Window, score: float, threshold: float
) -> Fall | None:
    course.scores.append(score)
    confidence = sum(course.scores) / _MEAN_OF_BATCHES
    pending = course.pending
    start = max(moment - BATCH_EVERY_S - _ONSET_S, 0.0)
    if pending is None:
        if confidence >= threshold and confidence > 0:
            course.pending = Fall(window.track, confidence, start, window.before, window.after)
        return None
    course.pending = None
    best = max(confidence, pending.confidence)
    return Fall(window.track, best, start, pending.before, window.after)
