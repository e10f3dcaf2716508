"""Asks the second check whether someone lies or sits in what would stay uncovered."""

import math
from itertools import product

import cv2
import numpy as np

from penumbra.capture.frame import Pixels
from penumbra.deidentify.voxels import Mask, grey, stretched
from penumbra.vision.checks.checker import Checker

_TILE_SIDE = 0.55  # of the picture's shorter side
_LONGEST_STEP = 0.82  # of a tile
_LIKELY = 0.65


def shows_a_sleeper(checker: Checker, picture: Pixels, covered: Mask) -> bool:
    """In any tile of the picture, once `covered` is painted out."""
    luma = grey(picture)
    holes = stretched(covered, luma.shape)
    rest = np.asarray(cv2.inpaint(luma, holes.view(np.uint8), 3, cv2.INPAINT_TELEA), np.uint8)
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


def _starts(length: int, side: int) -> list[int]:
    steps = math.ceil((length - side) / (_LONGEST_STEP * side))
    return [(length - side) * step // steps for step in range(steps + 1)]
