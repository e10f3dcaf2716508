"""The size, place and lean of one body's salience at one moment."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.privacy.salience_map import GRID

_EDGES = np.arange(GRID + 1) / GRID
_TAIL = 0.025  # of the mass, left outside each side of the box


class Shape(NamedTuple):
    """In picture fractions."""

    mass: float
    left: float
    top: float
    right: float
    bottom: float
    x: float
    y: float
    spread_x: float
    spread_y: float
    lean: float  #: the correlation of x and y
    strength: float  #: the highest salience, from 0 to 1


NO_SHAPE = Shape(*[0.0] * len(Shape._fields))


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
