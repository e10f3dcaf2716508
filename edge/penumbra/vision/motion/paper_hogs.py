"""HOG-S exactly as published, in eq. 5 to 8 of the salience paper. A node does not use it."""

import itertools
from collections.abc import Iterable

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from penumbra.capture.frame import Frame, Pixels
from penumbra.vision.motion.paper import paper_salience

Floats = NDArray[np.float32]

CROP_ROWS, CROP_COLUMNS = 168, 72
CELL = 4
BLOCK_CELLS = 4
STRIDE_CELLS = 2  # not in the paper, but the only stride that gives its length
BINS = 9
LENGTH = 23_040


def crop(salience: Pixels) -> Pixels:
    """Round the centre of mass, kept inside the map. The paper does not say how it places it."""
    # Faint noise all over the map would pull the centre towards the middle.
    moments = cv2.moments(salience * (salience > salience.max() // 3))
    rows, columns = salience.shape
    mass = moments["m00"]
    y, x = (moments["m01"] / mass, moments["m10"] / mass) if mass else (rows / 2, columns / 2)
    top = min(max(round(y - CROP_ROWS / 2), 0), rows - CROP_ROWS)
    left = min(max(round(x - CROP_COLUMNS / 2), 0), columns - CROP_COLUMNS)
    return salience[top : top + CROP_ROWS, left : left + CROP_COLUMNS]


def frame_hogs(region: Pixels) -> Floats:
    """Eq. 5 to 7, which divides by the square of the norm."""
    down, across = np.gradient(region.astype(np.float32))
    bins = (np.arctan2(down, across) % np.pi * BINS / np.pi).astype(int) % BINS
    rows, columns = np.indices(region.shape) // CELL
    cells = np.zeros((CROP_ROWS // CELL, CROP_COLUMNS // CELL, BINS), np.float32)
    np.add.at(cells, (rows, columns, bins), np.hypot(down, across))
    blocks = sliding_window_view(cells, (BLOCK_CELLS, BLOCK_CELLS), axis=(0, 1))
    vector = np.moveaxis(blocks[::STRIDE_CELLS, ::STRIDE_CELLS], 2, -1).ravel()
    return np.asarray(vector / max(float(vector @ vector), 1e-12), np.float32)


def accumulate(vectors: Floats) -> Floats:
    """Eq. 8 for t = 1, 2, ...; for t = 0 its sums are empty."""
    sums = np.zeros_like(vectors)
    for t in range(1, len(vectors)):
        sums[t] = vectors[t] - vectors[t - 1] + (sums[t - 2] if t >= 2 else 0)
    return np.abs(sums[1:])


def clip_hogs(frames: Iterable[Frame]) -> Floats:
    """A row for each frame after the second."""
    pairs = itertools.pairwise(frames)
    vectors = [frame_hogs(crop(paper_salience(a.luma, b.luma))) for a, b in pairs]
    return accumulate(np.array(vectors, np.float32).reshape(-1, LENGTH))
