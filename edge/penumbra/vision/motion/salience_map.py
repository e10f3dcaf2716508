"""The anonymous picture of motion that everything after `vision` works from."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.vision import _kernel
from penumbra.vision.motion.entropy import FASTEST

SIZE = 256  #: entropy is taken on frames of SIZE x SIZE, whatever their shape
GRID = 64  #: the blur leaves no detail that GRID x GRID cannot hold
RATE_HZ = 10


@dataclass(frozen=True, eq=False)
class SalienceMap:
    t: float
    #: GRID x GRID, on a fixed scale; 0 is still. The only part that may be shown or sent.
    grid: NDArray[np.uint8] = field(repr=False)
    aspect: float  #: the source's width over its height
    #: The whole picture changed (a lamp, a pan, a smear), so `grid` is blank.
    disturbed: bool = False
    #: For recognition alone: half the paper's blur, which melts a far person into a dot. After a
    #: lamp, it holds what changed across the switch, and in a pan what moved in the room.
    fine: NDArray[np.uint8] | None = field(default=None, repr=False)
    #: Why a fall might not show just now: `flicker`, `panning`, `grainy` or `busy`.
    hindrance: str | None = None
    #: Blank without its entropy being taken: the room has been still, and has not changed since.
    unchanged: bool = False

    @classmethod
    def from_fine(
        cls,
        t: float,
        fine: NDArray[np.uint8],
        aspect: float,
        disturbed: bool = False,
        hindrance: str | None = None,
    ) -> SalienceMap:
        if disturbed:
            return cls(t, np.zeros_like(fine), aspect, disturbed, fine, hindrance)
        shown = _kernel.soften(np.ascontiguousarray(fine), FASTEST)
        return cls(t, np.ndarray((GRID, GRID), np.uint8, shown), aspect, disturbed, fine, hindrance)

    @property
    def finest(self) -> NDArray[np.uint8]:
        return self.grid if self.fine is None else self.fine

    @property
    def image(self) -> NDArray[np.uint8]:
        """The map at SIZE x SIZE."""
        enlarged = cv2.resize(self.grid, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)
        return np.asarray(enlarged, np.uint8)

    def without(self, cells: NDArray[np.bool_]) -> SalienceMap:
        return replace(self, grid=self.grid * ~cells, fine=self.finest * ~cells)
