"""Adds a second mover to a clip, made from the clip's own salience."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.vision.motion.salience_map import GRID
from penumbra_calibration.data.clip import NOBODY, Clip, Segment


def companion(clip: Clip, random: np.random.Generator) -> Clip:
    """Another person, who does the same a few seconds later."""
    times = clip.maps.times
    late = min(int(np.searchsorted(times, random.uniform(1.5, 4))), len(times) - 1)
    grids = np.roll(_elsewhere(clip.maps.grids, random, random.uniform(0.8, 1.2)), late, axis=0)
    grids[:late] = 0
    delay = float(times[late] - times[0])
    segments = [Segment(each.start + delay, each.end + delay, each.label) for each in clip.segments]
    return replace(clip, maps=replace(clip.maps, grids=grids), segments=tuple(segments))


def reflection(clip: Clip, random: np.random.Generator) -> Clip:
    """A shadow, or an image in a door. It slides off its surface as if it fell."""
    across, down = np.meshgrid(*[np.linspace(-1, 1, GRID)] * 2)
    angle = random.uniform(0, 2 * np.pi)
    surface = np.cos(angle) * across + np.sin(angle) * down < random.uniform(-0.3, 0.7)
    grids = _elsewhere(clip.maps.grids, random, random.uniform(0.2, 0.42)) * surface
    whole = Segment(0, float(clip.maps.times[-1]), NOBODY)
    return replace(clip, maps=replace(clip.maps, grids=grids), segments=(whole,))


def _elsewhere(
    grids: NDArray[np.uint8], random: np.random.Generator, gain: float
) -> NDArray[np.uint8]:
    zoom = random.uniform(0.6, 1.15)
    linear = zoom * np.array([[random.choice((-1, 1)), 0], [0, 1]])
    centre = np.full(2, (GRID - 1) / 2)
    shift = (random.choice((-1, 1)) * random.uniform(5, 22), 20 * (zoom - 1) + random.normal(0, 3))
    warp = np.column_stack([linear, centre - linear @ centre + shift])
    moved = (cv2.warpAffine(grid, warp, (GRID, GRID)) for grid in grids)
    return np.array([cv2.convertScaleAbs(grid, alpha=gain) for grid in moved], np.uint8)
