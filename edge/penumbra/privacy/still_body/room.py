"""Remembers the room without its people, and finds what differs from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from penumbra.capture.frame import Pixels
from penumbra.geometry import Box

COLUMNS, ROWS = 128, 96

Mask = NDArray[np.bool_]
#: Logarithms of brightness, in which a change of light is a sum.
Levels = NDArray[np.float32]

_BLACK = 20  # grey levels added before the logarithm, so that noise in shadows stays small
_LEVELS = np.log(np.arange(256, dtype=np.float32) + _BLACK)
_LEAST_STEP = 0.13
_NOISE_MARGIN = 5.0  # in median absolute differences
_LEAST_CELLS = 40
_RELIT_SHARE = 0.2
_MOST_HIDDEN_SHARE = 0.6
_LEAST_SHARPNESS = 0.3
_GHOST_EDGES = 0.55
_FOLLOWS_IN_S, _FORGETS_IN_S = 3.0, 0.8
_SQUARE = np.ones((3, 3), np.uint8)
_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


@dataclass(frozen=True, eq=False)
class Patch:
    """One connected thing that is not the room."""

    box: Box
    cells: Mask = field(repr=False)


def cells_of(box: Box) -> tuple[slice, slice]:
    left, top, right, bottom = np.clip(box.edges, 0, 1) * (COLUMNS, ROWS, COLUMNS, ROWS)
    top, left = min(int(top), ROWS - 1), min(int(left), COLUMNS - 1)
    return np.s_[top : max(round(bottom), top + 1), left : max(round(right), left + 1)]


def mask_of(boxes: Iterable[Box]) -> Mask:
    mask = np.zeros((ROWS, COLUMNS), np.bool_)
    for box in boxes:
        mask[cells_of(box)] = True
    return mask


def box_of(cells: Mask) -> Box:
    left, top, width, height = cv2.boundingRect(cells.view(np.uint8))
    return Box(left / COLUMNS, top / ROWS, (left + width) / COLUMNS, (top + height) / ROWS)


def levels_of(picture: Pixels) -> Levels:
    small = cv2.resize(cv2.blur(picture, (3, 3)), (COLUMNS, ROWS))
    return np.asarray(cv2.LUT(small, _LEVELS), np.float32)


class RememberedRoom:
    def __init__(self, levels: Levels) -> None:
        self.relit = False  #: in the latest picture
        self.threshold = _LEAST_STEP  #: the least difference in level that is not noise
        self.foreground: Mask = np.zeros((ROWS, COLUMNS), np.bool_)
        self._room = levels.copy()

    def compare(self, levels: Levels, occupied: Mask, elapsed_s: float) -> list[Patch]:
        """What differs from the room and touches `occupied`. The room learns all the rest."""
        step = levels - self._room
        taken = occupied | self.foreground
        sample = step[::3, ::3][~taken[::3, ::3]] if taken.mean() < 0.8 else step[::3, ::3]
        gain = np.median(sample)
        self._room += gain
        step -= gain
        noise = float(np.median(np.abs(sample - gain)))
        self.threshold = max(_LEAST_STEP, min(_NOISE_MARGIN * noise, 2 * _LEAST_STEP))
        differs = np.abs(step) > self.threshold

        self.relit = bool(
            abs(gain) > 0.25
            or np.mean(differs & ~taken) > _RELIT_SHARE
            or differs.mean() > _MOST_HIDDEN_SHARE
        )
        if self.relit:
            self._learn(step, taken if taken.mean() < 0.5 else np.zeros_like(taken), 1.0)
            self.foreground &= np.abs(levels - self._room) > self.threshold
            return []
        patches = self._patches(levels, step, differs, occupied)
        self.foreground = np.zeros_like(differs)
        for patch in patches:
            self.foreground |= patch.cells
        held = occupied | (cv2.dilate(self.foreground.view(np.uint8), _DISC) > 0)
        rate = np.where(differs, elapsed_s / _FORGETS_IN_S, elapsed_s / _FOLLOWS_IN_S)
        self._learn(step, held, np.minimum(rate, 1).astype(np.float32))
        return patches

    def adopt(self, levels: Levels, cells: Mask) -> None:
        """Take these cells as part of the room from now on."""
        grown = cv2.dilate(cells.view(np.uint8), _DISC) > 0
        self._room[grown] = levels[grown]
        self.foreground &= ~grown

    def _learn(self, step: Levels, held: Mask, rate: Levels | float) -> None:
        """What is hidden follows the change of light around it."""
        change = step * rate
        if held.any():
            free = (~held).astype(np.float32)
            around = _smooth(change * free) / (_smooth(free) + 1e-3)
            change = np.where(held, around, change)
        self._room += change

    def _patches(self, levels: Levels, step: Levels, differs: Mask, occupied: Mask) -> list[Patch]:
        if np.count_nonzero(differs & occupied) < _LEAST_CELLS // 2:
            return []
        marked = cv2.morphologyEx(cv2.medianBlur(differs.view(np.uint8), 3), cv2.MORPH_CLOSE, _DISC)
        # Clothes as grey as the floor part a body into pieces, which belong together.
        _, parts = cv2.connectedComponents(cv2.dilate(marked, _DISC))
        parts *= marked
        sizes = np.bincount(parts.ravel())
        edges, old_edges, step_edges = map(_edges, (levels, self._room, step))
        patches = []
        for part in np.unique(parts[occupied]):
            if not part or sizes[part] < _LEAST_CELLS:
                continue
            cells = parts == part
            rim = cv2.morphologyEx(cells.view(np.uint8), cv2.MORPH_GRADIENT, _SQUARE)
            if cv2.mean(edges, rim)[0] < _GHOST_EDGES * cv2.mean(old_edges, rim)[0]:
                self.adopt(levels, cells)  # its outline is in the memory: something has left
                step[cells] = 0
            elif cv2.mean(step_edges, rim)[0] > _LEAST_SHARPNESS * np.abs(step[cells]).mean():
                patches.append(Patch(box_of(cells), cells))  # light and shade have soft edges
        return patches


def _edges(levels: MatLike) -> MatLike:
    return cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, _SQUARE)


def _smooth(values: MatLike) -> MatLike:
    coarse = cv2.resize(values, (COLUMNS // 8, ROWS // 8), interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(coarse, (0, 0), 1.5), (COLUMNS, ROWS))
