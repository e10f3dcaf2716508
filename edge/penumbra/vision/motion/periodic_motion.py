"""Finds what moves without end in one place, such as a fan, and how much of the view is busy."""

from collections import deque
from functools import reduce

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.vision.motion.salience_map import GRID, RATE_HZ

_MOVING_ABOVE = 34  # as for recognition's blobs
_ROUNDS = 3  # of a second each
_LEAST_SAME_PLACE = 0.75
_MOST_UNEVENNESS = 0.2
_LEAST_CELLS = 6
_BUSY_RATE = 0.12  # for each round
_BUSY_ABOVE = 0.75  # reached in 11 s
_AROUND = np.ones((3, 3), np.uint8)


class MachineFilter:
    """Takes fans and other machines out of the motion.

    No person keeps up the same amount of motion, over the very same cells, for seconds.
    """

    def __init__(self) -> None:
        self.busy_share = 0.0  #: of the view, in which something has moved each second for long
        self._maps: deque[NDArray[np.uint8]] = deque(maxlen=_ROUNDS * RATE_HZ)
        self._reached: deque[NDArray[np.bool_]] = deque(maxlen=_ROUNDS)
        self._count = 0
        self._busy = np.zeros((GRID, GRID), np.float32)
        self._cells = np.zeros((GRID, GRID), np.bool_)
        self._kept: NDArray[np.bool_] | None = None

    def removed_from(self, fine: NDArray[np.uint8]) -> NDArray[np.uint8]:
        self._maps.append(fine)
        self._count += 1
        if self._count % RATE_HZ == 0:
            self._review()
        return fine if self._kept is None else fine * self._kept

    def _review(self) -> None:
        latest = reduce(np.maximum, list(self._maps)[-RATE_HZ:]) > _MOVING_ABOVE
        self._reached.append(latest)
        self._busy += _BUSY_RATE * (latest - self._busy)
        self.busy_share = int(np.count_nonzero(self._busy > _BUSY_ABOVE)) / GRID**2
        if len(self._reached) < _ROUNDS:
            return
        self._cells &= latest
        always = reduce(np.logical_and, self._reached)
        if np.count_nonzero(always) >= _LEAST_CELLS:
            self._add_steady(np.array(self._maps), reduce(np.logical_or, self._reached), always)
        self._kept = None
        if np.count_nonzero(self._cells):
            self._kept = np.asarray(cv2.dilate(self._cells.view(np.uint8), _AROUND) == 0)

    def _add_steady(
        self, maps: NDArray[np.uint8], ever: NDArray[np.bool_], always: NDArray[np.bool_]
    ) -> None:
        count, parts, sizes, _ = cv2.connectedComponentsWithStats(always.view(np.uint8))
        for part in np.flatnonzero(sizes[1:count, cv2.CC_STAT_AREA] >= _LEAST_CELLS) + 1:
            own = parts == part
            reach = ever & (cv2.dilate(own.view(np.uint8), _AROUND, iterations=3) > 0)
            amounts = maps[:, own].mean(axis=1)
            in_place = own.sum() > _LEAST_SAME_PLACE * reach.sum()
            if in_place and amounts.std() < _MOST_UNEVENNESS * amounts.mean():
                self._cells |= own
