"""What the camera sees with nobody there: its noise, and things that move by themselves."""

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.room_calibration.outlines import Cells, patches
from penumbra.vision.motion.salience import fixed_floor_bits
from penumbra.vision.motion.salience_map import GRID, RATE_HZ

#: Highest first. The model was trained at the first.
SENSITIVITIES = (0.5, 0.45, 0.4, 0.35, 0.3, 0.25)

_LEAST_SECONDS = 5
_MOST_SECONDS = 600
MOTION_BITS = 0.05  # about the faintest motion that the tracker follows
_UNTRACKED_BITS = 0.03  # noise this far above the fixed floor shows faintly, but makes no track
_MOST_RESTLESS_SHARE = 0.5  # of the picture; more is no television, but noise or shaking
_RESTLESS_SHARE = 0.3  # of the seconds: more than someone who passes through
_RESTLESS_SECONDS = 4
_LEAST_CELLS = 4
_RIM = np.ones((3, 3), np.uint8)
_FAR_RIM = np.ones((9, 9), np.uint8)
_NOISE_PERCENTILE = 99
_TILES = 4  # along each side of the picture
_STEADY_SHARE = 0.7


class EmptyRoom:
    """Measures what moves in a room with nobody in it.

    Keeps each cell's peak for each second, since a curtain stirs in gusts.
    """

    def __init__(self) -> None:
        self.blind: str | None = None  #: why the camera last could not see
        self._peaks: list[NDArray[np.float32]] = []
        self._maps = 0

    @property
    def measured(self) -> bool:
        return len(self._peaks) >= _LEAST_SECONDS

    def lose_sight(self, reason: str) -> None:
        """Blindness is declared only after some seconds, so those before it are no good either."""
        self.blind, self._peaks, self._maps = reason, [], 0

    def push(self, excess_bits: NDArray[np.float32] | None) -> None:
        if excess_bits is None or self._maps >= _MOST_SECONDS * RATE_HZ:
            return
        if self._maps % RATE_HZ == 0:
            self._peaks.append(np.zeros((GRID, GRID), np.float32))
        np.maximum(self._peaks[-1], excess_bits, out=self._peaks[-1])
        self._maps += 1

    def restless_patches(self) -> list[Cells]:
        """Largest first."""
        if not self.measured:
            return []
        seconds = (np.stack(self._peaks) > MOTION_BITS).sum(axis=0)
        restless = seconds >= max(_RESTLESS_SHARE * len(self._peaks), _RESTLESS_SECONDS)
        if restless.mean() > _MOST_RESTLESS_SHARE:
            return []
        found = [_grown(each, _RIM) for each in patches(restless) if each.sum() >= _LEAST_CELLS]
        return sorted(found, key=lambda patch: -int(patch.sum()))

    def noise_bits(self, apart_from: Cells) -> float | None:
        """What all but a hundredth of the cells stay under, in a typical second."""
        if not self.measured:
            return None
        quiet = ~_grown(apart_from, _FAR_RIM)
        if not quiet.any():
            quiet = ~quiet
        by_second = np.percentile(np.stack(self._peaks)[:, quiet], _NOISE_PERCENTILE, axis=1)
        return float(np.median(by_second))

    def is_steady(self, noise_bits: float) -> bool:
        """Whether about this much stirs everywhere and always, as a sensor's noise does.

        Daylight and shadows come and go, and in patches.
        """
        side = GRID // _TILES
        tiles = np.stack(self._peaks).reshape(-1, _TILES, side, _TILES, side)
        by_tile = np.percentile(tiles, _NOISE_PERCENTILE, axis=(2, 4))
        in_calm_seconds = np.percentile(by_tile, 20, axis=0)
        return bool(np.percentile(in_calm_seconds, 25) >= _STEADY_SHARE * noise_bits)


def quiet_sensitivity(noise_bits: float) -> float | None:
    """The highest `motion_sensitivity` that hides this much noise, if any does."""
    needed_bits = noise_bits - _UNTRACKED_BITS
    return next((each for each in SENSITIVITIES if fixed_floor_bits(each) >= needed_bits), None)


def _grown(cells: Cells, rim: NDArray[np.uint8]) -> Cells:
    return cv2.dilate(cells.view(np.uint8), rim).astype(np.bool_)
