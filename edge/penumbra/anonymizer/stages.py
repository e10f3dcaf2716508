"""Joins the stages that turn the frames of a file into frames that can be shown."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

import cv2
import numpy as np

from penumbra.anonymizer.person_finder import PersonFinder
from penumbra.anonymizer.planes import Plane, ScaledFrame, neighbourhoods, planes_of
from penumbra.anonymizer.upright_people import with_people_cut_out
from penumbra.anonymizer.views import View, survey
from penumbra.capture.frame import Frame, Pixels
from penumbra.deidentify.featureless import featureless
from penumbra.deidentify.methods import Recipe
from penumbra.deidentify.obscure import BlurInput, obscure
from penumbra.deidentify.transforms import RandomBytes, frames_from_planes
from penumbra.deidentify.voxels import Mask, colour_of, resized, stretched, working_size
from penumbra.vision.motion.salience import LiveSalience

_PAPER_RATE_HZ = 25


@dataclass(frozen=True, eq=False)
class Anonymised:
    """A frame that can be shown, at the size of the video's first."""

    t: float
    picture: Pixels = field(repr=False)
    covered: Mask = field(repr=False)  #: a value for each pixel
    pixel_aspect: float


def find_cover(video: Iterable[Frame], finder: PersonFinder | None = None) -> Iterator[Plane]:
    """Reads `video` twice at once, one reading a view or two ahead of the other."""
    pictures = ((scaled.frame.t, scaled.picture) for scaled in _scaled_frames(video))
    views = survey(pictures, finder)
    return with_people_cut_out(planes_of(_scaled_frames(video), views))


def cover_all(video: Iterable[Frame]) -> Iterator[Plane]:
    return planes_of(_scaled_frames(video), [View(sys.maxsize, None)])


def deidentify(
    planes: Iterable[Plane], recipe: Recipe, rate_hz: float, random_bytes: RandomBytes = os.urandom
) -> Iterator[Anonymised]:
    # A slow video is blurred over no more time than the paper's, or its actions would dissolve.
    slowness = max(_PAPER_RATE_HZ / rate_hz, 1)
    time_reach = int(recipe.blur_reach / slowness)
    reach = max(time_reach, 1)
    first: Frame | None = None
    for near in neighbourhoods(planes, reach):
        before, plane, after = near[reach - 1 : reach + 2]
        # The planes on either side close any gap of a frame or two.
        mask = plane.safety | plane.cut | (before.safety & after.safety)
        means = [each.mean for each in near[reach - time_reach : reach + time_reach + 1]]
        for index, scaled in enumerate(plane.frames):
            first = first or scaled.frame
            source = BlurInput(
                scaled.picture, means, slowness * frames_from_planes(index, time_reach)
            )
            canvas = resized(colour_of(scaled.frame), _size(first))
            picture = obscure(canvas, source, mask, recipe, random_bytes)
            yield Anonymised(
                scaled.frame.t, picture, stretched(mask, picture.shape), first.pixel_aspect
            )


def salience_only(video: Iterable[Frame]) -> Iterator[Anonymised]:
    """What the node itself sees: each frame replaced by the latest salience map."""
    salience = LiveSalience()
    first: Frame | None = None
    latest = np.zeros((1, 1), np.uint8)
    for frame in video:
        first = first or frame
        if salience_map := salience.push(frame):
            latest = replace(salience_map, grid=featureless(salience_map.grid)).image
        picture = cv2.applyColorMap(resized(latest, _size(first)), cv2.COLORMAP_INFERNO)
        everything = np.ones(first.luma.shape, bool)
        yield Anonymised(frame.t, np.asarray(picture, np.uint8), everything, first.pixel_aspect)


def _size(frame: Frame) -> tuple[int, int]:
    return frame.luma.shape[1], frame.luma.shape[0]


def _scaled_frames(video: Iterable[Frame]) -> Iterator[ScaledFrame]:
    frames = iter(video)
    if (first := next(frames, None)) is None:
        return
    size = working_size(first)
    for frame in chain([first], frames):
        yield ScaledFrame(frame, resized(colour_of(frame), size))
