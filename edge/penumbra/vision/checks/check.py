"""All that a second check tells the rest of the node."""

from dataclasses import dataclass

from penumbra.common.geometry import Box
from penumbra.vision.bodies.crops import square_around

KINDS = ("floor", "bed", "seated", "upright", "nobody", "screen")
_CONTEXT = 1.8
_LEAST_SIDE = 0.55  # of the picture's shorter side


@dataclass(frozen=True)
class Check:
    """What the second check made of one place. The six probabilities add up to 1."""

    floor: float  #: someone lies, sits or kneels on it
    bed: float  #: someone lies in or on a bed, or on a sofa
    seated: float  #: on a chair, an armchair, a sofa or a wheelchair, perhaps reclining
    upright: float
    nobody: float  #: an empty room, laundry, bedding or a pet
    screen: float  #: what is shown is on a television or a monitor
    clear: bool = True  #: False if it was too dark or grainy for seeing nobody to mean anything


def checked_square(box: Box, aspect: float) -> Box:
    """The part of the picture that a check of this box takes in."""
    least = _LEAST_SIDE * min(aspect, 1) / _CONTEXT
    y, half = box.centre[1], max(box.height, least) / 2
    return square_around(Box(box.left, y - half, box.right, y + half), aspect, _CONTEXT)
