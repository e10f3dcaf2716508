"""Operations on masks."""

from collections.abc import Iterator

import cv2
import numpy as np

from penumbra.deidentify.voxels import Mask


def grown(mask: Mask, reach: int) -> Mask:
    return cv2.dilate(mask.astype(np.uint8), _disc(reach)) > 0


def solid(mask: Mask, gap: int) -> Mask:
    """With gaps of up to twice `gap` closed, and holes filled."""
    closed = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, _disc(gap))
    outlines, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(closed, outlines, -1, 1, cv2.FILLED) > 0


def hull(mask: Mask) -> Mask:
    corners = cv2.convexHull(cv2.findNonZero(mask.astype(np.uint8)))
    return cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), corners, 1) > 0


def blobs(mask: Mask, smallest: int = 1) -> Iterator[Mask]:
    """Each connected part, as a mask of the same shape."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    for label in range(1, count):
        if stats[label, cv2.CC_STAT_AREA] >= smallest:
            yield labels == label


def reached_from(seeds: Mask, mask: Mask) -> Mask:
    """The connected parts of `mask` that hold a seed."""
    count, labels = cv2.connectedComponents(mask.astype(np.uint8))
    parts = np.asarray(labels, np.int32)
    kept = np.zeros(count, bool)
    kept[parts[seeds & mask]] = True
    return kept.take(parts)


def bounds(mask: Mask) -> tuple[int, int, int, int]:
    """(x, y, width, height)."""
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return x, y, width, height


def thickness(mask: Mask) -> float:
    """The diameter of the largest circle that fits inside."""
    inside = np.pad(mask, 1).astype(np.uint8)
    return 2 * float(cv2.distanceTransform(inside, cv2.DIST_L2, 3).max())


def _disc(reach: int) -> cv2.typing.MatLike:
    y, x = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    return np.asarray(x * x + y * y <= reach * (reach + 1), np.uint8)
