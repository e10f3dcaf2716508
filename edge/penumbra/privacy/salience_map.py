"""The anonymous picture of motion that everything after `privacy` works from."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

SIZE = 256  #: entropy is taken on frames of SIZE x SIZE, whatever their shape
GRID = 64  #: the blur leaves no detail that GRID x GRID cannot hold
RATE_HZ = 10


@dataclass(frozen=True, eq=False)
class SalienceMap:
    t: float
    grid: NDArray[np.uint8] = field(repr=False)  #: GRID x GRID, on a fixed scale; 0 is still
    aspect: float  #: the source's width over its height
    #: The whole picture changed (a lamp, a pan, a smear), so motion is unknown and `grid` is blank.
    disturbed: bool = False

    @property
    def image(self) -> NDArray[np.uint8]:
        """The map at SIZE x SIZE."""
        return np.asarray(
            cv2.resize(self.grid, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC), np.uint8
        )
