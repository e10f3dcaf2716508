"""Space-time HOG-S: gradient histograms of slices of salience, all cut by one box.

The paper's box follows each frame, which hides the drop that makes a fall.
"""

import numpy as np
from numpy.typing import NDArray

from penumbra.geometry import Box

Floats = NDArray[np.float32]

CROP = 24
CELLS = 4
BINS = 8  # signed: the top and the bottom of a body differ
TONE_CELLS = 8

_ANGLES = np.arange(BINS) * 2 * np.pi / BINS
_DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1).astype(np.float32)


def length(slices: int) -> int:
    return slices * (BINS * CELLS**2 + TONE_CELLS**2)


def _resampler(start: float, stop: float, inputs: int, outputs: int) -> Floats:
    """A matrix of triangular filters. What lies outside the picture counts as still."""
    pitch = (stop - start) * inputs / outputs
    centres = start * inputs + (np.arange(outputs, dtype=np.float32) + 0.5) * pitch
    width = max(pitch, 1.0)
    distance = np.abs(np.arange(inputs, dtype=np.float32) + 0.5 - centres[:, None])
    return np.asarray(np.maximum(1 - distance / width, 0) / width, np.float32)


_TO_CELLS = _resampler(0, 1, CROP, CELLS)
_POOL = np.kron(_TO_CELLS, _TO_CELLS).T.copy()
_TO_TONES = _resampler(0, 1, CROP, TONE_CELLS)
_SLOPE = (np.eye(CROP, k=1) - np.eye(CROP, k=-1)).astype(np.float32)


def space_time_hogs(slices: Floats, box: Box) -> Floats:
    """Histograms, then a coarse copy of the slices. Neither depends on overall contrast."""
    count, rows, columns = slices.shape
    down = _resampler(box.top, box.bottom, rows, CROP)
    across = _resampler(box.left, box.right, columns, CROP)
    crops = down @ slices @ across.T

    gradient = np.stack([crops @ _SLOPE.T, _SLOPE @ crops]).reshape(2, -1)
    # Each direction takes what of the gradient lies within one bin of it.
    magnitude = np.sqrt(np.square(gradient).sum(axis=0))
    votes = np.maximum(_DIRECTIONS @ gradient - _DIRECTIONS[1, 0] * magnitude, 0)
    histograms = votes.reshape(BINS * count, -1) @ _POOL
    tones = _TO_TONES @ crops @ _TO_TONES.T
    return np.concatenate([_hellinger(histograms), _hellinger(tones)])


def _hellinger(values: Floats) -> Floats:
    return np.asarray(np.sqrt(values.ravel() / (values.sum() + 1e-9)), np.float32)
