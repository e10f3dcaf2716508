"""Asks the second check whether someone lies or sits in what would stay uncovered."""

import math
from itertools import product

import cv2
import numpy as np

from penumbra.capture.frame import Pixels
from penumbra.deidentify.voxels import Mask, grey, resized, stretched
from penumbra.vision.checks.checker import Checker

_TILE_SIDE = 0.55  # of the picture's shorter side
_LONGEST_STEP = 0.82  # of a tile
_LIKELY = 0.65


def shows_a_sleeper(checker: Checker, picture: Pixels, covered: Mask) -> bool:
    """In any tile of the picture, once `covered` is painted out."""
    luma = grey(picture)
    holes = stretched(covered, luma.shape)
    rest = np.where(holes, _shade_around(luma, covered), luma)
    side = round(_TILE_SIDE * min(luma.shape))
    tops, lefts = (_starts(length, side) for length in luma.shape)
    for top, left in product(tops[::-1], lefts):
        tile = np.s_[top : top + side, left : left + side]
        if not holes[tile].all():
            check = checker.read([rest[tile]], None, 1)
            # Not `upright`, which it says of many an empty corridor.
            if check.floor + check.bed + check.seated > _LIKELY:
                return True
    return False


def _shade_around(luma: Pixels, covered: Mask) -> Pixels:
    """A smooth filling. Inpainting draws streaks, which pass for somebody who lies there."""
    shown, small = np.float32(1) - covered, resized(luma, (covered.shape[1], covered.shape[0]))
    total, weight = (
        cv2.GaussianBlur(each, (0, 0), min(covered.shape) / 4) for each in (small * shown, shown)
    )
    return resized((total / np.maximum(weight, 1e-6)).astype(np.uint8), (luma.shape[1], len(luma)))


def _starts(length: int, side: int) -> list[int]:
    steps = math.ceil((length - side) / (_LONGEST_STEP * side))
    return [(length - side) * step // steps for step in range(steps + 1)]
