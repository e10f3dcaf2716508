"""All that a second check tells the rest of the node."""

from dataclasses import dataclass

KINDS = ("floor", "bed", "seated", "upright", "nobody", "screen")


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
