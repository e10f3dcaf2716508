"""Single pictures from labelled video, each with the person's mask and posture."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Pixels
from penumbra.common.geometry import Box
from penumbra.vision.bodies.crops import picture_of
from penumbra_calibration.data.clip import NOBODY, Segment
from penumbra_calibration.data.conditions import at_rate
from penumbra_calibration.data.manifest import Entry

FLOOR, FURNITURE, UPRIGHT = "floor", "furniture", "upright"

#: For each label: the posture, the part of a segment that surely has it, and seconds to a still.
_POSTURES = {
    "lie": (FLOOR, 0.0, 1.0, 1.5),
    "get_up": (FLOOR, 0.1, 0.5, 0.5),
    "lie_down": (FLOOR, 0.55, 0.9, 0.5),
    "sit": (FURNITURE, 0.0, 1.0, 1.2),
    "sit_down": (FURNITURE, 0.8, 1.0, 1.0),
    "stand": (UPRIGHT, 0.1, 0.9, 2.0),
    "walk": (UPRIGHT, 0.1, 0.9, 2.0),
    "bend": (UPRIGHT, 0.15, 0.85, 0.6),
}
_MOST_OF_A_SEGMENT = 5
_CLEAN_AFTER_S = 6.0  # of walking or absence; with less, a trace of the person stays in the room
_LEAST_AREA, _MOST_AREA = 0.006, 0.35


@dataclass(frozen=True, eq=False)
class Person:
    mask: NDArray[np.bool_] = field(repr=False)
    posture: str
    label: str = ""
    distinct: bool = True  #: stands out from the room well enough to be cut out whole

    @property
    def box(self) -> Box:
        left, top, width, height = cv2.boundingRect(self.mask.view(np.uint8))
        rows, columns = self.mask.shape
        return Box(left / columns, top / rows, (left + width) / columns, (top + height) / rows)


@dataclass(frozen=True, eq=False)
class Still:
    picture: Pixels = field(repr=False)
    people: tuple[Person, ...]
    rooms: frozenset[str]  #: all real rooms that gave it pixels
    clip: str = ""
    focus: Box | None = None  #: what to look at, if that is not the first person


def stills_of(entry: Entry, lying_on_furniture: Collection[int] = ()) -> Iterator[Still]:
    """The empty room comes first, if it can be made out. The numbers count its segments."""
    frames = [(frame.t, picture_of(frame)) for frame in at_rate(VideoFile(entry.path), 4)]

    def within(segment: Segment, first: float = 0, last: float = 1) -> list[Pixels]:
        start, end = (
            segment.start + each * (segment.end - segment.start) for each in (first, last)
        )
        return [picture for t, picture in frames if start <= t <= end]

    room = empty_room([(segment.label, within(segment)) for segment in entry.segments])
    rooms = frozenset([entry.room])
    walked_s = sum(
        each.end - each.start for each in entry.segments if each.label in (NOBODY, "walk")
    )
    if walked_s > _CLEAN_AFTER_S:
        yield Still(room, (), rooms, entry.name)
    for number, segment in enumerate(entry.segments):
        if segment.label not in _POSTURES:
            continue
        posture, first, last, every_s = _POSTURES[segment.label]
        pictures = within(segment, first, last)
        count = min(int(len(pictures) / (4 * every_s)) + 1, _MOST_OF_A_SEGMENT)
        for picture in _spread(pictures[::-1], count):
            if found := person_mask(picture, room):
                held = FURNITURE if number in lying_on_furniture else posture
                person = Person(found[0], held, segment.label, found[1])
                yield Still(picture, (person,), rooms, entry.name)


def left_behind(entry: Entry) -> Iterator[Still]:
    """The room after everybody has left, with its focus on each thing that they have moved."""
    if entry.segments[-1].label != NOBODY:
        return
    frames = iter(VideoFile(entry.path))
    first, last = picture_of(next(frames)), picture_of(deque(frames, maxlen=1)[0])
    changed = cv2.medianBlur(cv2.absdiff(last, first), 5) > 12
    count, parts = cv2.connectedComponents(cv2.dilate(changed.view(np.uint8), np.ones((9, 9))))
    for mask in (parts == number for number in range(1, count)):
        if 2 * _LEAST_AREA < mask.mean() < _MOST_AREA:
            focus = Person(mask, "").box
            yield Still(last, (), frozenset([entry.room]), entry.name, focus)


def _spread(pictures: list[Pixels], count: int) -> list[Pixels]:
    return [pictures[index * len(pictures) // count] for index in range(count if pictures else 0)]


def empty_room(segments: list[tuple[str, list[Pixels]]]) -> Pixels:
    """The median of pictures in which the person is away or somewhere else each time."""
    counts = {NOBODY: 14, "walk": 7, "fall": 4}
    chosen = [
        picture
        for label, pictures in segments
        for picture in _spread(pictures, min(counts.get(label, 2), 3 * len(pictures)))
    ]
    return np.asarray(np.median(_spread(chosen, min(len(chosen), 31)), axis=0), np.uint8)


def person_mask(picture: Pixels, room: Pixels) -> tuple[NDArray[np.bool_], bool] | None:
    now, before = (np.log(cv2.blur(each, (3, 3)) + np.float32(20)) for each in (picture, room))
    step = now - before
    change = np.abs(step - np.median(step[::4, ::4]))
    marked = cv2.morphologyEx((change > 0.15).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3)))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))
    marked = cv2.morphologyEx(marked, cv2.MORPH_CLOSE, disc)
    count, parts = cv2.connectedComponents(cv2.dilate(marked, disc))
    weights = np.bincount(parts.ravel(), (change * marked).ravel(), count)
    mask = (parts == weights.argmax()) & (marked > 0)
    if not _LEAST_AREA < mask.mean() < _MOST_AREA or weights.max() < 0.6 * weights.sum():
        return None
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    whole = len(outlines) == 1 and not (mask[[0, -1]].any() or mask[:, [0, -1]].any())
    return mask, whole and float(np.median(change[mask])) > 0.42
