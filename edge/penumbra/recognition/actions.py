"""Turns a track's scores, beat by beat, into one action for each occurrence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from penumbra.recognition.hogs import Floats
from penumbra.recognition.observation import FALL, Action
from penumbra.recognition.windows import BEAT_S

# Another class takes over once its lead has added up to this. One odd beat splits nothing.
_CHANGE_EVIDENCE = 1.5
_SHORTEST_S = 0.75


@dataclass
class _Run:
    index: int
    start: float
    scores: list[Floats]

    def evidence_of_change(self) -> tuple[float, int, int]:
        """The best case that another class has led lately: its size, the class, and its beats."""
        recent = np.array(self.scores[:0:-1] or self.scores)
        leads = np.cumsum(recent - recent[:, self.index, None], axis=0)
        beats, index = np.unravel_index(leads.argmax(), leads.shape)
        return float(leads[beats, index]), int(index), int(beats) + 1


class ActionDecider:
    """Falls are left to `FallDecider`, so that the action and the alert always agree."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = labels
        self._runs: dict[int, _Run] = {}

    def label_of(self, track: int, threshold: float) -> str | None:
        run = self._runs.get(track)
        action = self._action(track, run, threshold) if run else None
        return action.label if action else None

    def step(self, moment: float, scores: dict[int, Floats], threshold: float) -> list[Action]:
        ended = [
            (track, self._runs.pop(track)) for track in sorted(self._runs.keys() - scores.keys())
        ]
        for track, row in scores.items():
            # All states count as one class: no action.
            merged = np.append(row[: len(self._labels)], row[len(self._labels) :].sum())
            run = self._runs.setdefault(track, _Run(int(merged.argmax()), moment - BEAT_S / 2, []))
            run.scores.append(merged)
            evidence, index, beats = run.evidence_of_change()
            if evidence >= _CHANGE_EVIDENCE:
                start = moment - (beats - 0.5) * BEAT_S
                self._runs[track] = _Run(index, start, run.scores[-beats:])
                del run.scores[-beats:]
                ended.append((track, run))
        actions = (self._action(track, run, threshold) for track, run in ended)
        return [action for action in actions if action]

    def _action(self, track: int, run: _Run, threshold: float) -> Action | None:
        seconds = len(run.scores) * BEAT_S
        if (
            run.index == len(self._labels)
            or self._labels[run.index] == FALL
            or seconds < _SHORTEST_S
        ):
            return None
        confidence = float(np.mean([row[run.index] for row in run.scores]))
        if confidence < threshold:
            return None
        return Action(
            track, self._labels[run.index], confidence, max(run.start, 0.0), run.start + seconds
        )
