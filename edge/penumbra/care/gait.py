"""Tells a person who is up and moving from a pet, a curtain, a moth or a struggle on the floor.

The model's vote is not enough: it must last, and belong to something tall that gets somewhere.
"""

from collections import deque
from statistics import median

from penumbra.common.geometry import Box
from penumbra.recognition.observation import Detection

RISING = ("stand_up", "get_up")
_SURELY_UPRIGHT = 0.7

_UPRIGHT_FOR_S = 0.8
_REMEMBERED_S = 4.0  # in which someone with a walking frame gets far enough
_LONGEST_HALT_S = 0.6
_FEWEST_BOXES = 6
_LEAST_SLENDERNESS = 0.9  # height over width
_LEAST_TRAVEL = 0.12  # of their own height


class Gait:
    """One track's latest spell of motion."""

    def __init__(self) -> None:
        self.upright_s = 0.0
        self.t = 0.0
        self._rising_s = 0.0
        self._boxes: deque[tuple[float, Box]] = deque()

    @property
    def stature(self) -> float:
        """Their height in the picture. The latest boxes may already be of them sitting down."""
        heights = sorted(box.height for _, box in self._boxes)
        return heights[3 * len(heights) // 4]

    def has_ended(self, t: float) -> bool:
        return t - self.t > _LONGEST_HALT_S

    def add(self, t: float, detection: Detection) -> None:
        step_s = t - self.t if self._boxes else 0.0
        if detection.upright >= _SURELY_UPRIGHT:
            # The vote comes late, and someone who walks straight off may be gone by then.
            self.upright_s, self._rising_s = self.upright_s + self._rising_s + step_s, 0.0
        else:
            rising = detection.label in (*RISING, "walk")
            self.upright_s = 0.0
            self._rising_s = min(self._rising_s + step_s, _UPRIGHT_FOR_S) if rising else 0.0
        self.t = t
        self._boxes.append((t, detection.box))
        while t - self._boxes[0][0] > _REMEMBERED_S:
            self._boxes.popleft()

    def is_upright(self, aspect: float) -> bool:
        if self.upright_s < _UPRIGHT_FOR_S or len(self._boxes) < _FEWEST_BOXES:
            return False
        latest = [box for _, box in self._boxes][-_FEWEST_BOXES:]
        return self.stature >= _LEAST_SLENDERNESS * median(box.width for box in latest) * aspect

    def travels(self, aspect: float) -> bool:
        boxes = [box for _, box in self._boxes]
        third = len(boxes) // 3
        first, last = _typical(boxes[:third]), _typical(boxes[-third:])
        across = _shared_shift(last.left - first.left, last.right - first.right) * aspect
        down = _shared_shift(last.top - first.top, last.bottom - first.bottom)
        return max(across, down) >= _LEAST_TRAVEL * self.stature


def _typical(boxes: list[Box]) -> Box:
    return Box(*map(median, zip(*(box.edges for box in boxes), strict=True)))


def _shared_shift(one: float, other: float) -> float:
    """How far two opposite edges have gone together. Something that sways moves only one."""
    return min(abs(one), abs(other)) if one * other > 0 else 0.0
