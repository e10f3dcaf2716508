"""The live profile: salience on a fixed scale above a tracked noise floor."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from penumbra.capture.frame import Frame
from penumbra.privacy import _kernel, lighting
from penumbra.privacy.entropy import FASTEST
from penumbra.privacy.salience_map import GRID, RATE_HZ, SIZE, SalienceMap

_PERIOD_S = 1 / RATE_HZ
_LONGEST_GAP_S = 1.5  # frames further apart show a change, not a motion

_BRIGHT_LEVEL = 190  # dim pictures are amplified until their bright parts reach this
_MOST_GAIN = 4.0

_NOISE_MARGIN = 4.0  # in mean absolute differences: about 3.2 standard deviations
_GRAINY = 3.0  # above this noise, frames are smoothed before they are compared
_SMOOTHING_CUT = 2.5  # how much that lowers the noise

_LARGEST_LIGHT_STEP = 0.3
_LONGEST_SWITCH_S = 1.9
_BLACKOUT_LEVEL = 28
_MOST_CHANGED_SHARE = 0.35  # more than a person in two places: the room itself looks different
_LARGEST_SHAKE = 0.22  # about a pixel
_SHAKE_MARGIN = 8.0

_BLANK = np.zeros((GRID, GRID), np.uint8)
_BLANK.flags.writeable = False
_FLOOR_BITS = 0.016


def fixed_floor_bits(sensitivity: float) -> float:
    """Entropy must exceed the tracked floor by this much to show."""
    return float(_FLOOR_BITS * 16 ** (0.5 - sensitivity))


@dataclass(frozen=True, repr=False)
class _Sample:
    t: float
    pixels: MatLike
    coarse: MatLike
    bright: float  #: the level of the picture's bright parts

    @classmethod
    def of(cls, frame: Frame) -> _Sample:
        pixels = _to_size(frame.luma)
        means, bright = _kernel.brightness(pixels, FASTEST)
        coarse = np.ndarray((lighting.COARSE, lighting.COARSE), np.uint8, means)
        return cls(frame.t, pixels, coarse, bright)


class LiveSalience:
    """Turns frames of any rate, size and shape into about ten maps a second.

    The paper stretches each map to full range, which on a live camera turns noise into a
    picture of the room. Here the scale is fixed: the square root of the entropy above a floor.
    """

    def __init__(self, sensitivity: float = 0.5) -> None:
        self.sensitivity = sensitivity  #: from 0 to 1; each quarter halves the fixed floor
        #: For calibration: the last map's entropy above the tracked floor.
        self.excess_bits: NDArray[np.float32] | None = None
        self._due_t = -np.inf
        self._previous: _Sample | None = None
        self._before_lamp: _Sample | None = None
        self._floor = bytearray(np.zeros((GRID, GRID), np.float32).data)
        self._scratch = bytearray(_kernel.SCRATCH_BYTES)
        self._noise = 0.0

    def push(self, frame: Frame) -> SalienceMap | None:
        """The map for this frame, or None if it comes too soon after the last."""
        if frame.t < self._due_t - 0.3 * _PERIOD_S:
            return None
        self._due_t = max(self._due_t + _PERIOD_S, frame.t + _PERIOD_S / 2)
        if self._previous is None:
            self._due_t = frame.t + _PERIOD_S

        previous, current = self._previous, _Sample.of(frame)
        self._previous = current
        if previous is None or current.t - previous.t > _LONGEST_GAP_S:
            self._before_lamp = None
            return SalienceMap.from_fine(frame.t, _BLANK, frame.aspect)

        if self._before_lamp and current.t - self._before_lamp.t > _LONGEST_SWITCH_S:
            self._before_lamp = None
        bits, light_step = self._entropy(previous, current)
        if light_step > _LARGEST_LIGHT_STEP:
            self._before_lamp = self._before_lamp or previous
            return SalienceMap.from_fine(frame.t, _BLANK, frame.aspect, disturbed=True)
        if self._before_lamp:
            fine = self._across_lamp(self._before_lamp, current)
            return SalienceMap.from_fine(frame.t, fine, frame.aspect, disturbed=True)
        fine = _BLANK if bits is None else self._above_floor(bits)
        return SalienceMap.from_fine(frame.t, fine, frame.aspect, disturbed=bits is None)

    def _across_lamp(self, before: _Sample, current: _Sample) -> NDArray[np.uint8]:
        """Someone who fell while the light changed shows here twice: upright, and on the floor."""
        if current.bright < _BLACKOUT_LEVEL < before.bright:
            return _BLANK  # a camera on its way to night mode; wait for its picture
        self._before_lamp = None
        bits, _ = self._entropy(before, current)
        fine = _BLANK if bits is None else self._above_floor(bits)
        return fine if np.mean(fine > 40) < _MOST_CHANGED_SHARE else _BLANK

    def _entropy(self, previous: _Sample, current: _Sample) -> tuple[bytearray | None, float]:
        """In bits on the grid, or None if the whole picture moved; and the change of light."""
        gain = min(max(_BRIGHT_LEVEL / max(current.bright, 1.0), 1.0), _MOST_GAIN)
        before, after = previous.pixels, current.pixels
        grainy = self._noise > _GRAINY
        if grainy:
            before, after = cv2.blur(before, (3, 3)), cv2.blur(after, (3, 3))

        lowest, highest, light_step = lighting.expected(before, previous.coarse, current.coarse)
        noise, shake = _kernel.background(after, lowest, highest, current.coarse, FASTEST)
        if shake > _LARGEST_SHAKE:
            return None, light_step
        self._noise += 0.3 * (gain * noise * (_SMOOTHING_CUT if grainy else 1) - self._noise)

        least, per_edge = _NOISE_MARGIN * noise, _SHAKE_MARGIN * shake
        bits = _kernel.motion(after, lowest, highest, least, per_edge, gain, self._scratch, FASTEST)
        return bits, light_step

    def _above_floor(self, bits: bytearray) -> NDArray[np.uint8]:
        fixed_floor = fixed_floor_bits(self.sensitivity)
        excess, fine = _kernel.above_floor(bits, self._floor, fixed_floor, FASTEST)
        self.excess_bits = np.ndarray((GRID, GRID), np.float32, excess)
        return np.ndarray((GRID, GRID), np.uint8, fine)


def _to_size(luma: MatLike) -> MatLike:
    # Exact halving averages all pixels at a fraction of the cost of a general area filter.
    while max(luma.shape) >= 1.75 * SIZE:
        down, across = (2 if length >= 1.75 * SIZE else 1 for length in luma.shape)
        rows, columns = luma.shape[0] // down, luma.shape[1] // across
        whole = luma[: down * rows, : across * columns]
        luma = cv2.resize(whole, (columns, rows))
    frame = _kernel.resize(np.ascontiguousarray(luma), luma.shape, FASTEST)
    return np.ndarray((SIZE, SIZE), np.uint8, frame)
