"""Finds people in one picture, in any posture, with the two pretrained models."""

import math
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.anonymizer.sleepers import shows_a_sleeper
from penumbra.capture.frame import Pixels
from penumbra.common.geometry import Box
from penumbra.deidentify.shapes import blobs, grown, reached_from, solid, thickness
from penumbra.deidentify.voxels import SIDE, Mask, grey, slices
from penumbra.vision.bodies.crops import crop, is_clear
from penumbra.vision.bodies.encoder import PATCHES, Encoder
from penumbra.vision.bodies.head import Head
from penumbra.vision.checks.checker import Checker

Logits = NDArray[np.float32]

#: Of the picture's shorter side. The head knows people who fill a quarter to all of a crop.
_CROP_SIDES = (1.0, 0.67, 0.45)
_PERSON, _MAYBE_THEIRS = 0.0, -2.5  # logits; low, since a miss uncovers someone
_FEWEST_VOXELS = 4
_FURTHEST_LIMB = 0.15  # of the shorter side, from what may well be a person
_MARGIN_PER_THICKNESS, _LEAST_MARGIN_VOXELS = 0.15, 2  # hands and feet fill no patch


class PersonFinder:
    """Searches a whole picture, in some 30 looks."""

    def __init__(self, encoder: Encoder, head: Head | None = None) -> None:
        """Raises `InputError` without the second check's model."""
        self._encoder, self._head = encoder, head or Head.load()
        self._checker = Checker()

    def overlooks_someone(self, picture: Pixels, covered: Mask) -> bool:
        """Whether the second check sees someone lie or sit outside `covered`."""
        return shows_a_sleeper(self._checker, picture, covered)

    def find(self, picture: Pixels) -> Mask:
        """The voxels that show a person, or are too dark or grainy for one to show."""
        luma = grey(picture)
        by_size = [self._logits(luma, _squares(luma, side)) for side in _CROP_SIDES]
        people = people_in(np.max(by_size, axis=0))
        for square in _squares(luma, _CROP_SIDES[0]):
            if not is_clear(luma, square):
                people[slices(square, people.shape)] = True
        return people

    def logits_near(self, picture: Pixels, place: Mask) -> Logits:
        """For each voxel, from the one look that is nearest to `place`. 0 outside that look."""
        luma, (y, x) = grey(picture), np.argwhere(place).mean(axis=0) / place.shape
        squares = _squares(luma, _CROP_SIDES[0])
        return self._logits(luma, [min(squares, key=lambda box: math.dist(box.centre, (x, y)))])

    def _logits(self, luma: Pixels, squares: list[Box]) -> Logits:
        """For each voxel, the mean over the crops that take it in."""
        total, count = np.zeros((2, luma.shape[0] // SIDE, luma.shape[1] // SIDE), np.float32)
        for square in squares:
            patches = self._head.person_logits(self._encoder.tokens(crop(luma, square)))
            part = slices(square, total.shape)
            total[part] += cv2.resize(patches.reshape(PATCHES, PATCHES), total[part].shape[::-1])
            count[part] += 1
        return np.asarray(total / np.maximum(count, 1), np.float32)


def people_in(logits: Logits) -> Mask:
    """What may well be a person, with the doubtful parts that join it and a margin."""
    people = np.zeros(logits.shape, bool)
    for sure in blobs(logits > _PERSON, _FEWEST_VOXELS):
        near = grown(sure, round(_FURTHEST_LIMB * min(logits.shape)))
        body = solid(reached_from(sure, near & (logits > _MAYBE_THEIRS)), 2)
        margin = max(round(_MARGIN_PER_THICKNESS * thickness(body)), _LEAST_MARGIN_VOXELS)
        people |= grown(body, margin)
    return people


def _squares(luma: Pixels, side: float) -> list[Box]:
    """Squares that cover the picture, each overlapping the next by half or more."""
    height, width = (side * min(luma.shape) / length for length in luma.shape)
    return [
        Box(left, top, left + width, top + height)
        for top, left in product(_starts(height), _starts(width))
    ]


def _starts(length: float) -> list[float]:
    steps = math.ceil(2 * (1 - length) / length - 0.01)
    return [(1 - length) * step / max(steps, 1) for step in range(steps + 1)]
