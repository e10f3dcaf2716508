"""Groups recent motion into blobs, about one for each moving body."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.geometry import Box
from penumbra.privacy.salience_map import GRID

_FAINTEST = 34
_FAINT_SHARE = 0.25  # of the strongest motion nearby: below it lie shadows and reflections
_NEARBY = np.ones((25, 25), np.uint8)
_LEAST_MASS = 0.25  # in cells of full salience
_MOST_PARTS = 24
# Head and feet often show without the trunk, so parts may lie further apart one above the other.
_GAP_ACROSS, _GAP_DOWN = 0.06, 0.4


@dataclass(frozen=True, eq=False)
class Blob:
    box: Box
    mass: float
    cells: NDArray[np.bool_]


def find_blobs(trail: NDArray[np.uint8], aspect: float) -> list[Blob]:
    """Heaviest first."""
    if trail.max() <= _FAINTEST:
        return []
    limit = cv2.convertScaleAbs(cv2.dilate(trail, _NEARBY), alpha=_FAINT_SHARE)
    moving = (trail > np.maximum(limit, _FAINTEST)).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(moving)
    masses = np.bincount(labels.ravel(), np.square(trail.ravel() / 255))

    blobs: list[Blob] = []
    for part in np.argsort(-masses[1:])[:_MOST_PARTS] + 1:
        left, top, width, height = (stats[part, :4] / GRID).tolist()
        box = Box(left, top, left + width, top + height)
        blob = Blob(box, float(masses[part]), labels == part)
        for index, other in enumerate(blobs):
            if _same_body(other.box, box, aspect):
                blobs[index] = Blob(
                    other.box.union(box), other.mass + blob.mass, other.cells | blob.cells
                )
                break
        else:
            blobs.append(blob)
    return [blob for blob in blobs if blob.mass >= _LEAST_MASS]


def _same_body(a: Box, b: Box, aspect: float) -> bool:
    size = max(a.height, b.height, a.width * aspect, b.width * aspect)
    across = (max(a.left, b.left) - min(a.right, b.right)) * aspect
    down = max(a.top, b.top) - min(a.bottom, b.bottom)
    lying = max(a.width, b.width) * aspect > 1.3 * max(a.height, b.height) and down < 0
    return across < (_GAP_DOWN if lying else _GAP_ACROSS) * size and down < _GAP_DOWN * size
