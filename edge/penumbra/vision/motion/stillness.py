"""Skips the entropy of frames in which a still room has plainly not changed."""

import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from penumbra.vision import _kernel
from penumbra.vision.motion.salience_map import RATE_HZ

_STILL_AFTER_MAPS = 2 * RATE_HZ
MOST_SKIPPED = 4  #: in a row, so that noise and light are still followed
_GREY_LEVELS = np.arange(256, dtype=np.float32)
_FAINT = 70  # salience that an encoder's noise reaches here and there
#: Grey levels in the mean of a coarse cell. Rounding alone gives 1, and an encoder 2.
_LEAST_STEP, _LEAST_DIM_STEP = 2.5, 1.5
_DIM_BELOW = 100


class Stillness:
    def __init__(self) -> None:
        self.skipped = 0  #: frames since the last one that was analysed
        self._still_maps = 0
        self._coarse: MatLike | None = None

    @property
    def has_set_in(self) -> bool:
        return self._coarse is not None

    def skips(self, coarse: MatLike, bright: float) -> bool:
        """Compares with the last frame analysed, so that slow motion adds up."""
        if self._coarse is None or self.skipped >= MOST_SKIPPED:
            return False
        least = _LEAST_DIM_STEP if bright < _DIM_BELOW else _LEAST_STEP
        if _kernel.strong_steps(self._coarse, coarse, _GREY_LEVELS, least):
            return False
        self.skipped += 1
        return True

    def note(self, coarse: MatLike, fine: NDArray[np.uint8], *, clean: bool) -> None:
        """Take in a frame that was analysed. `clean` is False for a picture with any trouble."""
        still = clean and fine.max() <= _FAINT
        self._still_maps = self._still_maps + 1 if still else 0
        self._coarse = coarse if self._still_maps >= _STILL_AFTER_MAPS else None
        self.skipped = 0
