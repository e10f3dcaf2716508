"""Space-time HOG-S: gradient histograms of slices of salience, all cut by one box.

The paper's box follows each frame, which hides the drop that makes a fall.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from penumbra.common.geometry import Box
from penumbra.recognition import _kernel

Floats = NDArray[np.float32]

CELLS, BINS = _kernel.CELLS, _kernel.BINS


def length(slices: int) -> int:
    return slices * _kernel.HOGS_PER_SLICE


def space_time_hogs(maps: Iterable[NDArray[np.uint8]], slice_lengths: bytes, box: Box) -> Floats:
    """Histograms, then a coarse copy of the slices. Neither depends on overall contrast.

    Each slice is the mean of the next so many maps.
    """
    return np.frombuffer(_kernel.hogs(tuple(maps), slice_lengths, box.edges), np.float32)
