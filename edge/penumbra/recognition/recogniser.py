"""Salience maps in, observations out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from penumbra.recognition.actions import ActionDecider
from penumbra.recognition.falls import FallDecider
from penumbra.recognition.hogs import Floats
from penumbra.recognition.model import Answer, Model
from penumbra.recognition.observation import (
    DEFAULT_ACTION_THRESHOLD,
    DEFAULT_FALL_THRESHOLD,
    FALL,
    Action,
    Detection,
    Fall,
    Observation,
)
from penumbra.recognition.windows import WindowBatch, WindowStream
from penumbra.vision.motion.salience_map import SalienceMap

UPRIGHT_CLASSES = ("walk", "stand")
WEAK_SHARE = 0.15 / DEFAULT_FALL_THRESHOLD  # of the threshold


@dataclass(frozen=True)
class Scores:
    """The highest of all tracks, in one batch of windows."""

    fall: float  #: as it is held against the threshold
    by_class: dict[str, float]  #: as the model gives them, after the lessons


class Lessons(Protocol):
    def adjust_scores(self, batch: WindowBatch, answer: Answer) -> Floats:
        """The scores to use in place of the answer's."""

    def lowered_by(self, track: int) -> str | None:
        """The name of the lesson that has just lowered the track's fall score, if any."""


def score(
    model: Model, batch: WindowBatch, learner: Lessons | None = None
) -> tuple[Floats, Floats]:
    """A row for each window: as the model gives them, and after the lessons."""
    if not batch.windows:
        return (np.zeros((0, len(model.classes)), np.float32),) * 2
    answer = model.classify(np.array([window.descriptor for window in batch.windows]))
    return answer.scores, learner.adjust_scores(batch, answer) if learner else answer.scores


class ScoreDecider:
    """Decides from scores alone, so that evaluation can replay them at other thresholds."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._fall_index = labels.index(FALL) if FALL in labels else None
        self._falls = FallDecider()
        self.actions = ActionDecider(labels)

    @property
    def fall_confidence(self) -> float:
        return max(self._falls.confidences.values(), default=0.0)

    @property
    def highest_fall_score(self) -> float:
        return self._falls.highest

    def falls(self, batch: WindowBatch, scores: Floats, threshold: float) -> list[Fall]:
        if self._fall_index is None or threshold >= 1:
            return []
        falls = (min(max(each, 0.0), 1.0) for each in scores[:, self._fall_index].tolist())
        scored = zip(batch.windows, falls, strict=True)
        return self._falls.step(batch.moment, list(scored), threshold)


class Recogniser:
    def __init__(self, model: Model, learner: Lessons | None = None) -> None:
        self.fall_threshold = DEFAULT_FALL_THRESHOLD
        self.action_threshold = DEFAULT_ACTION_THRESHOLD
        self.hear_scores: Callable[[Scores], None] | None = None
        self._model = model
        self._learner = learner
        self._is_upright = np.isin(model.classes, UPRIGHT_CLASSES).astype(np.float32)
        self._windows = WindowStream()
        self._decider, self._weak_decider = ScoreDecider(model.labels), ScoreDecider(model.labels)
        self._upright: dict[int, float] = {}
        self._had_windows = False
        self._t = 0.0

    @property
    def fall_score(self) -> float:
        return self._weak_decider.highest_fall_score

    @property
    def is_idle(self) -> bool:
        """No action or fall is open, so a blank map can lead to none."""
        return not self._had_windows

    def push(self, salience: SalienceMap) -> Observation:
        self._t = salience.t
        actions, falls, weak = self._decide(self._windows.push(salience))
        detections = tuple(
            Detection(
                track.number,
                track.box,
                track.origin,
                self._decider.actions.label_of(track.number, self.action_threshold),
                self._upright.get(track.number, 0.0),
            )
            for track in self._windows.tracker.tracks
            if track.still_steps == 0 and not salience.disturbed
        )
        return Observation(self._t, detections, actions, falls, weak_falls=weak, goes_on=True)

    def finish(self) -> Observation:
        """Judge the last window and end the open actions. More maps may follow."""
        actions, falls, weak = self._decide([*self._windows.finish(), WindowBatch(self._t, ())])
        return Observation(self._t, (), actions, falls, weak_falls=weak)

    def _decide(
        self, batches: list[WindowBatch]
    ) -> tuple[tuple[Action, ...], tuple[Fall, ...], tuple[Fall, ...]]:
        """The actions, the falls and the weak falls."""
        actions: list[Action] = []
        falls: list[Fall] = []
        weak: list[Fall] = []
        low = self.fall_threshold * WEAK_SHARE if self.fall_threshold < 1 else 1.0
        for batch in batches:
            # The first batch without windows ends all that was open, so a second changes nothing.
            if not (batch.windows or self._had_windows or self.hear_scores):
                continue
            self._had_windows = bool(batch.windows)
            untaught, scores = score(self._model, batch, self._learner)
            by_track = {
                window.track: row for window, row in zip(batch.windows, scores, strict=True)
            }
            self._upright = dict(zip(by_track, (scores @ self._is_upright).tolist(), strict=True))
            actions += self._decider.actions.step(batch.moment, by_track, self.action_threshold)
            falls += self._decider.falls(batch, scores, self.fall_threshold)
            for fall in self._weak_decider.falls(batch, untaught, low):
                lesson = self._learner.lowered_by(fall.track) if self._learner else None
                weak.append(replace(fall, lesson=lesson))
            if self.hear_scores:
                self.hear_scores(self._scores(scores))
        return tuple(actions), tuple(falls), tuple(weak)

    def _scores(self, scores: Floats) -> Scores:
        highest = zip(self._model.classes, scores.max(axis=0, initial=0).tolist(), strict=True)
        return Scores(self._decider.fall_confidence, dict(highest))
