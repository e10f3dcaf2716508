"""Videos with true masks, changed so that their people stand still at first."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from penumbra.anonymizer.person_finder import PersonFinder
from penumbra.anonymizer.stages import find_cover
from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame, Pixels
from penumbra.deidentify.voxels import colour_of, grey, stretched
from penumbra_calibration.audit.masks import Coverage, truths

#: By video: the frame that is held, the last frame, and the step between the frames that are used.
SCENES = {
    "caviar1": (338, 470, 3),
    "hallandmonitor": (196, 295, 2),
    "ibmtest2": (59, 89, 1),
    "office": (493, 1480, 20),
}
_HELD_RATIO = 1.5  # long enough for the person to become part of the median picture
_RATE_HZ, _NOISE_SIGMA = 12, 2


def cover_when_standing(video: Path, scene: tuple[int, int, int], finder: PersonFinder) -> Coverage:
    first, last, step = scene
    pairs = zip(map(colour_of, VideoFile(video)), truths(video), strict=True)
    moving = list(islice(pairs, first, last + 1, step))
    shown = [*_held(*moving[0], round(_HELD_RATIO * len(moving))), *moving]

    def frame(index: int, picture: Pixels) -> Frame:
        return Frame(index / _RATE_HZ, grey(picture), lambda: picture)

    frames = [frame(index, picture) for index, (picture, _) in enumerate(shown)]
    coverage, planes = Coverage(), find_cover(frames, finder)
    masks = (plane.safety | plane.cut for plane in planes for _ in plane.frames)
    for mask, (_, truth) in zip(masks, shown, strict=True):
        coverage.add(stretched(mask, truth.shape), truth)
    return coverage


def _held(picture: Pixels, truth: Pixels, count: int) -> Iterator[tuple[Pixels, Pixels]]:
    for noise in np.random.default_rng(0).normal(0, _NOISE_SIGMA, (count, *truth.shape, 1)):
        yield np.rint(picture + noise).clip(0, 255).astype(np.uint8), truth
