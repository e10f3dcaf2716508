"""Cuts the grey square that a second check is shown: larger than a look's, and with more room."""

from collections.abc import Sequence

import cv2
import numpy as np

from penumbra.capture.frame import Pixels
from penumbra.common.geometry import Box
from penumbra.vision.bodies.crops import _stretched, is_clear
from penumbra.vision.checks.check import checked_square

SIDE = 224
_GRAIN_SIGMA, _MOST_GAIN = 1.3, 4
_WHOLE = Box(0, 0, 1, 1)  # squeezed into a square, as the model's own pictures were


def crop_for_check(
    pictures: Sequence[Pixels], box: Box | None, aspect: float
) -> tuple[Pixels, bool]:
    """The crop of their mean, stretched like a look's, and whether a person would show in it."""
    mean = np.mean(pictures, axis=0, dtype=np.float32)
    part = checked_square(box, aspect) if box else _WHOLE
    picture = np.asarray(mean.round(), np.uint8)
    clear = is_clear(picture, part)
    if not clear:  # grain misleads the model more than blur does
        smooth = cv2.GaussianBlur(np.asarray(mean), (0, 0), _GRAIN_SIGMA)
        gain = 255 / max(float(smooth.max()), 255 / _MOST_GAIN)  # or rounding would leave bands
        picture = np.asarray(cv2.convertScaleAbs(smooth, alpha=gain), np.uint8)
    return _stretched(_cut(picture, part)), clear


def _cut(picture: Pixels, part: Box) -> Pixels:
    """Whatever lies outside the picture is a plain grey."""
    left, top, right, bottom = np.multiply(part.edges, picture.shape[::-1] * 2).round().astype(int)
    margin = max(0, -left, -top, right - picture.shape[1], bottom - picture.shape[0])
    padded = np.pad(picture, margin, constant_values=np.median(picture[::8, ::8]))
    inside = padded[top + margin : bottom + margin, left + margin : right + margin]
    way = cv2.INTER_AREA if min(inside.shape) > SIDE else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(inside, (SIDE, SIDE), interpolation=way), np.uint8)
