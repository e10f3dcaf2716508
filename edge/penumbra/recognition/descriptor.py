"""What the model is told about a track: HOG-S of its window, and the course of its shape."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from penumbra.geometry import Box
from penumbra.privacy.salience_map import RATE_HZ
from penumbra.recognition import hogs
from penumbra.recognition.hogs import Floats
from penumbra.recognition.shape import Shape
from penumbra.recognition.tracks import HISTORY_STEPS, WINDOW_STEPS, Track

#: A window is about the moment this many steps before its end: what follows tells what it was.
LAG_STEPS = 14
SLICES = 11

_FOCUS = np.exp(-0.5 * ((np.arange(HISTORY_STEPS)[::-1] - LAG_STEPS) / 10) ** 2)
_FOCUS[:-WINDOW_STEPS] = 0
_LEAST_MASS = 0.3
_BOX_MARGIN = 1.25


def _averager(edges: list[int], steps: int) -> Floats:
    rows = np.zeros((len(edges) - 1, steps), np.float32)
    for row, start, stop in zip(rows, edges, edges[1:], strict=False):
        row[start:stop] = 1 / (stop - start)
    return rows


_SLICE_STEPS = bytes([5, 4, 3, 3, 3, 3, 3, 3, 3, 3, 3])
_TO_SPANS = _averager([0, 14, 26, 34, 40, *range(44, HISTORY_STEPS + 1, 2)], HISTORY_STEPS)
_WINDOW_SPANS = WINDOW_STEPS // 2

HOGS_LENGTH = hogs.length(SLICES)
LENGTH = HOGS_LENGTH + 13 * len(_TO_SPANS) + 4 * (len(_TO_SPANS) - 1) + 5

#: A model made with other settings cannot be used. Raise `version` with any change of meaning.
FEATURES = {
    "version": 1,
    "rate_hz": RATE_HZ,
    "window_steps": WINDOW_STEPS,
    "history_steps": HISTORY_STEPS,
    "lag_steps": LAG_STEPS,
    "slices": SLICES,
    "cells": hogs.CELLS,
    "bins": hogs.BINS,
    "length": LENGTH,
}


@dataclass(frozen=True, eq=False)
class Window:
    track: int
    mass: float  #: how much moves around the moment that the window is about
    before: Box  #: the body in the first part of the window
    during: Box
    after: Box
    descriptor: Floats


def describe(track: Track, aspect: float) -> Window | None:
    """None if too little moves to be worth a look."""
    if track.still_steps >= WINDOW_STEPS - 6:
        return None
    shapes = np.fromiter(chain.from_iterable(track.shapes), float).reshape(HISTORY_STEPS, -1)
    mass = float(shapes[:, 0] @ _FOCUS / _FOCUS.sum())
    if mass < _LEAST_MASS:
        return None

    frame = _frame(shapes, aspect)
    gradients = hogs.space_time_hogs(track.maps, _SLICE_STEPS, frame)
    descriptor = np.concatenate([gradients, _course(shapes, frame)])
    recent = shapes[-WINDOW_STEPS:]
    moment = WINDOW_STEPS - LAG_STEPS
    during = _mean_box(recent[moment - 4 : moment + 3], _mean_box(recent, track.box))
    before, after = _mean_box(recent[: moment - 6], during), _mean_box(recent[moment + 3 :], during)
    return Window(track.number, mass, before, during, after, descriptor)


def _mean_box(shapes: NDArray[np.float64], otherwise: Box) -> Box:
    mass = shapes[:, 0]
    return Box(*(mass @ shapes[:, 1:5] / mass.sum()).tolist()) if mass.any() else otherwise


def _frame(shapes: NDArray[np.float64], aspect: float) -> Box:
    """A square, in the room's proportions, round all that the body does in the window."""
    weight = np.sqrt(shapes[:, 0]) * _FOCUS
    weight /= weight.sum()
    edges = shapes[:, 1:5]
    mean = weight @ edges
    swing = np.sqrt(weight @ (edges - mean) ** 2)
    left, top, right, bottom = mean + swing * (-1, -1.3, 1, 1.3)
    side = _BOX_MARGIN * max((right - left) * aspect * 0.8, bottom - top, 0.12)
    x, y, half_width = (left + right) / 2, (top + bottom) / 2, side / aspect / 2
    return Box(x - half_width, y - side / 2, x + half_width, y + side / 2)


def _course(shapes: NDArray[np.float64], frame: Box) -> Floats:
    """Shape against time, in units of the frame. It reaches further back than the window."""
    weight = np.sqrt(shapes[:, 0])
    amount = _TO_SPANS @ weight
    spans = (_TO_SPANS * weight) @ shapes / (amount[:, None] + 1e-9)
    # A still body is where it was last seen, or else where it is next seen.
    seen = amount > 0
    latest = np.maximum.accumulate(np.where(seen, np.arange(len(seen)), seen.argmax()))
    held = Shape(*spans[latest].T)

    x, y = frame.centre
    top, bottom, middle = ((edge - y) / frame.height for edge in (held.top, held.bottom, held.y))
    across = (held.x - x) / frame.width
    width = (held.right - held.left) / frame.width
    spread_x, spread_y = held.spread_x / frame.width, held.spread_y / frame.height
    strength = held.strength * seen
    series = [
        2 * np.sqrt(amount / amount[-_WINDOW_SPANS:].max()).clip(max=2),
        2 * strength / strength[-_WINDOW_SPANS:].max(),
        4 * top,
        4 * bottom,
        4 * middle,
        2 * across,
        3 * width,
        3 * (bottom - top),
        10 * spread_y,
        1.5 * np.log(spread_y / spread_x),
        2 * held.lean,
        # A body that sinks at the picture's edge may only be walking out of it.
        np.maximum((held.bottom - 0.92) * 20, 0),
        np.maximum((np.maximum(held.right, 1 - held.left) - 0.92) * 20, 0),
        10 * np.diff(top),
        10 * np.diff(bottom),
        14 * np.diff(middle),
        10 * np.abs(np.diff(across)),
        [
            np.log(frame.height),
            3 * strength[-_WINDOW_SPANS:].max(),
            y,
            frame.top < 0,
            frame.bottom > 1,
        ],
    ]
    return np.clip(np.concatenate(series, dtype=np.float32), -4, 4)
