"""What the model is told about a track: HOG-S of its window, and the course of its shape."""

from dataclasses import dataclass
from struct import pack

import numpy as np

from penumbra.common.geometry import Box
from penumbra.recognition import _kernel, hogs
from penumbra.recognition.hogs import Floats
from penumbra.recognition.tracks import HISTORY_STEPS, WINDOW_STEPS, Track
from penumbra.vision.motion.salience_map import RATE_HZ

#: A window is about the moment this many steps before its end: what follows tells what it was.
LAG_STEPS = _kernel.LAG_STEPS
_SLICE_STEPS = bytes([5, 4, 3, 3, 3, 3, 3, 3, 3, 3, 3])
SLICES = len(_SLICE_STEPS)

HOGS_LENGTH = hogs.length(SLICES)
LENGTH = HOGS_LENGTH + _kernel.COURSE_LENGTH + 1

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


def describe(track: Track, aspect: float, strongest: float) -> Window | None:
    """None if too little moves to be worth a look. `strongest` is of all tracks."""
    if track.still_steps >= WINDOW_STEPS - 6:
        return None
    if (found := _kernel.course(track.shapes, aspect)) is None:
        return None
    mass, frame, (before, during, after), course = found
    gradients = hogs.space_time_hogs(track.maps, _SLICE_STEPS, Box(*frame))
    # A shadow or a reflection has a person's shape, but is much fainter than the person.
    faintness = min(6 * (1 - track.strength / max(strongest, 1e-6)), 4)
    descriptor = np.frombuffer(b"".join((gradients.data, course, pack("f", faintness))), np.float32)
    return Window(track.number, mass, Box(*before), Box(*during), Box(*after), descriptor)
