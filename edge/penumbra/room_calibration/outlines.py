"""From cells of the salience grid to the polygons that zones are made of."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.vision.motion.salience_map import GRID

Cells = NDArray[np.bool_]
Polygon = tuple[tuple[float, float], ...]

_MOST_CORNERS = 8  # few enough to adjust with a finger
_CELL_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_JOIN = np.ones((5, 5), np.uint8)
_FAINTEST = 40
_FAINT_SHARE = 0.3  # of the strongest motion: below it lie the blur's rim and shadows
_LEAST_MAPS = 3


def patches(cells: Cells) -> list[Cells]:
    """The groups of cells that lie close together."""
    count, labels = cv2.connectedComponents(cv2.dilate(cells.view(np.uint8), _JOIN))
    return [cells & (labels == label) for label in range(1, count)]


def outline(cells: Cells) -> Polygon:
    """A convex polygon of few corners round the cells."""
    corners = (np.argwhere(cells)[:, None, ::-1] + _CELL_CORNERS).reshape(-1, 2)
    hull = polygon = cv2.convexHull(corners.astype(np.int32))
    slack = 0.25
    while len(polygon) > _MOST_CORNERS:
        polygon, slack = cv2.approxPolyDP(hull, slack, closed=True), slack * 1.3
    return tuple((round(x / GRID, 3), round(y / GRID, 3)) for x, y in polygon[:, 0].tolist())


def trace(grids: Sequence[NDArray[np.uint8]]) -> Polygon | None:
    """Round the place where most moved in these maps, or None if nothing did."""
    if not grids:
        return None
    stack = np.stack(grids)
    strong = stack > max(_FAINTEST, _FAINT_SHARE * int(stack.max()))
    counts = strong.sum(axis=0)
    found = patches(counts >= _LEAST_MAPS)
    return outline(max(found, key=lambda patch: counts[patch].sum())) if found else None
