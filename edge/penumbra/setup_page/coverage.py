"""A slowly built map of where people have moved.

It is made of boxes, not of salience: summed over minutes, salience would draw each edge that
somebody passed in front of, and so the room.
"""

import numpy as np
from numpy.typing import NDArray

from penumbra.common.geometry import Box

CELLS = 24
_EDGES = np.linspace(0, 1, CELLS + 1)
_HALF_FULL_SIGHTINGS = 8


class Coverage:
    def __init__(self) -> None:
        self._sightings = np.zeros((CELLS, CELLS))

    def add(self, box: Box) -> None:
        self._sightings += np.outer(_shares(box.top, box.bottom), _shares(box.left, box.right))

    def clear(self) -> None:
        self._sightings[:] = 0

    def levels(self) -> bytes:
        """Row by row, from 0 to 255."""
        fullness = self._sightings / (self._sightings + _HALF_FULL_SIGHTINGS)
        return (255 * fullness).astype(np.uint8).tobytes()


def _shares(low: float, high: float) -> NDArray[np.float64]:
    return np.diff(np.clip(_EDGES, low, high)) * CELLS
