"""A raw picture. Only the packages that import-linter names may look inside one."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Frame:
    """One grey picture with its time.

    Upright, whatever the source's rotation. Its repr shows no pixels, so no log can.
    """

    t: float  #: seconds of stream time; never runs backwards
    luma: Pixels = field(repr=False)  #: rows x columns
    colour: Callable[[], Pixels] | None = field(default=None, repr=False)  #: BGR, made on demand
    pixel_aspect: float = 1.0  #: a pixel's width over its height

    def at(self, t: float) -> "Frame":
        return Frame(t, self.luma, self.colour, self.pixel_aspect)

    @property
    def aspect(self) -> float:
        """The picture's width over its height, as displayed."""
        rows, columns = self.luma.shape
        return float(self.pixel_aspect * columns / rows)
