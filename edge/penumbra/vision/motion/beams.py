"""Takes out patches of light that travel, such as headlights: too narrow for `lighting`."""

import math

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from penumbra.vision import _kernel

_LOG = np.log(np.arange(256, dtype=np.float32) + 8)
_STRONG_STEP = 0.18  # as a natural logarithm of the ratio of brightness
_LEAST_CELLS = 20  # of the coarse picture
_SAME_TEXTURE_ABOVE = 0.45
_CHECK_EVERY_S = 0.15
_HOLD_S = 1.5  # a bare wall or a person in the beam leaves no texture to know it by
_SHARP_SHARE = 0.14  # of a change; the edge of a beam is softer than this, and a body's is not
_SHARP_FLOOR = 0.025


class Beams:
    """Takes beams of light out of the motion.

    Light leaves the room's texture where it was. A body hides it.
    """

    def __init__(self) -> None:
        self._checked_t = self._seen_t = -math.inf

    def is_due(self, t: float, previous_coarse: MatLike, current_coarse: MatLike) -> bool:
        if t - self._seen_t < _HOLD_S:
            return True
        if t - self._checked_t < _CHECK_EVERY_S:
            return False
        strong = _kernel.strong_steps(previous_coarse, current_coarse, _LOG, 1.5 * _STRONG_STEP)
        return strong >= _LEAST_CELLS

    def lit_pixels(self, t: float, previous: MatLike, current: MatLike) -> NDArray[np.bool_] | None:
        """Where nothing but the light changed, or None if there is no beam."""
        self._checked_t = t
        halves = (cv2.resize(each, None, fx=0.5, fy=0.5) for each in (previous, current))
        before, after = (cv2.LUT(each, _LOG) for each in halves)
        wide = np.abs(cv2.blur(after - before, (3, 3)))
        strong = wide > _STRONG_STEP
        old, new = (np.clip(_detail(each)[strong], -0.1, 0.1) for each in (before, after))
        if old.size > 100 and old @ new > _SAME_TEXTURE_ABOVE * np.sqrt((old @ old) * (new @ new)):
            self._seen_t = t
        if t - self._seen_t >= _HOLD_S:
            return None
        sharp = cv2.blur(np.abs(_detail(after - before)), (3, 3))
        body = sharp > _SHARP_SHARE * cv2.blur(wide, (3, 3)) + _SHARP_FLOOR
        return np.asarray(cv2.resize(body.view(np.uint8), current.shape[::-1]) == 0)


def _detail(picture: MatLike) -> MatLike:
    return cv2.subtract(picture, cv2.blur(picture, (3, 3)))
