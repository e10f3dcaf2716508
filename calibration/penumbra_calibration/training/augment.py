"""The same clip as another camera might have seen it, made on its salience."""

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.recognition.observation import FALL
from penumbra.vision.motion.salience_map import GRID, RATE_HZ
from penumbra_calibration.data.clip import Clip, Maps, Segment

_BLACKOUT_SHARE = 0.08


def augmented(clip: Clip, random: np.random.Generator, *, mirror: bool) -> Clip:
    maps = clip.maps
    speed = float(np.exp(random.uniform(-0.3, 0.2)))  # more often slower: the actors are young
    rate_hz = 5 if random.random() < 0.15 else RATE_HZ
    times = np.arange(0, maps.times[-1] / speed + 1e-6, 1 / rate_hz)
    picks = np.searchsorted(maps.times, times * speed - 0.05).clip(max=len(maps.times) - 1)
    grids = maps.grids[picks]
    if rate_hz < RATE_HZ:  # a difference over twice the time covers both motions
        grids = np.maximum(grids, maps.grids[np.maximum(picks - 1, 0)])

    warp = _warp(random, maps.aspect, mirror)
    tones = _tones(random)
    blur = random.uniform(0.4, 0.8) if warp[1, 1] < 0.75 else 0
    for grid in grids:
        warped = cv2.warpAffine(grid, warp, (GRID, GRID))
        grid[:] = cv2.LUT(cv2.GaussianBlur(warped, (0, 0), blur) if blur else warped, tones)
    # Contrast with the room differs from place to place, and between shirt and trousers.
    patches = cv2.resize(
        random.normal(0, 0.25, (5, 5)), (GRID, GRID), interpolation=cv2.INTER_CUBIC
    )
    grids = (grids * np.exp(patches).astype(np.float32)).clip(max=255).astype(np.uint8)

    segments = (Segment(each.start / speed, each.end / speed, each.label) for each in clip.segments)
    changed = Maps(times, grids, maps.disturbed[picks], maps.aspect)
    seen = Clip(clip.name, clip.room, changed, tuple(segments))
    if random.random() < _BLACKOUT_SHARE:
        _black_out(seen, random)
    return seen


def _black_out(clip: Clip, random: np.random.Generator) -> None:
    """A lamp switches and hides a fall, or anything else; then before and after show at once."""
    times, grids = clip.maps.times, clip.maps.grids
    spans = [(fall.start, fall.end) for fall in clip.labelled(FALL)]
    for start in np.arange(random.uniform(0, 5), times[-1], 6):
        if all(abs(start - fall.start) > 4 for fall in clip.labelled(FALL)):
            spans.append((start, start + random.uniform(0.3, 1.5)))
    for start, end in spans:
        first, last = np.searchsorted(times, (max(start, end - 1.6) - 0.1, end + 0.2))
        if 0 < first < last < len(times):
            grids[last] = np.maximum(grids[first - 1], grids[last])
            grids[first:last] = 0
            clip.maps.disturbed[first : last + 1] = True


def _warp(random: np.random.Generator, aspect: float, mirror: bool) -> NDArray[np.float64]:
    zoom = random.uniform(0.4, 0.75) if random.random() < 0.2 else random.uniform(0.8, 1.2)
    tilt, shear = random.normal(0, 0.08, 2)
    stretch = np.exp(random.normal(0, 0.12)) * (-1 if mirror else 1)
    linear = zoom * np.array([[stretch, (shear - tilt) / aspect], [tilt * aspect, 1]])
    centre = np.full(2, (GRID - 1) / 2)
    return np.column_stack([linear, centre - linear @ centre + random.normal(0, 2.5, 2)])


def _tones(random: np.random.Generator) -> NDArray[np.uint8]:
    """A table for another contrast and noise floor."""
    level = np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.15)) * np.exp(random.normal(0, 0.2))
    above_floor = np.sqrt(np.maximum(level**2 - random.uniform(0, 0.15) ** 2, 0))
    return np.asarray(np.minimum(above_floor, 1) * 255, np.uint8)
