"""How fast somebody walks, in their own heights a second, so that distance makes no difference."""

from collections.abc import Sequence
from statistics import median, quantiles

from penumbra.common.geometry import Box

#: Of their height, about a step. A set time instead would make dawdling count, and hide a change.
_STEP = 0.4
_FEWEST_STEPS = 3  # they overlap
_MOST_GROWTH = 1.5  # beyond it they walk towards the camera, at a speed that one lens cannot tell
_SMOOTHED = 5  # boxes, since arms and legs swing
_SIDE = 0.02


def pace_of(path: Sequence[tuple[float, Box]], aspect: float) -> float | None:
    """The speed of their brisker steps across the picture. None if they took none."""
    seen = [
        (t, box.centre[0] * aspect, box.height)
        for t, box in path
        if box.top > 0 and min(box.left, 1 - box.right) >= _SIDE
    ]
    spans = (seen[n : n + _SMOOTHED] for n in range(len(seen) - _SMOOTHED + 1))
    points = [tuple(map(median, zip(*span, strict=True))) for span in spans]
    paces = []
    for number, (t, x, height) in enumerate(points):
        for later_t, later_x, later_height in points[number + 1 :]:
            short, tall = sorted((height, later_height))
            if abs(later_x - x) > _STEP * tall:
                if tall < _MOST_GROWTH * short and later_t > t:
                    paces.append(abs(later_x - x) / tall / (later_t - t))
                break
    return quantiles(paces, n=10, method="inclusive")[-1] if len(paces) >= _FEWEST_STEPS else None
