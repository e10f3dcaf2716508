"""Follows a camera that turns or sways, so that a fall shows meanwhile."""

import math

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from penumbra.vision.motion.salience_map import GRID, SIZE

_WINDOW = cv2.createHanningWindow((SIZE, SIZE), cv2.CV_32F)
_LEAST_RESPONSE = 0.15
_SETTLED_AFTER_S = 1.8  # a fall during the pan has been judged by then
_FURTHEST = 0.3 * SIZE


def shift_between(previous: MatLike, current: MatLike) -> NDArray[np.float64] | None:
    """Pixels across and down, or None if the frames are not one view shifted."""
    before, after = (each.astype(np.float32) - cv2.mean(each)[0] for each in (previous, current))
    shift, response = cv2.phaseCorrelate(before, after, _WINDOW)
    return np.array(shift) if response > _LEAST_RESPONSE else None


def shifted(previous: MatLike, current: MatLike, shift: NDArray[np.float64]) -> MatLike:
    """What has just come into view is taken from the current frame, and so counts as still."""
    warp = np.column_stack([np.eye(2), shift])
    return cv2.warpAffine(
        previous, warp, (SIZE, SIZE), current.copy(), borderMode=cv2.BORDER_TRANSPARENT
    )


class PanCompensator:
    """Shifts maps back to where the view was before a pan, or anyone would seem to drop."""

    def __init__(self) -> None:
        self._offset = np.zeros(2)
        self._moved_t = -math.inf

    def add(self, t: float, shift: NDArray[np.float64]) -> None:
        self._offset = (self._offset + shift).clip(-_FURTHEST, _FURTHEST)
        self._moved_t = t

    def steadied(self, t: float, fine: NDArray[np.uint8]) -> NDArray[np.uint8]:
        if t - self._moved_t > _SETTLED_AFTER_S:
            self._offset[:] = 0
            return fine
        warp = np.column_stack([np.eye(2), -self._offset * GRID / SIZE])
        return np.asarray(cv2.warpAffine(fine, warp, (GRID, GRID)), np.uint8)
