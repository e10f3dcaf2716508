"""Outlines upright people by the paper's algorithm 1: detect, track, and cut.

A tube is one person's boxes, stacked in time.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from penumbra.anonymizer.colours import ColourModel
from penumbra.anonymizer.detectors import find_people
from penumbra.anonymizer.graph_cut import segment
from penumbra.anonymizer.patch_tracker import PatchTracker
from penumbra.anonymizer.planes import Plane
from penumbra.capture.frame import Pixels
from penumbra.common.geometry import Box
from penumbra.deidentify.shapes import bounds
from penumbra.deidentify.voxels import DEPTH, SIDE, Mask, grey, slices

_DETECT_EVERY = 40  # frames
_BLOCK_PLANES = 4
_SAME_PERSON_IOU = 0.3
_FRAMES_UNDETECTED = 2 * _DETECT_EVERY  # after which a track is dropped


@dataclass(eq=False)
class _Person:
    """Someone who is being tracked."""

    tracker: PatchTracker
    colours: ColourModel
    detected_at: int
    is_lost: bool = False
    #: The voxels in their boxes, for the planes of the current block.
    tube: dict[Plane, Mask] = field(default_factory=dict)
    #: Their labels in the plane that the block shares with the one before.
    shared: Mask | None = None


def with_people_cut_out(planes: Iterable[Plane]) -> Iterator[Plane]:
    """The same planes, each once its `cut` is final."""
    people: list[_Person] = []
    block: list[Plane] = []
    for number, plane in enumerate(planes):
        for index, scaled in enumerate(plane.frames, start=number * DEPTH):
            _update(people, scaled.picture, index)
            for person in people:
                if not person.is_lost:
                    boxes = person.tube.setdefault(plane, np.zeros_like(plane.cut))
                    boxes[slices(person.tracker.box, boxes.shape)] = True
        block.append(plane)
        if len(block) == _BLOCK_PLANES:
            for person in people:
                _cut(person)
            people = [person for person in people if not person.is_lost]
            yield from block[:-1]
            block = block[-1:]
    for person in people:
        _cut(person)
    yield from block


def _update(people: list[_Person], picture: Pixels, index: int) -> None:
    luma = grey(picture)
    for person in people:
        person.is_lost = (
            person.is_lost
            or index - person.detected_at > _FRAMES_UNDETECTED
            or not person.tracker.follow(luma)
        )
    if index % _DETECT_EVERY:
        return
    for box in (detection.box for detection in find_people(picture)):
        # Unlike the paper, a known person's colours are learned again: the room behind changes.
        tracker, colours = PatchTracker(luma, box), ColourModel.from_grabcut(picture, box)
        if known := _tracked_at(box, people):
            known.tracker, known.colours, known.detected_at = tracker, colours, index
        else:
            people.append(_Person(tracker, colours, index))


def _tracked_at(box: Box, people: list[_Person]) -> _Person | None:
    near = [p for p in people if not p.is_lost and p.tracker.box.iou(box) > _SAME_PERSON_IOU]
    return max(near, key=lambda person: person.tracker.box.iou(box), default=None)


def _cut(person: _Person) -> None:
    planes, tube = list(person.tube), np.array(list(person.tube.values()))
    if not tube.any():
        person.is_lost = True  # out of the picture
        return
    x, y, width, height = bounds(tube.max(axis=0))
    voxels = np.s_[..., y : y + height, x : x + width]
    pixels = np.s_[y * SIDE : (y + height) * SIDE, x * SIDE : (x + width) * SIDE]
    pictures = np.array([plane.frames[end].picture[pixels] for plane in planes for end in (0, -1)])
    first = None if person.shared is None else person.shared[voxels]
    labels = np.zeros_like(tube)
    labels[voxels] = segment(pictures, tube[voxels], person.colours, first)
    for plane, found in zip(planes, labels, strict=True):
        plane.cut |= found
    person.tube, person.shared = {planes[-1]: tube[-1]}, labels[-1]
