"""Tells motion from the grain of a dim, compressed picture.

An encoder leaves most blocks of a still room as they were and renews the grain in the rest, so
the typical change of a pixel is nothing while patches of it look like motion. Grain is known by
being fine: it cancels when smoothed, and a moving body does not.
"""

import math

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from penumbra.vision.motion.salience_map import GRID

_CELLS = (16, 16)
_FINE_BELOW = 0.6  # the share of a cell's change that smoothing leaves
_VISIBLE = 3.0  # grey levels, after the gain
_SUDDEN_SHARE, _LASTING_SHARE = 0.45, 0.13  # of the cells: in one frame, or on average
_CHECK_EVERY_S, _CHECK_STILL_EVERY_S = 0.95, 3.45
_SUSPECT_SHARE = 0.03
_SUSPECT_NOISE = 1.5
_HOLD_S = 60.0  # grain may show at key frames only
_LEAST_CELLS = 24
_RISE, _FALL = 0.3, 0.02
_MARGIN = 2.1  # times the level
_NEAR = np.ones((7, 7), np.uint8)  # cells of a salience grid
_LEAST_NEW_SHARE = 0.6  # of such a square


class Grain:
    """Measures and filters the grain of a dark picture.

    While the picture is clean, it looks at no more than a frame a second.
    """

    def __init__(self) -> None:
        self.level = 0.0  #: of the smoothed change where grain is, in grey levels; 0 if clean
        self._share = 0.0
        self._checked_t = self._seen_t = -math.inf
        self._moved: MatLike = np.zeros((GRID, GRID), np.uint8)

    def is_due(self, t: float, noise: float, *, still: bool) -> bool:
        """`noise` is the typical change of a pixel, after the gain. A `still` room has no grain."""
        suspect = noise > _SUSPECT_NOISE or self._share > _SUSPECT_SHARE
        every_s = _CHECK_STILL_EVERY_S if still else _CHECK_EVERY_S
        return bool(self.level) or suspect or t - self._checked_t > every_s

    def still_pixels(self, t: float, change: MatLike, gain: float) -> NDArray[np.bool_] | None:
        """Where the change, in floats, is only grain. None for a clean picture."""
        self._checked_t = t
        smooth = cv2.GaussianBlur(change, (5, 5), 1.2)
        energy = cv2.multiply(smooth, smooth)
        whole, coarse = (
            np.sqrt(cv2.resize(each, _CELLS, interpolation=cv2.INTER_AREA))
            for each in (cv2.multiply(change, change), energy)
        )
        fine = coarse < _FINE_BELOW * whole
        share = float(np.mean(fine & (gain * whole > _VISIBLE)))
        self._share += 0.3 * (share - self._share)
        if share > _SUDDEN_SHARE or self._share > _LASTING_SHARE:
            self._seen_t = t
        if t - self._seen_t > _HOLD_S:
            self.level = 0.0
            return None
        typical = float(np.median(coarse))
        if np.count_nonzero(fine) >= _LEAST_CELLS:
            level = float(np.percentile(coarse[fine], 80))
            rate = (_RISE if level > self.level else _FALL) if self.level else 1.0
            self.level += rate * (level - self.level)

        # A key frame is grainier than the frames between.
        limit = (_MARGIN * max(self.level, 1.15 * typical)) ** 2
        moving = _above(cv2.blur(energy, (7, 7)), limit)
        lasting = self._lasting(cv2.resize(moving, (GRID, GRID), interpolation=cv2.INTER_NEAREST))
        return np.asarray(cv2.bitwise_and(moving, cv2.resize(lasting, moving.shape)) == 0)

    def _lasting(self, moving: MatLike) -> MatLike:
        """Near motion that is large, or was there a frame ago. A stray block is neither."""
        large = _above(cv2.blur(moving, _NEAR.shape), 255 * _LEAST_NEW_SHARE)
        again = cv2.erode(cv2.bitwise_and(moving, self._moved), np.ones((2, 2), np.uint8))
        self._moved = moving
        return cv2.dilate(cv2.bitwise_or(large, again), _NEAR, iterations=2)


def _above(values: MatLike, limit: float) -> MatLike:
    return (values > limit).view(np.uint8) * np.uint8(255)
