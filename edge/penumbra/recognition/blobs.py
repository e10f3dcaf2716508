"""Groups recent motion into blobs, about one for each moving body, by `firmware/recognition/`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penumbra.common.geometry import Box
from penumbra.recognition import _kernel
from penumbra.vision.motion.salience_map import GRID


@dataclass(frozen=True, eq=False)
class Blob:
    box: Box
    mass: float  #: in cells of full salience
    cells: NDArray[np.bool_]


def extend_trail(trail: NDArray[np.uint8], grid: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The map, over the fading remains of those before it."""
    return np.ndarray((GRID, GRID), np.uint8, _kernel.extend_trail(trail, grid))


def find_blobs(trail: NDArray[np.uint8], aspect: float) -> list[Blob]:
    """In the order of their heaviest parts."""
    return [
        Blob(Box(*edges), mass, np.ndarray((GRID, GRID), np.bool_, cells))
        for edges, mass, cells in _kernel.blobs(trail, aspect)
    ]
