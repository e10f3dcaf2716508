"""How fast somebody walks, in their own heights a second, so that distance makes no difference."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from statistics import median

from penumbra.common.geometry import Box

_STRIDE_S = 1.0  # over a whole stride, the swing of the legs cancels out
_FEWEST_STRIDES = 5  # they overlap
_MOST_GROWTH = 1.15


def pace_of(path: Sequence[tuple[float, Box]], aspect: float) -> float | None:
    """None unless they crossed the picture, whole, for long enough.

    Whoever grows or shrinks walks towards the camera or away, at a speed that one lens cannot tell.
    """
    path = [(t, box) for t, box in path if not box.touches_edge() and box.top > 0]
    times, paces = [t for t, _ in path], []
    for t, box in path:
        if (index := bisect_left(times, t + _STRIDE_S)) == len(path):
            break
        later_t, later = path[index]
        short, tall = sorted((box.height, later.height))
        if later_t - t < 2 * _STRIDE_S and tall < _MOST_GROWTH * short:
            across = (later.centre[0] - box.centre[0]) * aspect
            moved = math.hypot(across, later.bottom - box.bottom)
            paces.append(moved / tall / (later_t - t))
    return median(paces) if len(paces) >= _FEWEST_STRIDES else None
