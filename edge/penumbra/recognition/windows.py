"""From salience maps at any rate to windows at a steady rate. Training and the node share it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penumbra.recognition.descriptor import LAG_STEPS, Window, describe
from penumbra.recognition.tracks import Tracker
from penumbra.vision.motion.salience_map import GRID, RATE_HZ, SalienceMap

STEPS_PER_BATCH = 2
BATCH_EVERY_S = STEPS_PER_BATCH / RATE_HZ

_LONGEST_HOLD_STEPS = 5  # a slow camera's map stands for this many steps at most
_LONGEST_BLIND_HOLD_STEPS = 19
_LONGEST_GAP_STEPS = 40
_BLANK = np.zeros((GRID, GRID), np.uint8)


@dataclass(frozen=True)
class WindowBatch:
    moment: float  #: the stream time that its windows are about
    windows: tuple[Window, ...]


class WindowStream:
    def __init__(self) -> None:
        self.tracker = Tracker()
        self._steps = 0
        self._t: float | None = None  # of the latest step
        self._grid = _BLANK
        self._aspect = 1.0
        self._held_steps = 0

    def push(self, salience: SalienceMap) -> list[WindowBatch]:
        self._aspect = salience.aspect
        if self._t is None:
            self._t = salience.t - 1 / RATE_HZ
        due = max(round((salience.t - self._t) * RATE_HZ), 1)
        self._t += max(due - _LONGEST_GAP_STEPS, 0) / RATE_HZ
        due = min(due, _LONGEST_GAP_STEPS)
        # A lamp must not look like a sudden stop, so what moved is taken to go on for a moment.
        unknown = salience.disturbed and not salience.finest.any()
        self._held_steps = self._held_steps + due if unknown else 0
        if not 0 < self._held_steps <= _LONGEST_BLIND_HOLD_STEPS:
            self._grid = salience.finest
        held = min(due, _LONGEST_HOLD_STEPS)
        return list(self._advance([_BLANK] * (due - held) + [self._grid] * held))

    def finish(self) -> list[WindowBatch]:
        """Judge the last moments as if all had then kept still."""
        t = self._t
        batches = [] if t is None else list(self._advance([_BLANK] * LAG_STEPS))
        self._t = t
        return batches

    def _advance(self, grids: list[NDArray[np.uint8]]) -> Iterator[WindowBatch]:
        for grid in grids:
            self.tracker.step(grid, self._aspect)
            self._steps += 1
            self._t = t = (self._t or 0.0) + 1 / RATE_HZ
            if self._steps % STEPS_PER_BATCH == 0:
                tracks = self.tracker.tracks
                strongest = max((track.strength for track in tracks), default=0.0)
                windows = (describe(track, self._aspect, strongest) for track in tracks)
                yield WindowBatch(t - LAG_STEPS / RATE_HZ, tuple(filter(None, windows)))
