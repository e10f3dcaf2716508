"""Crops as the node would cut them, seen through worse cameras, with a label for each patch."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Pixels
from penumbra.common.geometry import Box
from penumbra.vision.bodies.crops import crop, cut, picture_of, square_around
from penumbra.vision.bodies.encoder import PATCHES
from penumbra_calibration.data.conditions import at_rate
from penumbra_calibration.looks.montage import Montage, Surface
from penumbra_calibration.looks.stills import FLOOR, FURNITURE, UPRIGHT, Still

POSTURES = (FLOOR, FURNITURE, UPRIGHT)
BACKGROUND, UNSURE = len(POSTURES), -1

#: Further crops for each real still.
_ON_SURFACES, _FURNISHED, _DRAWN, _NOBODY, _ELSEWHERE = 0.4, 0.8, 0.45, 0.2, 0.25
_LEGS = 0.2
_CROPS_OF_A_VIDEO, _CROPS_OF_A_THING = 4, 8


@dataclass(frozen=True, eq=False)
class Example:
    crop: Pixels = field(repr=False)
    #: For each patch: the index of a posture, `BACKGROUND` or `UNSURE`.
    patches: NDArray[np.int8] = field(repr=False)
    posture: int  #: of whoever it is cut round, or `BACKGROUND`
    rooms: frozenset[str]
    source: str


def examples(
    stills: Sequence[Still], surfaces: Sequence[Surface], seed: int = 0
) -> Iterator[Example]:
    random = np.random.default_rng(seed)
    montage = Montage(stills, random)
    for still in stills:
        made = [("real", still)]
        if still.people and still.people[0].posture == FURNITURE:
            made *= 2  # they are the fewest
        if surfaces and random.random() < _ON_SURFACES:
            made.append(
                ("surface", montage.on_surface(surfaces[int(random.integers(len(surfaces)))]))
            )
        if random.random() < _FURNISHED:
            made.append(("furnished", montage.furnished(drawn=False)))
        if random.random() < _DRAWN:
            made.append(("drawn", montage.furnished(drawn=True)))
        if random.random() < _NOBODY:
            made.append(("nobody", montage.nobody()))
        for source, each in made:
            focus = each.focus or (each.people[0].box if each.people else _anywhere(random))
            if focus.area:
                yield _example(each, focus, source, random)
        if random.random() < _ELSEWHERE:
            yield _example(still, _anywhere(random), "elsewhere", random)


def legs(stills: Sequence[Still]) -> Iterator[Example]:
    """People cut off by the top of the picture, whose feet alone might pass for a body."""
    random = np.random.default_rng(1)
    for still in stills:
        if still.people and still.people[0].posture != FLOOR and random.random() < _LEGS:
            box, aspect = still.people[0].box, still.picture.shape[1] / len(still.picture)
            top, side = box.top + random.uniform(0.3, 0.7) * box.height, random.uniform(0.3, 0.6)
            left = box.centre[0] - random.uniform(0.1, 0.9) * side / aspect
            square = Box(left, top, left + side / aspect, top + side)
            yield _cut_example(still, square, "legs", random)


def things(stills: Iterable[Still]) -> Iterator[Example]:
    """Moved chairs, doors and blankets: what the node most often looks at in vain."""
    random = np.random.default_rng(3)
    for still in stills:
        for _ in range(_CROPS_OF_A_THING):
            yield _example(still, still.focus or _anywhere(random), "things", random)


def unlabelled(videos: Sequence[Path]) -> Iterator[Example]:
    """Crops of any video. They bring other rooms, things and clothes; the head labels them."""
    random = np.random.default_rng(2)
    for video in videos:
        pictures = [picture_of(frame) for frame in islice(at_rate(VideoFile(video), 1), 3)]
        for picture in (pictures * _CROPS_OF_A_VIDEO)[:_CROPS_OF_A_VIDEO]:
            square = square_around(_anywhere(random), picture.shape[1] / len(picture))
            patches = np.full(PATCHES**2, UNSURE, np.int8)
            yield Example(crop(picture, square), patches, UNSURE, frozenset(), "unlabelled")


def _anywhere(random: np.random.Generator) -> Box:
    x, y = random.uniform(0, 1), random.uniform(0.2, 1)
    return Box(x, y, x, y).grown(random.uniform(0.08, 0.3))


def _example(still: Still, focus: Box, source: str, random: np.random.Generator) -> Example:
    rows, columns = still.picture.shape
    x, y = random.normal(0, 0.1, 2) * (focus.width, focus.height)
    moved = Box(focus.left + x, focus.top + y, focus.right + x, focus.bottom + y)
    lot = random.random()
    context = 4 if lot < 0.12 else random.uniform(1.25, 2.1)
    square = square_around(moved, columns / rows, context)
    if lot > 0.88:  # the picture's edge cuts them, or the camera is close
        side = random.uniform(0.45, 0.8) * square.height
        width = side * rows / columns
        left = focus.centre[0] - width * random.uniform(0.1, 0.9)
        top = focus.top - side * random.uniform(0.05, 0.6)
        left, top = np.clip(left, 0, max(1 - width, 0)), np.clip(top, 0, max(1 - side, 0))
        square = Box(left, top, left + width, top + side)
    return _cut_example(still, square, source, random)


def _cut_example(still: Still, square: Box, source: str, random: np.random.Generator) -> Example:
    patches = np.full((PATCHES, PATCHES), BACKGROUND, np.int8)
    for person in still.people[::-1]:
        mask = cut(person.mask.view(np.uint8) * np.uint8(255), square)
        cover = cv2.resize(mask, patches.shape, interpolation=cv2.INTER_AREA) / 255
        near = cover > 0.03
        if not person.distinct:  # dark clothes on a dark sofa are missing from the mask
            near = cv2.dilate(near.view(np.uint8), np.ones((3, 3))) > 0
        patches[near & (patches == BACKGROUND)] = UNSURE
        patches[cover > 0.4] = POSTURES.index(person.posture)
    posture = POSTURES.index(still.people[0].posture) if still.people else BACKGROUND
    if not (patches == posture).any():
        posture = BACKGROUND
    seen = crop(_through_a_camera(still.picture, random), square)
    if random.random() < 0.5:
        seen, patches = seen[:, ::-1].copy(), patches[:, ::-1]
    return Example(seen, patches.ravel(), posture, still.rooms, source)


def _through_a_camera(picture: Pixels, random: np.random.Generator) -> Pixels:
    tones = 255 * (picture / np.float32(255)) ** random.uniform(0.65, 1.4)
    tones = np.asarray(cv2.GaussianBlur(tones, (0, 0), random.uniform(0.2, 1.0)), np.float32)
    noise = random.uniform(0, 2.5)
    if random.random() < 0.2:  # night
        tones, noise = tones * random.uniform(0.25, 0.55) + 10, random.uniform(1, 4)
    grainy = (
        (tones + noise * random.standard_normal(tones.shape, np.float32))
        .clip(0, 255)
        .astype(np.uint8)
    )
    packed = cv2.imencode(".jpg", grainy, (cv2.IMWRITE_JPEG_QUALITY, int(random.integers(45, 95))))
    return np.asarray(cv2.imdecode(packed[1], cv2.IMREAD_GRAYSCALE), np.uint8)
