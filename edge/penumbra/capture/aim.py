"""Notices that the camera has been turned and has stayed so, or is being turned."""

import cv2
import numpy as np
from numpy.typing import NDArray

_Field = NDArray[np.float32]

_LOOK_EVERY_S = 1.0
_LOOKS_TO_AGREE = 6
_LEARNING_RATE = 0.05
_IN_PLACE_ABOVE = 0.6
_ANOTHER_VIEW_BELOW = 0.2
_SEARCH_CELLS = 12
_LEAST_SHIFT_CELLS = 3  # about 4% of the picture
_SHIFT_FITS_BETTER_BY = 0.2


class AimMonitor:
    """Tells when the camera has been turned.

    Compares the directions of edges, which a change of light or to infrared leaves alone.
    """

    def __init__(self) -> None:
        self.moved = False
        self.turning = False  #: since the look before
        self._view: _Field | None = None
        self._last: _Field | None = None
        self._next_look = 0.0
        self._disagreements = 0

    def accept(self) -> None:
        """Take the present view as the right one."""
        self.moved = False
        self.forget_view()

    def forget_view(self) -> None:
        self._view, self._disagreements = None, 0

    def look(self, t: float, sketch: _Field) -> None:
        if t < self._next_look:
            return
        self._next_look = t + _LOOK_EVERY_S
        edges = _edge_directions(sketch)
        self.turning = self._last is not None and _has_turned(edges, self._last)
        self._last = edges
        if self._view is None:
            # Without the view from before the knock, only `accept` can end `moved`.
            if not self.moved:
                self._view = edges
            return
        in_place = _likeness(edges, self._view)
        if self.moved:
            disagrees = in_place > _IN_PLACE_ABOVE
        else:
            disagrees = in_place < _ANOTHER_VIEW_BELOW or (
                in_place < 0.8 and _is_shifted(edges, self._view)
            )
            if not disagrees:
                self._view += _LEARNING_RATE * (edges - self._view)
        self._disagreements = self._disagreements + 1 if disagrees else 0
        if self._disagreements >= _LOOKS_TO_AGREE:
            self.moved, self._disagreements = not self.moved, 0


def _edge_directions(sketch: _Field) -> _Field:
    """A vector for each cell at twice the gradient's angle, so that its sign does not count."""
    across = cv2.Sobel(sketch, cv2.CV_32F, 1, 0)
    down = cv2.Sobel(sketch, cv2.CV_32F, 0, 1)
    energy = across * across + down * down
    weight = 1 / (energy + 0.5 * cv2.mean(energy)[0] + 1e-3)
    field = cv2.merge([(across * across - down * down) * weight, 2 * across * down * weight])
    # Any two rooms share their mostly upright and level edges; only the layout tells them apart.
    return np.asarray(field - cv2.blur(field, (15, 15)), np.float32)


def _likeness(one: _Field, other: _Field) -> float:
    scale = cv2.norm(one) * cv2.norm(other)
    return float(np.vdot(one, other)) / scale if scale else 0.0


def _has_turned(edges: _Field, last: _Field) -> bool:
    """Both halves must have shifted: a person before a bare wall shifts only one."""
    if _likeness(edges, last) >= _IN_PLACE_ABOVE:
        return False
    halves = zip(np.array_split(edges, 2, axis=1), np.array_split(last, 2, axis=1), strict=True)
    return all(_is_shifted(*each) for each in halves)


def _is_shifted(edges: _Field, view: _Field) -> bool:
    reach = _SEARCH_CELLS
    fits = cv2.matchTemplate(edges, view[reach:-reach, reach:-reach], cv2.TM_CCORR_NORMED)
    _, best, _, (column, row) = cv2.minMaxLoc(fits)
    shift = max(abs(column - reach), abs(row - reach))
    return shift >= _LEAST_SHIFT_CELLS and best > float(fits[reach, reach]) + _SHIFT_FITS_BETTER_BY
