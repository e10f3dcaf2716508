"""Takes out the bands that a flickering lamp draws on a camera with a rolling shutter."""

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

_DARK_OFFSET = np.float32(8)
_LEAST_DEPTH = 0.012  # as a natural logarithm of the ratio of brightness
_MOST_UNEXPLAINED = 0.4
_LEAST_OF_A_LINE = 0.65
_SATURATED = 245
_SAMPLE_STEP = 8


def has_bands(step: NDArray[np.float32]) -> int | None:
    """The axis along which bands run in a coarse change of light, if they explain most of it."""
    for axis in (1, 0):
        if step.mean(axis=axis).std() < _LEAST_DEPTH:
            continue
        profile = _median(step, axis)
        depth = float(profile.std())
        both_ways = min(profile.max(), -profile.min()) > depth / 2  # unlike a lamp that switches
        if depth < _LEAST_DEPTH or not both_ways:
            continue
        # A band crosses the whole picture evenly, which a person does not.
        explained = np.abs(step - profile) < _MOST_UNEXPLAINED * np.abs(profile)
        if explained.mean(axis, keepdims=True)[np.abs(profile) > depth].mean() > _LEAST_OF_A_LINE:
            return axis
    return None


def with_bands_of(current: MatLike, previous: MatLike, axis: int) -> MatLike:
    """The previous frame, each of its lines as bright as in the current one."""
    lines = np.s_[:, ::_SAMPLE_STEP] if axis else np.s_[::_SAMPLE_STEP]
    kernel = (_SAMPLE_STEP, 1) if axis else (1, _SAMPLE_STEP)
    before, after = (cv2.blur(each, kernel)[lines] + _DARK_OFFSET for each in (previous, current))
    relit = (previous + _DARK_OFFSET) * _median(after / before, axis) - _DARK_OFFSET
    saturated = (np.maximum(previous, current) > _SATURATED).view(np.uint8)
    return cv2.copyTo(current, saturated, cv2.convertScaleAbs(np.maximum(relit, 0)))


def _median(values: NDArray[np.float32], axis: int) -> NDArray[np.float32]:
    """Several times quicker than NumPy's on so few values."""
    return np.sort(values, axis).take([values.shape[axis] // 2], axis)
