"""The size, place and lean of one body's salience at one moment."""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from penumbra.recognition import _kernel
from penumbra.vision.motion.salience_map import GRID


class Shape(NamedTuple):
    """In picture fractions."""

    mass: float
    left: float
    top: float
    right: float
    bottom: float
    x: float
    y: float
    spread_x: float
    spread_y: float
    lean: float  #: the correlation of x and y
    strength: float  #: the highest salience, from 0 to 1

    def packed(self) -> bytes:
        """As `pn_shape` in `firmware/recognition/recognition.h`."""
        return struct.pack("11d", *self)


NO_SHAPE = Shape(*[0.0] * len(Shape._fields))


def cut_out(grid: NDArray[np.uint8], cells: NDArray[np.bool_]) -> tuple[NDArray[np.uint8], Shape]:
    """The salience on and next to the cells, and its shape."""
    own, shape = _kernel.cut_out(grid, cells)
    return np.ndarray((GRID, GRID), np.uint8, own), Shape._make(shape)
