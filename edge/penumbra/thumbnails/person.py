"""Sketches for the `person` style: someone de-identified, in a room reduced to a few greys.

The room is reduced whether or not a person is found in it, so a miss uncovers nothing.
"""

import logging
import os
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field

import cv2
import numpy as np

from penumbra.capture.frame import Frame, Pixels
from penumbra.deidentify.difference import Reference
from penumbra.deidentify.methods import DEFAULT_METHOD, RECIPES
from penumbra.deidentify.obscure import BlurInput, obscure
from penumbra.deidentify.shapes import solid
from penumbra.deidentify.voxels import (
    SIDE,
    Mask,
    colour_of,
    grey,
    resized,
    stretched,
    voxels_touching,
    working_size,
)
from penumbra.thumbnails.strip import fitted_size
from penumbra.vision.motion.salience_map import SalienceMap

_log = logging.getLogger(__name__)

_PERIOD_S = 0.25
_KEPT = 80  # sketches
_FURTHEST_S = 0.6  # between a moment and the sketch that stands for it
_PIXELS = 160 * 120
_ROOM_CELLS, _ROOM_GREYS = 16, 8
_ROOM_DARKEST, _ROOM_BRIGHTEST = 40, 200
_BODY_MOTION = 64  # in a salience map; shadows are fainter
_LAST_MOTION_S = 0.9
_SKETCH_AFTER_MOTION_S = 3.0
_ROOM_RATE, _UNDER_PERSON_RATE = 0.1, 0.005  # at which the empty room is learned, for each sketch
_LARGEST_PERSON = 0.5  # of the view
_OUTLINE = (0, 200, 255)


@dataclass(frozen=True, eq=False)
class Sketch:
    t: float
    picture: Pixels = field(repr=False)
    shows_person: bool


class Sketcher:
    """Turns each frame into a sketch. The only picture that it keeps is of the empty room."""

    def __init__(self) -> None:
        self._room: cv2.typing.MatLike | None = None
        self._moved_at = np.empty(0)

    def sketch(self, frame: Frame, salience_map: SalienceMap) -> Sketch | None:
        """None while nothing moves, and when the room cannot be told from a person."""
        picture = resized(colour_of(frame), working_size(frame, _PIXELS))
        person = self._find_person(picture, salience_map)
        if person is None:
            return None
        source = BlurInput(picture, [picture], np.zeros(1))
        drawn = obscure(_reduced(picture), source, person, RECIPES[DEFAULT_METHOD], os.urandom)
        outlines, _ = cv2.findContours(
            stretched(person, drawn.shape).view(np.uint8),
            cv2.RETR_EXTERNAL,
            cv2.CHAIN_APPROX_SIMPLE,
        )
        cv2.drawContours(drawn, outlines, -1, _OUTLINE)
        return Sketch(frame.t, drawn, bool(outlines))

    def _find_person(self, picture: Pixels, salience_map: SalienceMap) -> Mask | None:
        voxels = picture.shape[1] // SIDE, picture.shape[0] // SIDE
        if self._room is None or self._room.shape != picture.shape or salience_map.disturbed:
            self._room = picture.astype(np.float32)
            self._moved_at = np.full(voxels[::-1], -np.inf)
            return None
        difference = Reference(np.asarray(self._room, np.uint8)).compare(picture)
        if difference.is_upheaval:
            self._room = None
            return None
        self._moved_at[resized(salience_map.grid, voxels) >= _BODY_MOTION] = salience_map.t
        moved_last = self._moved_at.max()
        changed = voxels_touching(difference.pixels)
        # What has changed but was not among the last to move is a chair, or a place just left.
        person = solid(changed & (self._moved_at > moved_last - _LAST_MOTION_S), 2)
        under_person = stretched(person, picture.shape)
        for where, rate in ((~under_person, _ROOM_RATE), (under_person, _UNDER_PERSON_RATE)):
            cv2.accumulateWeighted(picture, self._room, rate, where.view(np.uint8))
        if salience_map.t - moved_last > _SKETCH_AFTER_MOTION_S or person.mean() > _LARGEST_PERSON:
            return None
        return person


class SketchWorker:
    """Sketches on a thread of its own, and skips frames while that is busy: nobody waits for it."""

    def __init__(self) -> None:
        self._sketcher = Sketcher()
        self._sketches: deque[Sketch] = deque(maxlen=_KEPT)
        self._worker = ThreadPoolExecutor(1, "thumbnail")
        self._pending: Future[Sketch | None] | None = None
        self._due_t = -np.inf
        self._has_failed = False

    def push(self, frame: Frame, salience_map: SalienceMap) -> None:
        self._collect()
        if self._pending is None and frame.t >= self._due_t:
            self._due_t = max(self._due_t, frame.t - _PERIOD_S / 2) + _PERIOD_S
            self._pending = self._worker.submit(self._sketcher.sketch, frame, salience_map)

    def pictures_at(self, moments: Sequence[float]) -> list[tuple[float, Pixels]] | None:
        """The nearest sketches and their times; None unless the last moment has one of a person."""
        self._collect()
        if not self._sketches:
            return None
        chosen = [min(self._sketches, key=lambda each: abs(each.t - t)) for t in moments]
        if abs(chosen[-1].t - moments[-1]) > _FURTHEST_S or not chosen[-1].shows_person:
            return None
        recent = [each for each in chosen if each.t >= moments[0] - _FURTHEST_S]
        chosen = [recent[0]] * (len(chosen) - len(recent)) + recent
        if len({each.picture.shape for each in chosen}) > 1:
            return None  # the camera changed its size
        return [(each.t, each.picture) for each in chosen]

    def catch_up(self) -> None:
        if self._pending:
            wait([self._pending])

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _collect(self) -> None:
        if self._pending is None or not self._pending.done():
            return
        finished, self._pending = self._pending, None
        if error := finished.exception():
            if not self._has_failed:
                # Only its type: an exception's text can quote an array.
                _log.error("A sketch failed (%s); thumbnails show salience", type(error).__name__)
            self._has_failed = True
        elif sketch := finished.result():
            self._sketches.append(sketch)


def _reduced(picture: Pixels) -> Pixels:
    """On a fixed grid, so that no sum of sketches can sharpen it."""
    rows, columns = picture.shape[:2]
    cells = resized(grey(picture), fitted_size(columns / rows, _ROOM_CELLS))
    step = (_ROOM_BRIGHTEST - _ROOM_DARKEST) // (_ROOM_GREYS - 1)
    shades = (cells // (256 // _ROOM_GREYS) * step + _ROOM_DARKEST).astype(np.uint8)
    return np.repeat(resized(shades, (columns, rows))[..., None], 3, axis=2)
