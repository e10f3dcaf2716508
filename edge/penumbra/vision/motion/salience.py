"""The live profile: salience on a fixed scale above a tracked noise floor."""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from penumbra.capture.frame import Frame
from penumbra.capture.frame_limits import STOPPED_AFTER_S
from penumbra.vision import _kernel
from penumbra.vision.motion import flicker, lighting, panning
from penumbra.vision.motion.beams import Beams
from penumbra.vision.motion.entropy import FASTEST
from penumbra.vision.motion.grain import Grain
from penumbra.vision.motion.periodic_motion import MachineFilter
from penumbra.vision.motion.salience_map import GRID, RATE_HZ, SIZE, SalienceMap
from penumbra.vision.motion.stillness import Stillness

_PERIOD_S = 1 / RATE_HZ
_HALVED_FROM = 1.75 * SIZE

_BRIGHT_LEVEL = 190  # dim pictures are amplified until their bright parts reach this
_MOST_GAIN = 4.0

_NOISE_MARGIN = 4.0  # in mean absolute differences: about 3.2 standard deviations
_GRAIN_MARGIN = 1.5  # in levels of grain, where something is known to move
_REPAIR_MARGIN = 3.0  # grey levels left over from taking out flicker or a pan
_USUAL_CONTRAST = 40.0  # the standard deviation of a lit room
_MOST_GRAINY_GAIN = 8.0
_FAINTEST_GRAIN = 0.6  # an encoder rounds away what is fainter
_LEAST_CONTRAST = 4.5  # in levels of grain. Below it most falls are lost
_CLEAR_AGAIN = 1.2  # times the limit, so that dusk is told once
_MOST_BUSY_SHARE = 0.4

_LARGEST_LIGHT_STEP = 0.3
_LONGEST_SWITCH_S = 1.9
_BLACKOUT_LEVEL = 28
_MOST_CHANGED_SHARE = 0.35  # more than a person in two places: the room itself looks different
_LARGEST_SHAKE = 0.22  # about a pixel
_FOLLOWED_SHAKE = 0.12
_LEAST_SHIFT = 0.3  # pixels
_SHAKE_MARGIN = 8.0

_BLANK = np.zeros((GRID, GRID), np.uint8)
_BLANK.flags.writeable = False
_FLOOR_BITS = 0.016


def fixed_floor_bits(sensitivity: float) -> float:
    """Entropy must exceed the tracked floor by this much to show."""
    return float(_FLOOR_BITS * 16 ** (0.5 - sensitivity))


@dataclass(slots=True, repr=False)
class _Sample:
    """A frame at SIZE x SIZE, and its light."""

    t: float
    pixels: MatLike
    coarse: MatLike
    bright: float  #: the level of the picture's bright parts
    contrast: float

    @classmethod
    def of(cls, t: float, luma: MatLike) -> _Sample:
        frame, means, bright, contrast = _kernel.sample(*_halved(luma), FASTEST)
        pixels = np.ndarray((SIZE, SIZE), np.uint8, frame)
        coarse = np.ndarray((lighting.COARSE, lighting.COARSE), np.uint8, means)
        return cls(t, pixels, coarse, bright, contrast)


@dataclass(slots=True, repr=False)
class _Change:
    """Between two frames, with the light taken out."""

    before: _Sample
    after: _Sample
    expected: lighting.Expected
    noise: float
    shake: float

    @classmethod
    def of(cls, before: _Sample, after: _Sample) -> _Change:
        expected = lighting.expected(before.pixels, before.coarse, after.coarse)
        noise, shake = _kernel.background(after.pixels, *expected[:2], after.coarse, FASTEST)
        return cls(before, after, expected, noise, shake)


class LiveSalience:
    """Turns frames of any rate, size and shape into about ten maps a second.

    The paper stretches each map to full range, which on a live camera turns noise into a
    picture of the room. Here the scale is fixed: the square root of the entropy above a floor.
    """

    def __init__(self, sensitivity: float = 0.5) -> None:
        self.sensitivity = sensitivity  #: from 0 to 1; each quarter halves the fixed floor
        self.skips_stillness = True  #: calibration measures noise, and needs every frame
        #: For calibration: the last map's entropy above the tracked floor.
        self.excess_bits: NDArray[np.float32] | None = None
        self._due_t = -np.inf
        self._previous: _Sample | None = None
        self._before_lamp: _Sample | None = None
        self._floor = bytearray(np.zeros((GRID, GRID), np.float32).data)
        self._scratch = bytearray(_kernel.SCRATCH_BYTES)
        self._grain = Grain()
        self._beams = Beams()
        self._machines = MachineFilter()
        self._steadier = panning.PanCompensator()
        self._stillness = Stillness()
        self._flickers = self._pans = self._too_grainy = False

    @property
    def is_still(self) -> bool:
        """For some seconds, nothing has shown that might not be noise."""
        return self._stillness.has_set_in

    def push(self, frame: Frame, *, turning: bool = False) -> SalienceMap | None:
        """The map for this frame, or None if it comes too soon after the last.

        `turning` says that the camera is known to turn, which two frames of a bare room hide.
        """
        if frame.t < self._due_t - 0.3 * _PERIOD_S:
            return None
        self._due_t = max(self._due_t + _PERIOD_S, frame.t + _PERIOD_S / 2)
        if self._previous is None:
            self._due_t = frame.t + _PERIOD_S

        previous, current = self._previous, _Sample.of(frame.t, frame.luma)
        self._previous = current
        if previous is None or current.t - previous.t > STOPPED_AFTER_S:
            self._before_lamp, self._stillness = None, Stillness()
            return SalienceMap.from_fine(frame.t, _BLANK, frame.aspect)
        may_skip = self.skips_stillness and not turning
        if may_skip and self._stillness.skips(current.coarse, current.bright):
            self._machines.removed_from(_BLANK)
            return SalienceMap(frame.t, _BLANK, frame.aspect, fine=_BLANK, unchanged=True)

        if self._before_lamp and current.t - self._before_lamp.t > _LONGEST_SWITCH_S:
            self._before_lamp = None
        bits, light_step = self._entropy(self._aligned(previous, current, turning))
        disturbed = True
        if light_step > _LARGEST_LIGHT_STEP:
            self._before_lamp = self._before_lamp or previous
            fine = _BLANK
        elif self._before_lamp:
            fine = self._across_lamp(self._before_lamp, current)
        else:
            fine = _BLANK if bits is None else self._above_floor(bits)
            fine, disturbed = self._steadier.steadied(frame.t, fine), bits is None or self._pans
        hindrance = self._hindrance(current, light_step, disturbed)
        clean = not (disturbed or hindrance or self._grain.level)
        self._stillness.note(current.coarse, fine, clean=clean)
        return SalienceMap.from_fine(frame.t, fine, frame.aspect, disturbed, hindrance)

    def _hindrance(self, current: _Sample, light_step: float, disturbed: bool) -> str | None:
        if disturbed and (self._flickers or light_step > _LARGEST_LIGHT_STEP):
            return "flicker"
        if self._pans:
            return "panning"
        limit = _LEAST_CONTRAST * max(self._grain.level, _FAINTEST_GRAIN)
        self._too_grainy = current.contrast < limit * (_CLEAR_AGAIN if self._too_grainy else 1)
        if self._too_grainy:
            return "flicker" if self._flickers else "grainy"
        if self._machines.busy_share > _MOST_BUSY_SHARE:
            return "flicker" if self._flickers else "busy"
        return None

    def _across_lamp(self, before: _Sample, current: _Sample) -> NDArray[np.uint8]:
        """Someone who fell while the light changed shows here twice: upright, and on the floor."""
        if current.bright < _BLACKOUT_LEVEL < before.bright:
            return _BLANK  # a camera on its way to night mode; wait for its picture
        self._before_lamp = None
        bits, _ = self._entropy(_Change.of(before, current))
        fine = _BLANK if bits is None else self._above_floor(bits)
        return fine if np.mean(fine > 40) < _MOST_CHANGED_SHARE else _BLANK

    def _aligned(self, previous: _Sample, current: _Sample, turning: bool) -> _Change:
        """With bands of flicker and a turn of the camera taken out."""
        axis = None
        if _kernel.light_changed(previous.coarse, current.coarse):
            axis = flicker.has_bands(lighting.step_between(previous.coarse, current.coarse))
        self._flickers, self._pans = axis is not None, turning
        if axis is not None:
            previous = _Sample.of(
                previous.t, flicker.with_bands_of(current.pixels, previous.pixels, axis)
            )
        change = _Change.of(previous, current)
        if change.shake < _FOLLOWED_SHAKE and not turning:
            return change
        shift = panning.shift_between(previous.pixels, current.pixels)
        if shift is None:
            return replace(change, shake=np.inf) if turning else change
        if np.abs(shift).max() < _LEAST_SHIFT:
            return change
        self._pans |= change.shake > _LARGEST_SHAKE
        self._steadier.add(current.t, shift)
        moved = panning.shifted(previous.pixels, current.pixels, shift)
        return _Change.of(_Sample.of(previous.t, moved), current)

    def _entropy(self, change: _Change) -> tuple[bytearray | None, float]:
        """In bits on the grid, or None if the whole picture moved; and the change of light."""
        before, current = change.before, change.after
        lowest, highest, light_step = change.expected
        if change.shake > _LARGEST_SHAKE or light_step > _LARGEST_LIGHT_STEP:
            return None, light_step
        gain = min(max(_BRIGHT_LEVEL / max(current.bright, 1.0), 1.0), _MOST_GAIN)
        after, least, still = current.pixels, _NOISE_MARGIN * change.noise, None
        if self._grain.is_due(current.t, gain * change.noise, still=self.is_still):
            nearest = cv2.min(cv2.max(after, lowest), highest)
            difference = cv2.subtract(after, nearest, dtype=cv2.CV_32F)
            still = self._grain.still_pixels(current.t, difference, gain)
        if still is not None:
            after, lowest, highest = (_smoothed(each) for each in (after, lowest, highest))
            least = _GRAIN_MARGIN * self._grain.level
            # At night, black is often grey: the bright parts say too little of the contrast.
            gain = max(gain, min(_USUAL_CONTRAST / (current.contrast + 1), _MOST_GRAINY_GAIN))
        if self._beams.is_due(current.t, before.coarse, current.coarse):
            earlier = before.pixels if still is None else _smoothed(before.pixels)
            lit = self._beams.lit_pixels(current.t, earlier, after)
            if lit is not None:
                still = lit if still is None else still | lit
        if still is not None:
            mask = still.view(np.uint8) * np.uint8(255)
            lowest, highest = cv2.subtract(lowest, mask), cv2.add(highest, mask)

        least += _REPAIR_MARGIN * (self._flickers or self._pans)
        per_edge = _SHAKE_MARGIN * change.shake
        bits = _kernel.motion(after, lowest, highest, least, per_edge, gain, self._scratch, FASTEST)
        return bits, light_step

    def _above_floor(self, bits: bytearray) -> NDArray[np.uint8]:
        fixed_floor = fixed_floor_bits(self.sensitivity)
        maps = self._stillness.skipped + 1
        excess, fine = _kernel.above_floor(bits, self._floor, fixed_floor, maps, FASTEST)
        self.excess_bits = np.ndarray((GRID, GRID), np.float32, excess)
        return self._machines.removed_from(np.ndarray((GRID, GRID), np.uint8, fine))


def _smoothed(pixels: MatLike) -> MatLike:
    return cv2.GaussianBlur(pixels, (3, 3), 0)


def _halved(luma: MatLike) -> tuple[MatLike, tuple[int, ...], bool]:
    """The picture, a shape that the kernel takes, and whether it must halve the picture to that."""
    # Exact halving averages all pixels at a fraction of the cost of a general area filter.
    while max(luma.shape) >= _HALVED_FROM:
        down, across = (2 if length >= _HALVED_FROM else 1 for length in luma.shape)
        rows, columns = luma.shape[0] // down, luma.shape[1] // across
        whole = luma[: down * rows, : across * columns]
        if down == across and max(rows, columns) < _HALVED_FROM:
            return np.ascontiguousarray(whole), (rows, columns), True
        luma = cv2.resize(whole, (columns, rows))
    return np.ascontiguousarray(luma), luma.shape, False
