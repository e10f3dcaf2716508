"""All that the still body tells the rest of the node, and all that it can be asked."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from penumbra.common.geometry import Box
from penumbra.vision.checks.check import Check


@dataclass(frozen=True)
class Look:
    """What the encoder made of one place. The three postures add up to 1."""

    t: float  #: of the picture
    person: float  #: from 0 to 1: that anybody is there
    floor: float  #: lying, sitting or kneeling on it
    furniture: float
    upright: float
    box: Box  #: of the person, or else of the place
    clear: bool = True  #: False if it was too dark or grainy for seeing nobody to mean anything
    cut_off: bool = False  #: the person reaches out of the crop, into more of the picture


@dataclass(frozen=True, eq=False)
class Body:
    """Something that stays in one place and is not part of the room. It may be a bag."""

    number: int
    box: Box  #: of the person, if a look has found one
    place: Box  #: of its silhouette, or of the site that it stands for
    since: float  #: when it came here
    unchanged_since: float
    arrived: bool  #: it was seen moving to this place
    #: The share of its box that differs from the remembered room. None if that means nothing:
    #: the room behind it was never seen, or the light has changed since.
    filled: float | None
    look: Look | None = None  #: the mean of the looks since it last changed
    looks: int = 0  #: how many those are; 0 if `look` is from before the change
    #: Filled and binary, on the salience grid.
    silhouette: NDArray[np.bool_] | None = field(default=None, repr=False)
    check: Check | None = None  #: the latest since it came here
    checked_t: float = 0.0  #: of that check's picture

    def is_at(self, box: Box) -> bool:
        return max(self.box.overlap(box), self.place.overlap(box)) > 0.3


@dataclass(frozen=True)
class Watch:
    """Asks that a place be reported as a body, whatever is or is not there."""

    box: Box
    closely: bool  #: an alert depends on it
    fell_t: float = -math.inf  #: a second check from before then is out of date


@dataclass(frozen=True)
class Question:
    """Asks for one look at a box as it was at a time in the last few seconds."""

    t: float
    box: Box


@dataclass(frozen=True)
class Scene:
    bodies: tuple[Body, ...] = ()
    answers: tuple[tuple[Question, Look], ...] = ()
    #: The tracks that hide the room behind them, as a body does and a beam of light does not.
    solid: frozenset[int] = frozenset()
    can_look: bool = False
    can_check: bool = False
    relit: bool = False  #: the light has just changed, and may show somebody new
