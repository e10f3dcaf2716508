"""Tells a person who is up and moving from a pet, a curtain, a moth or a struggle on the floor.

The model's vote is not enough: it must last, and belong to something tall that gets somewhere.
"""

from collections import deque
from itertools import pairwise
from statistics import median

from penumbra.geometry import Box
from penumbra.recognition.observation import Sighting

RISING = ("stand_up", "get_up")
SURELY_UPRIGHT = 0.7

_UPRIGHT_FOR_S = 0.8
_REMEMBERED_S = 4.0  # in which someone with a walking frame gets far enough
_LONGEST_HALT_S = 0.6
_FEWEST_BOXES = 6
_STEADY_OVERLAP = 0.55
_LEAST_HEIGHT = 0.18  # of the picture
_LEAST_SLENDERNESS = 0.9  # height over width
_LEAST_TRAVEL = 0.12  # of their own height


class Gait:
    """One track's latest spell of motion."""

    def __init__(self) -> None:
        self.upright_s = 0.0
        self.t = 0.0
        self._boxes: deque[tuple[float, Box]] = deque()

    @property
    def stature(self) -> float:
        """Their height in the picture. The latest boxes may already be of them sitting down."""
        heights = sorted(box.height for _, box in self._boxes)
        return heights[3 * len(heights) // 4]

    @property
    def is_steady(self) -> bool:
        """A body's outline changes little in a tenth of a second. A moth's does."""
        latest = [box for _, box in self._boxes][-_FEWEST_BOXES:]
        overlaps = [one.iou(other) for one, other in pairwise(latest)]
        return len(latest) == _FEWEST_BOXES and min(overlaps) >= _STEADY_OVERLAP

    def ranges(self, aspect: float) -> float:
        """How far apart the places are that it has lately been, in picture heights."""
        across, down = zip(*(box.centre for _, box in self._boxes), strict=True)
        return float(max((max(across) - min(across)) * aspect, max(down) - min(down)))

    def has_ended(self, t: float) -> bool:
        return t - self.t > _LONGEST_HALT_S

    def add(self, t: float, sighting: Sighting) -> None:
        step_s = t - self.t if self._boxes else 0.0
        self.upright_s = self.upright_s + step_s if sighting.upright >= SURELY_UPRIGHT else 0.0
        self.t = t
        self._boxes.append((t, sighting.box))
        while t - self._boxes[0][0] > _REMEMBERED_S:
            self._boxes.popleft()

    def is_walking(self, aspect: float) -> bool:
        if self.upright_s < _UPRIGHT_FOR_S or len(self._boxes) < _FEWEST_BOXES:
            return False
        boxes, stature = [box for _, box in self._boxes], self.stature
        width = median(box.width for box in boxes) * aspect
        if stature < max(_LEAST_HEIGHT, _LEAST_SLENDERNESS * width):
            return False
        third = len(boxes) // 3
        first, last = _typical(boxes[:third]), _typical(boxes[-third:])
        across = _shared_shift(last.left - first.left, last.right - first.right) * aspect
        down = _shared_shift(last.top - first.top, last.bottom - first.bottom)
        return max(across, down) >= _LEAST_TRAVEL * stature


def _typical(boxes: list[Box]) -> Box:
    return Box(*map(median, zip(*(box.edges for box in boxes), strict=True)))


def _shared_shift(one: float, other: float) -> float:
    """How far two opposite edges have gone together. Something that sways moves only one."""
    return min(abs(one), abs(other)) if one * other > 0 else 0.0
