"""Measures how much of a body that lies still `anonymize` covers, on real falls."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

import cv2
import numpy as np

from penumbra.anonymizer.person_finder import PersonFinder
from penumbra.anonymizer.stages import find_cover
from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame, Pixels
from penumbra.deidentify.shapes import bounds, solid
from penumbra.deidentify.voxels import Mask, colour_of, grey, resized, stretched
from penumbra.vision.bodies.crops import picture_of
from penumbra_calibration.data.clip import Segment
from penumbra_calibration.data.conditions import at_rate
from penumbra_calibration.data.manifest import SEGMENTS_FILE, Entry, read_manifest
from penumbra_calibration.looks.stills import empty_room, person_mask

#: Clips are thinned to this. A view's background is learned from fewer pictures still.
RATE_HZ = 2
_TRUTH_RATE_HZ = 2 * RATE_HZ
HOLD_S = 60
_VISIT_S = 6
_NOISE_SIGMA, _NOISY_COPIES = 2, 7
_LIES_FOR_S = 2.0  # after a fall, where no label says when they get up
_SAME_GREY = 10


@dataclass(frozen=True, eq=False)
class Fallen:
    """A clip up to the last picture in which its person lies, and their body in that picture."""

    entry: Entry
    pictures: list[Pixels] = field(repr=False)
    #: From the labels and the pictures before the fall. None if those do not single it out.
    body: Mask | None = field(repr=False)

    def held(self) -> list[Frame]:
        """The fall, and then a minute without any movement."""
        return _frames([*self.pictures, *self._last_picture(HOLD_S * RATE_HZ)])

    def visited(self) -> list[Frame]:
        """The last picture alone, which a drawn visitor crosses. The body never moves."""
        pictures = [each.copy() for each in self._last_picture(_VISIT_S * RATE_HZ)]
        rows, columns = pictures[0].shape[:2]
        stops = np.linspace(-0.1, 1.1, len(pictures)) * columns
        for picture, x in zip(pictures, stops.astype(int).tolist(), strict=True):
            cv2.line(picture, (x, rows // 4), (x, 3 * rows // 4), (200, 40, 200), rows // 10)
        return _frames(pictures)

    def _last_picture(self, count: int) -> list[Pixels]:
        last = self.pictures[-1]
        noise = np.random.default_rng(0).normal(
            0, _NOISE_SIGMA, (_NOISY_COPIES, *last.shape[:2], 1)
        )
        copies = np.rint(last + noise.astype(np.float32)).clip(0, 255).astype(np.uint8)
        return [copies[index % _NOISY_COPIES] for index in range(count)]


@dataclass(frozen=True)
class BodyCover:
    """How one clip fared."""

    clip: str
    body: float  #: the share of it that is covered, in the worst frame
    rest: float  #: the share of all else that is covered, in the last frame


def cover_of(fall: Fallen, frames: list[Frame], finder: PersonFinder | None) -> BodyCover:
    """Over the frames that show the last picture."""
    assert fall.body is not None
    masks = [plane.safety | plane.cut for plane in find_cover(frames, finder) for _ in plane.frames]
    held = [stretched(mask, fall.body.shape) for mask in masks[-HOLD_S * RATE_HZ :]]
    least = min(float(mask[fall.body].mean()) for mask in held)
    return BodyCover(fall.entry.name, least, float(held[-1][~fall.body].mean()))


def falls_in(folder: Path) -> list[Entry]:
    """Each with its segments up to the `lie` that follows its fall."""
    if not (folder / SEGMENTS_FILE).exists():
        with (folder / "clips.csv").open() as table:
            return [_from_times(folder, row) for row in csv.DictReader(table) if _is_fall(row)]
    falls = []
    for entry in read_manifest(folder):
        labels = [segment.label for segment in entry.segments]
        if "fall" in labels:
            segments = entry.segments[: labels.index("fall") + 2]
            falls.append(Entry(entry.name, entry.path, entry.room, segments))
    return falls


def fallen(entry: Entry) -> Fallen:
    *before, fall, lie = entry.segments
    frames = at_rate(VideoFile(entry.path), _TRUTH_RATE_HZ)
    timed = [
        (frame.t, resized(colour_of(frame), picture_of(frame).shape[::-1]))
        for frame in takewhile(lambda frame: frame.t <= lie.end, frames)
    ]

    def between(start: float, end: float) -> list[Pixels]:
        return [grey(picture) for t, picture in timed if start <= t <= end]

    room = empty_room([(each.label, between(each.start, each.end)) for each in (*before, fall)])
    pictures = [picture for _, picture in timed]
    found = person_mask(grey(pictures[-1]), room)
    falling = between(fall.start, fall.end)
    body = _without_earlier_place(found[0], pictures[-1], falling) if found else None
    return Fallen(entry, pictures[::-2][::-1], body)


def _without_earlier_place(changed: Mask, last: Pixels, falling: list[Pixels]) -> Mask:
    """Where they stood has changed too. It has the room's colours, and shows during the fall."""
    labels = np.where(changed, cv2.GC_PR_FGD, cv2.GC_BGD).astype(np.uint8)
    cv2.setRNGSeed(1)
    models = np.zeros((1, 65)), np.zeros((1, 65))
    cv2.grabCut(last, labels, (0, 0, 0, 0), *models, 2, cv2.GC_INIT_WITH_MASK)
    steps = [cv2.blur(cv2.absdiff(each, grey(last)), (5, 5)) for each in falling]
    is_room = (labels != cv2.GC_PR_FGD) & (np.min(steps, axis=0) < _SAME_GREY)
    thick = cv2.morphologyEx((changed & ~is_room).view(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5)))
    # Only rows above all the rest go, as grey clothes can have the room's colours too.
    body = solid(changed, 1)
    body[: bounds(thick > 0)[1]] = False
    return body


def _is_fall(row: dict[str, str]) -> bool:
    return row["label"] == "fall"


def _from_times(folder: Path, row: dict[str, str]) -> Entry:
    start, end = float(row["fall_start_s"]), float(row["fall_end_s"])
    parts = (0, start, "walk"), (start, end, "fall"), (end, end + _LIES_FOR_S, "lie")
    return Entry(row["file"], folder / row["file"], row["room"], tuple(Segment(*p) for p in parts))


def _frames(pictures: Iterable[Pixels]) -> list[Frame]:
    def frame(index: int, picture: Pixels) -> Frame:
        return Frame(index / RATE_HZ, grey(picture), lambda: picture)

    return [frame(*each) for each in enumerate(pictures)]
