"""Keeps covering someone who lies unmoving on one side of a cut and is seen only on the other."""

import cv2
import numpy as np

from penumbra.anonymizer.background import Background, whole_bodies
from penumbra.capture.frame import Pixels
from penumbra.deidentify.difference import Reference
from penumbra.deidentify.shapes import blobs, grown
from penumbra.deidentify.voxels import Mask, grey, shifted, stretched, voxels_touching

_WEAKEST_ALIGNMENT = 0.1  # below it, the two are different views altogether
_ALREADY_COVERED = 0.9
_LIGHT_SIGMA = 12  # pixels; light varies more gently than this, and a person more sharply


def share_still_people(earlier: Background, last: Pixels, later: Background, first: Pixels) -> None:
    """`last` and `first` are the pictures on either side of the cut."""
    (dx, dy), alignment = cv2.phaseCorrelate(
        grey(earlier.median).astype(np.float32),
        grey(later.median).astype(np.float32),
        cv2.createHanningWindow(last.shape[1::-1], cv2.CV_32F),
    )
    if alignment < _WEAKEST_ALIGNMENT:
        return
    before, after = earlier.safety_mask(last), later.safety_mask(first)
    # Someone who came or went in the dark is in one median and not in the other.
    moved = shifted(earlier.median, dx, dy)
    changed = Reference(_relit(moved, later.median)).compare(later.median).pixels
    came_or_went = whole_bodies(voxels_touching(changed))

    def carried(mask: Mask, direction: int) -> Mask:
        pixels = stretched(mask, last.shape).astype(np.uint8)
        return voxels_touching(shifted(pixels, direction * dx, direction * dy) > 0)

    later.still_people |= came_or_went | _missed(carried(before, 1), after)
    earlier.still_people |= carried(came_or_went, -1) | _missed(carried(after, -1), before)


def _missed(people: Mask, covered: Mask) -> Mask:
    missed = np.zeros_like(people)
    # A view that is covered whole says nothing about where anyone is.
    for person in () if people.all() else blobs(people):
        if grown(covered, 1)[person].mean() < _ALREADY_COVERED:
            missed |= person
    return missed


def _relit(picture: Pixels, like: Pixels) -> Pixels:
    have, want = (
        cv2.GaussianBlur(grey(each) + np.float32(1), (0, 0), _LIGHT_SIGMA)
        for each in (picture, like)
    )
    return np.asarray(np.clip(picture * (want / have)[..., None], 0, 255), np.uint8)
