"""Takes lamps and exposure steps out of a frame difference."""

from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from penumbra.vision import _kernel

COARSE = 32  #: the light is judged on COARSE x COARSE cells

_FIELD_CELLS = 11  # a change of light is wider than this; a moving limb is not
_STEP_UNIT = 1 / 128  # as a natural logarithm of the ratio of brightness, like all steps here
_TOLERANCE = 0.35  # surfaces differ in how they take a change of light
_BLACK_LEVEL = 24.0
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Expected(NamedTuple):
    """The range in which each pixel would lie if only the light had changed."""

    lowest: MatLike
    highest: MatLike
    light_step: float = 0.0  #: the largest change of light


def step_between(previous_coarse: MatLike, current_coarse: MatLike) -> NDArray[np.float32]:
    ratio = (current_coarse + np.float32(8)) / (previous_coarse + np.float32(8))
    return np.asarray(np.log(ratio), np.float32)


def expected(previous: MatLike, previous_coarse: MatLike, current_coarse: MatLike) -> Expected:
    if not _kernel.light_changed(previous_coarse, current_coarse):
        return Expected(previous, previous)

    step = step_between(previous_coarse, current_coarse)
    # A median keeps the edge of a half-lit room where it is, and drops a person.
    quantised = np.clip(np.rint(step / _STEP_UNIT) + 128, 0, 255).astype(np.uint8)
    field = (cv2.medianBlur(quantised, _FIELD_CELLS).astype(np.float32) - 128) * _STEP_UNIT
    slack = cv2.dilate(np.abs(field), _NEIGHBOURS) * _TOLERANCE
    lowest = _relit(previous, cv2.erode(field, _NEIGHBOURS) - slack, -slack)
    highest = _relit(previous, cv2.dilate(field, _NEIGHBOURS) + slack, slack)
    return Expected(lowest, highest, float(np.abs(field).max()))


def _relit(frame: MatLike, step: MatLike, slack: MatLike) -> MatLike:
    size = frame.shape[::-1]
    gain = cv2.resize(np.exp(step), size)
    offset = cv2.resize(slack * _BLACK_LEVEL, size)
    return cv2.add(cv2.multiply(frame, gain, dtype=cv2.CV_32F), offset, dtype=cv2.CV_8U)
