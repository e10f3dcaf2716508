"""Takes lamps and exposure steps out of a frame difference."""

from dataclasses import dataclass

import cv2
import numpy as np
from cv2.typing import MatLike

_CELLS = 32
_FIELD_CELLS = 11  # a change of light is wider than this; a moving limb is not
_NOTICEABLE = 0.015  # as a natural logarithm of the ratio of brightness, like all steps here
_WIDESPREAD_SHARE = 0.12
_STEP_UNIT = 1 / 128
_TOLERANCE = 0.35  # surfaces differ in how they take a change of light
_BLACK_LEVEL = 24.0
_NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Difference:
    """By how much each pixel rose and fell, beyond what the light explains."""

    rise: MatLike
    drop: MatLike
    light_step: float = 0.0  #: the largest change of light


def coarse_brightness(frame: MatLike) -> MatLike:
    return cv2.resize(frame, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)


def difference(
    previous: MatLike, current: MatLike, previous_coarse: MatLike, current_coarse: MatLike
) -> Difference:
    step = np.log((current_coarse + np.float32(8)) / (previous_coarse + np.float32(8)))
    if max(np.mean(step > _NOTICEABLE), np.mean(step < -_NOTICEABLE)) < _WIDESPREAD_SHARE:
        return Difference(cv2.subtract(current, previous), cv2.subtract(previous, current))

    # A median keeps the edge of a half-lit room where it is, and drops a person.
    quantised = np.clip(np.rint(step / _STEP_UNIT) + 128, 0, 255).astype(np.uint8)
    field = (cv2.medianBlur(quantised, _FIELD_CELLS).astype(np.float32) - 128) * _STEP_UNIT
    slack = cv2.dilate(np.abs(field), _NEIGHBOURS) * _TOLERANCE
    lowest = _relit(previous, cv2.erode(field, _NEIGHBOURS) - slack, -slack)
    highest = _relit(previous, cv2.dilate(field, _NEIGHBOURS) + slack, slack)
    return Difference(
        cv2.subtract(current, highest), cv2.subtract(lowest, current), float(np.abs(field).max())
    )


def _relit(frame: MatLike, step: MatLike, slack: MatLike) -> MatLike:
    size = frame.shape[::-1]
    gain = cv2.resize(np.exp(step), size)
    offset = cv2.resize(slack * _BLACK_LEVEL, size)
    return cv2.add(cv2.multiply(frame, gain, dtype=cv2.CV_32F), offset, dtype=cv2.CV_8U)
