"""Follows a person between detections by the votes of patch histograms."""

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.capture.frame import Pixels
from penumbra.common.geometry import Box
from penumbra.deidentify import _kernels

_WIDTH, _HEIGHT = 18, 48  # of the resampled body: 3 x 6 patches
_BODY_IN_BOX = (0.5, 0.75)  # the detector's box has room round the person
_REACH = 8  # resampled pixels a frame
_ZOOMS = (1.0, 0.96, 1.04)
# Among near-equal votes, staying put wins. Both are in histogram bins.
_COST_OF_ZOOM, _COST_PER_STEP = 0.03, 0.004
_WORST_VOTE = 1.2


class PatchTracker:
    """Follows one box from frame to frame."""

    def __init__(self, grey: Pixels, box: Box) -> None:
        self.box = box
        self._body = _resampled(grey, box, 0)

    def follow(self, grey: Pixels) -> bool:
        """Move the box to the best place nearby. False if no place looks like the person."""
        vote, self.box = min((self._best(grey, zoom) for zoom in _ZOOMS), key=lambda each: each[0])
        return vote < _WORST_VOTE

    def _best(self, grey: Pixels, zoom: float) -> tuple[float, Box]:
        box = _moved(self.box, 0, 0, zoom)
        steps = np.arange(-_REACH, _REACH + 1)
        votes = patch_votes(self._body, _resampled(grey, box, _REACH))
        costs = votes + _COST_PER_STEP * np.hypot(steps, steps[:, None])
        row, column = np.unravel_index(costs.argmin(), costs.shape)
        dx = steps[column] / _WIDTH * _BODY_IN_BOX[0] * box.width
        dy = steps[row] / _HEIGHT * _BODY_IN_BOX[1] * box.height
        return float(costs.min()) + _COST_OF_ZOOM * (zoom != 1), _moved(box, dx, dy, 1)


def patch_votes(body: Pixels, area: Pixels) -> NDArray[np.float32]:
    """For each place of `body` in `area`, the median patch's earth mover's distance.

    The median ignores up to half of the body being hidden or in another pose.
    """
    votes = _kernels.patch_votes(body.tobytes(), body.shape[1], area.tobytes(), area.shape[1])
    return np.frombuffer(votes, np.float32).reshape(area.shape[0] - body.shape[0] + 1, -1)


def _moved(box: Box, dx: float, dy: float, zoom: float) -> Box:
    x, y = box.centre[0] + dx, box.centre[1] + dy
    half_width, half_height = zoom * box.width / 2, zoom * box.height / 2
    return Box(x - half_width, y - half_height, x + half_width, y + half_height)


def _resampled(grey: Pixels, box: Box, margin: int) -> Pixels:
    rows, columns = grey.shape
    width, height = _WIDTH + 2 * margin, _HEIGHT + 2 * margin
    step_x = box.width * columns * _BODY_IN_BOX[0] / _WIDTH
    step_y = box.height * rows * _BODY_IN_BOX[1] / _HEIGHT
    x, y = box.centre
    to_source = np.array(
        [[step_x, 0, x * columns - step_x * width / 2], [0, step_y, y * rows - step_y * height / 2]]
    )
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(grey, to_source, (width, height), None, flags, cv2.BORDER_REPLICATE)
    return np.asarray(patch, np.uint8)
