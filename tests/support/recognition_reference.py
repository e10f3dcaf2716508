"""Recognition's arithmetic in plain NumPy: what `firmware/recognition/` is checked against."""

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.common.geometry import Box
from penumbra.recognition.blobs import Blob
from penumbra.recognition.descriptor import LAG_STEPS, SLICES, Window
from penumbra.recognition.hogs import Floats
from penumbra.recognition.shape import NO_SHAPE, Shape
from penumbra.recognition.tracks import HISTORY_STEPS, WINDOW_STEPS, Track
from penumbra.vision.motion.salience_map import GRID

_FAINTEST = 34
_FAINT_SHARE = 0.25  # of the strongest motion nearby: below it lie shadows and reflections
_NEARBY = np.ones((25, 25), np.uint8)
_LEAST_BLOB_MASS = 0.25  # in cells of full salience
_MOST_PARTS = 24
# Head and feet often show without the trunk, so parts may lie further apart one above the other.
_GAP_ACROSS, _GAP_DOWN = 0.06, 0.4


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
    return [blob for blob in blobs if blob.mass >= _LEAST_BLOB_MASS]


def _same_body(a: Box, b: Box, aspect: float) -> bool:
    size = max(a.height, b.height, a.width * aspect, b.width * aspect)
    across = (max(a.left, b.left) - min(a.right, b.right)) * aspect
    down = max(a.top, b.top) - min(a.bottom, b.bottom)
    lying = max(a.width, b.width) * aspect > 1.3 * max(a.height, b.height) and down < 0
    return across < (_GAP_DOWN if lying else _GAP_ACROSS) * size and down < _GAP_DOWN * size


_EDGES = np.arange(GRID + 1) / GRID
_TAIL = 0.025  # of the mass, left outside each side of the box


def measure(grid: NDArray[np.uint8]) -> Shape:
    strength = grid * np.float32(1 / 255)
    weight = strength * strength
    moments = cv2.moments(weight)
    mass = moments["m00"]
    if mass < 0.05:
        return NO_SHAPE
    left, right = extent(weight.sum(axis=0))
    top, bottom = extent(weight.sum(axis=1))
    spread_x, spread_y = ((moments[name] / mass + 0.1) ** 0.5 for name in ("mu20", "mu02"))
    return Shape(
        mass,
        left,
        top,
        right,
        bottom,
        (moments["m10"] / mass + 0.5) / GRID,
        (moments["m01"] / mass + 0.5) / GRID,
        spread_x / GRID,
        spread_y / GRID,
        moments["mu11"] / mass / (spread_x * spread_y),
        float(strength.max()),
    )


def extent(profile: NDArray[np.float32]) -> tuple[float, float]:
    """Where nearly all of a row or column sum lies."""
    running = np.zeros(GRID + 1)
    profile.cumsum(out=running[1:])
    low, high = np.interp((_TAIL * running[-1], (1 - _TAIL) * running[-1]), running, _EDGES)
    return float(low), float(high)


CROP = 24
CELLS = 4
BINS = 8  # signed: the top and the bottom of a body differ
TONE_CELLS = 8

_ANGLES = np.arange(BINS) * 2 * np.pi / BINS
_DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1).astype(np.float32)


def _resampler(start: float, stop: float, inputs: int, outputs: int) -> Floats:
    """A matrix of triangular filters. What lies outside the picture counts as still."""
    pitch = (stop - start) * inputs / outputs
    centres = start * inputs + (np.arange(outputs, dtype=np.float32) + 0.5) * pitch
    width = max(pitch, 1.0)
    distance = np.abs(np.arange(inputs, dtype=np.float32) + 0.5 - centres[:, None])
    return np.asarray(np.maximum(1 - distance / width, 0) / width, np.float32)


_TO_CELLS = _resampler(0, 1, CROP, CELLS)
_POOL = np.kron(_TO_CELLS, _TO_CELLS).T.copy()
_TO_TONES = _resampler(0, 1, CROP, TONE_CELLS)
_SLOPE = (np.eye(CROP, k=1) - np.eye(CROP, k=-1)).astype(np.float32)


def space_time_hogs(slices: Floats, box: Box) -> Floats:
    """Histograms, then a coarse copy of the slices. Neither depends on overall contrast."""
    count, rows, columns = slices.shape
    down = _resampler(box.top, box.bottom, rows, CROP)
    across = _resampler(box.left, box.right, columns, CROP)
    crops = down @ slices @ across.T

    gradient = np.stack([crops @ _SLOPE.T, _SLOPE @ crops]).reshape(2, -1)
    # Each direction takes what of the gradient lies within one bin of it.
    magnitude = np.sqrt(np.square(gradient).sum(axis=0))
    votes = np.maximum(_DIRECTIONS @ gradient - _DIRECTIONS[1, 0] * magnitude, 0)
    histograms = votes.reshape(BINS * count, -1) @ _POOL
    tones = _TO_TONES @ crops @ _TO_TONES.T
    return np.concatenate([_hellinger(histograms), _hellinger(tones)])


def _hellinger(values: Floats) -> Floats:
    return np.asarray(np.sqrt(values.ravel() / (values.sum() + 1e-9)), np.float32)


_FOCUS = np.exp(-0.5 * ((np.arange(HISTORY_STEPS)[::-1] - LAG_STEPS) / 10) ** 2)
_FOCUS[:-WINDOW_STEPS] = 0
_LEAST_MASS = 0.3
_BOX_MARGIN = 1.25


def _averager(edges: list[int], steps: int) -> Floats:
    rows = np.zeros((len(edges) - 1, steps), np.float32)
    for row, start, stop in zip(rows, edges, edges[1:], strict=False):
        row[start:stop] = 1 / (stop - start)
    return rows


_TO_SLICES = _averager([0, 5, 9, 12, 15, 18, 21, 24, 27, 30, 33, 36], WINDOW_STEPS)
_TO_SPANS = _averager([0, 14, 26, 34, 40, *range(44, HISTORY_STEPS + 1, 2)], HISTORY_STEPS)
_WINDOW_SPANS = WINDOW_STEPS // 2


def describe(track: Track, aspect: float) -> Window | None:
    """None if too little moves to be worth a look."""
    if track.still_steps >= WINDOW_STEPS - 6:
        return None
    shapes = np.frombuffer(track.shapes).reshape(-1, len(NO_SHAPE))
    mass = float(shapes[:, 0] @ _FOCUS / _FOCUS.sum())
    if mass < _LEAST_MASS:
        return None

    frame = _frame(shapes, aspect)
    maps = np.array(track.maps, np.float32)
    slices = (_TO_SLICES @ maps.reshape(WINDOW_STEPS, -1)).reshape(SLICES, *maps.shape[1:])
    descriptor = np.concatenate(
        [space_time_hogs(slices, frame), _course(shapes, frame)], dtype=np.float32
    )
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
