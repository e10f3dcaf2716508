"""The live profile: salience on a fixed scale above a tracked noise floor."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from penumbra.capture.frame import Frame
from penumbra.privacy import lighting
from penumbra.privacy.entropy import UNITS_PER_BIT, weighted_entropy
from penumbra.privacy.salience_map import FINE_SIGMA, GRID, RATE_HZ, SIZE, SalienceMap

_PERIOD_S = 1 / RATE_HZ
_LONGEST_GAP_S = 1.5  # frames further apart show a change, not a motion

_BRIGHT_LEVEL = 190  # dim pictures are amplified until their bright parts reach this
_MOST_GAIN = 4.0
_LIT_LEVEL = 20  # darker cells, such as black bars, have no noise to measure

_CELLS = 16
_NOISE_MARGIN = 4.0  # in mean absolute differences: about 3.2 standard deviations
_GRAINY = 3.0  # above this noise, frames are smoothed before they are compared
_SMOOTHING_CUT = 2.5  # how much that lowers the noise

_LARGEST_LIGHT_STEP = 0.3
_LONGEST_SWITCH_S = 1.9
_BLACKOUT_LEVEL = 28
_MOST_CHANGED_SHARE = 0.35  # more than a person in two places: the room itself looks different
_LARGEST_SHAKE = 0.22  # about a pixel
_SHAKE_MARGIN = 8.0
_NEIGHBOURS = np.ones((3, 3), np.uint8)

_BLANK = np.zeros((GRID, GRID), np.uint8)
_BLANK.flags.writeable = False
_FLOOR_BITS = 0.016
_FULL_SCALE_BITS = 1.2
_FLOOR_RISE, _FLOOR_FALL = 0.002, 0.02  # per map: about 50 s up and 5 s down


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
        coarse = lighting.coarse_brightness(pixels)
        return cls(frame.t, pixels, coarse, float(np.partition(coarse, -50, axis=None)[-50]))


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
        self._floor = np.zeros((GRID, GRID), np.float32)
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

    def _entropy(self, previous: _Sample, current: _Sample) -> tuple[MatLike | None, float]:
        """In bits on the grid, or None if the whole picture moved; and the change of light."""
        gain = min(max(_BRIGHT_LEVEL / max(current.bright, 1.0), 1.0), _MOST_GAIN)
        before, after = previous.pixels, current.pixels
        grainy = self._noise > _GRAINY
        if grainy:
            before, after = cv2.blur(before, (3, 3)), cv2.blur(after, (3, 3))
        edges = cv2.morphologyEx(after, cv2.MORPH_GRADIENT, _NEIGHBOURS)
        lit = current.coarse[::2, ::2] > _LIT_LEVEL

        change = lighting.difference(before, after, previous.coarse, current.coarse)
        noise, shake = _background_change(cv2.max(change.rise, change.drop), edges, lit)
        if shake > _LARGEST_SHAKE:
            return None, change.light_step
        self._noise += 0.3 * (gain * noise * (_SMOOTHING_CUT if grainy else 1) - self._noise)

        # A lone noisy pixel has the highest entropy of all, so noise must go before the kernel.
        floor = cv2.convertScaleAbs(edges, alpha=_SHAKE_MARGIN * shake, beta=_NOISE_MARGIN * noise)

        def amplified(part: MatLike) -> MatLike:
            kept = cv2.bitwise_and(part, cv2.compare(part, floor, cv2.CMP_GT))
            return cv2.convertScaleAbs(kept, alpha=gain)

        # The kernel sees only its arguments' difference, which here is rise minus drop.
        entropy = weighted_entropy(
            np.asarray(amplified(change.drop), np.uint8),
            np.asarray(amplified(change.rise), np.uint8),
        )
        pooled = cv2.resize(entropy, (GRID, GRID), interpolation=cv2.INTER_AREA)
        bits = cv2.GaussianBlur(pooled * np.float32(1 / UNITS_PER_BIT), (0, 0), FINE_SIGMA)
        return bits, change.light_step

    def _above_floor(self, bits: MatLike) -> NDArray[np.uint8]:
        self.excess_bits = excess = np.asarray(bits - self._floor, np.float32)
        above = np.clip((excess - fixed_floor_bits(self.sensitivity)) / _FULL_SCALE_BITS, 0, 1)
        self._floor += excess * np.where(excess > 0, _FLOOR_RISE, _FLOOR_FALL)
        return np.asarray(np.sqrt(above) * 255, np.uint8)


def _to_size(luma: MatLike) -> MatLike:
    # Exact halving averages all pixels at a fraction of the cost of a general area filter.
    while max(luma.shape) >= 1.75 * SIZE:
        down, across = (2 if length >= 1.75 * SIZE else 1 for length in luma.shape)
        rows, columns = luma.shape[0] // down, luma.shape[1] // across
        whole = luma[: down * rows, : across * columns]
        luma = cv2.resize(whole, (columns, rows))
    return cv2.resize(luma, (SIZE, SIZE))


def _cell_means(picture: MatLike) -> MatLike:
    sums = cv2.integral(picture)[:: SIZE // _CELLS, :: SIZE // _CELLS]
    return np.diff(np.diff(sums, axis=0), axis=1) / (SIZE // _CELLS) ** 2


def _background_change(size: MatLike, edges: MatLike, lit: MatLike) -> tuple[float, float]:
    """How much pixels change where nobody moves: on plain surfaces, and as a share of an edge.

    The first is noise. The second is camera shake or a key frame, either of which would draw
    the room. Both are measured anew for each frame, since they come without warning.
    """
    measured = lit if lit.mean() > 0.25 else np.ones_like(lit)
    change, texture = _cell_means(size)[measured], _cell_means(edges)[measured]
    plain, textured = np.array_split(np.argsort(texture), 2)
    noise = float(np.sort(change[plain])[plain.size * 2 // 5])
    shares = (change[textured] - noise) / (texture[textured] + 2)
    return noise, max(float(np.sort(shares)[shares.size * 3 // 10]), 0.0)
