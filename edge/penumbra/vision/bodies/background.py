"""Remembers the room without its people, and finds what differs from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.capture.frame import Pixels
from penumbra.common.geometry import Box
from penumbra.vision import _kernel
from penumbra.vision.motion.entropy import FASTEST

COLUMNS, ROWS = 128, 96  #: as in `firmware/room.h`
_CELLS = COLUMNS * ROWS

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
_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


@dataclass(frozen=True, eq=False)
class Patch:
    """One connected thing that is not the room."""

    box: Box
    cells: Mask = field(repr=False)


def cells_of(box: Box) -> tuple[slice, slice]:
    return _cells_of(box.left, box.top, box.right, box.bottom)


@lru_cache(256)  # a box of motion counts for several pictures
def _cells_of(left: float, top: float, right: float, bottom: float) -> tuple[slice, slice]:
    return _span(top, bottom, ROWS), _span(left, right, COLUMNS)


def _span(start: float, end: float, count: int) -> slice:
    """At least one cell, inside the picture."""
    first = min(max(int(start * count), 0), count - 1)
    return slice(first, max(min(round(end * count), count), first + 1))


def share_in(mask: Mask, box: Box) -> float:
    within = mask[cells_of(box)]
    return int(np.count_nonzero(within)) / within.size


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
        self._memory = bytearray(levels.data)  # the kernels write only to a bytearray
        self._room: Levels = np.ndarray((ROWS, COLUMNS), np.float32, self._memory)

    def compare(self, levels: Levels, occupied: Mask, elapsed_s: float) -> list[Patch]:
        """What differs from the room and touches `occupied`. The room learns all the rest."""
        taken = occupied | self.foreground
        steps, marks, gain, self.threshold, differing, differing_free = _kernel.room_compare(
            self._memory, levels, taken, _NOISE_MARGIN, _LEAST_STEP, 2 * _LEAST_STEP, FASTEST
        )
        step: Levels = np.ndarray((ROWS, COLUMNS), np.float32, steps)
        differs: Mask = np.ndarray((ROWS, COLUMNS), np.bool_, marks)

        self.relit = (
            abs(gain) > 0.25
            or differing_free > _RELIT_SHARE * _CELLS
            or differing > _MOST_HIDDEN_SHARE * _CELLS
        )
        if self.relit:
            held = taken if taken.mean() < 0.5 else np.zeros_like(taken)
            _kernel.room_learn(self._memory, step, differs, held, 1, 1, FASTEST)
            self.foreground &= np.abs(levels - self._room) > self.threshold
            return []
        patches = self._patches(levels, step, differs, occupied)
        self.foreground = np.zeros((ROWS, COLUMNS), np.bool_)
        for patch in patches:
            self.foreground |= patch.cells
        held = occupied | _grown(self.foreground) if patches else occupied
        forgets, follows = min(elapsed_s / _FORGETS_IN_S, 1), min(elapsed_s / _FOLLOWS_IN_S, 1)
        _kernel.room_learn(self._memory, step, differs, held, forgets, follows, FASTEST)
        return patches

    def adopt(self, levels: Levels, cells: Mask) -> None:
        """Take these cells as part of the room from now on."""
        grown = _grown(cells)
        self._room[grown] = levels[grown]
        self.foreground &= ~grown

    def _patches(self, levels: Levels, step: Levels, differs: Mask, occupied: Mask) -> list[Patch]:
        if np.count_nonzero(differs & occupied) < _LEAST_CELLS // 2:
            return []
        marked = cv2.morphologyEx(cv2.medianBlur(differs.view(np.uint8), 3), cv2.MORPH_CLOSE, _DISC)
        # Clothes as grey as the floor part a body into pieces, which belong together.
        count, parts = cv2.connectedComponents(cv2.dilate(marked, _DISC), ltype=cv2.CV_16U)
        patches = []
        for part in range(1, count):
            cells = (parts == part) & marked.view(np.bool_)
            if np.count_nonzero(cells) < _LEAST_CELLS or not np.count_nonzero(cells & occupied):
                continue
            edges, old_edges, step_edges, depth = _kernel.room_outline(
                cells, levels, self._room, step
            )
            if edges < _GHOST_EDGES * old_edges:
                self.adopt(levels, cells)  # its outline is in the memory: something has left
                step[cells] = 0
            elif step_edges > _LEAST_SHARPNESS * depth:
                patches.append(Patch(box_of(cells), cells))  # light and shade have soft edges
        return patches


def changed_share(levels: Levels, earlier: Levels, cells: Mask, threshold: float) -> float:
    """The share of the cells that differ between two pictures, beyond the change of light."""
    return _kernel.room_changed(levels, earlier, cells, threshold)


def _grown(cells: Mask) -> Mask:
    return cv2.dilate(cells.view(np.uint8), _DISC).view(np.bool_)
