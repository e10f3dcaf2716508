"""Finds people who stay so long in one place that they become part of the median picture."""

from collections.abc import Sequence

import cv2
import numpy as np

from penumbra.capture.frame import Pixels
from penumbra.geometry import Box
from penumbra.privacy.deidentify.detect import find_faces, find_people
from penumbra.privacy.deidentify.difference import Reference
from penumbra.privacy.deidentify.shapes import blobs, bounds, grown, hull, solid
from penumbra.privacy.deidentify.voxels import Mask, slices, voxels_touching

_SMALLEST_BODY_PIXELS = 120
_OUTSIDE_PIXELS, _INSIDE_PIXELS = 1, 3
_CLEAR_STEP = 12  # grey levels by which one picture's edge must beat the other's
_GHOST_SHARE = 0.6  # of the outline that tells either way
_TELLING_SHARE = 0.35  # of the whole outline
_UNSETTLED_SHARE = 0.5  # of the time; past it, the median is of nothing in particular
_SMALLEST_PLACE_VOXELS = 6
_FIDGET_MARGIN_VOXELS = 3
_LIMB_SHARE = 0.45  # of the picture's height
_FIDGETING_SHARE = 0.3  # of the time


def find_residents(plate: Pixels, samples: Sequence[Pixels], changes: Sequence[Mask]) -> Mask:
    """The voxels to cover throughout. `changes` are where each sample differs from the plate."""
    moving = np.array([voxels_touching(change) for change in changes])
    ever_moving = moving.max(axis=0)
    residents = _detected(plate, ever_moving)
    places = list(blobs(solid(ever_moving, 1), _SMALLEST_PLACE_VOXELS))
    fidgets = [place for place in places if _is_fidget(place, moving)]
    if len(fidgets) == len(places) and not (
        places and all((place & residents).any() for place in places)
    ):
        # Nobody was seen whole, so nothing tells the still parts of people from the room.
        return np.ones_like(residents)
    for place in fidgets:
        if (moving & place).any(axis=(1, 2)).mean() > _FIDGETING_SHARE:
            residents |= grown(hull(place), _FIDGET_MARGIN_VOXELS)
    unsettled = voxels_touching(np.mean(changes, axis=0) > _UNSETTLED_SHARE)
    for blob in blobs(solid(_ghosts(plate, samples, changes) | unsettled, 1)):
        residents |= solid(blob, max(bounds(blob)[2:]) // 8)
    return residents


def _is_fidget(place: Mask, moving: Mask) -> bool:
    """Small motion that goes nowhere: perhaps a head or a hand, with the rest of a body near."""
    extent = max(bounds(place)[2:])
    limb = _LIMB_SHARE * place.shape[0]
    widest_at_once = max(max(bounds(moment & place)[2:]) for moment in moving)
    return extent <= limb and extent <= max(3 * widest_at_once, limb / 2)


def _ghosts(plate: Pixels, samples: Sequence[Pixels], changes: Sequence[Mask]) -> Mask:
    """Differences whose outline is in the plate: what the sample shows is the room behind."""
    ghosts = np.zeros(plate.shape[:2], np.uint8)
    for index, (sample, change) in enumerate(zip(samples, changes, strict=True)):
        if 0 < index < len(samples) - 1:
            # Uncovered room holds still, unlike the person who is walking away from it.
            compare = Reference(sample).compare
            before, after = compare(samples[index - 1]), compare(samples[index + 1])
            change = change & ~(before.faint & after.faint)
        outlines, _ = cv2.findContours(
            change.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
        )
        for outline in outlines:
            if (
                cv2.contourArea(outline) >= _SMALLEST_BODY_PIXELS
                and _share_in_plate(outline[:, 0], plate, sample) > _GHOST_SHARE
            ):
                cv2.drawContours(ghosts, [outline], -1, 1, cv2.FILLED)
    return voxels_touching(ghosts > 0)


def _share_in_plate(outline: cv2.typing.MatLike, plate: Pixels, sample: Pixels) -> float:
    """How much of the step in colour across an outline of (x, y) points is the plate's."""
    along = np.roll(outline, -3, axis=0) - np.roll(outline, 3, axis=0)
    across = along[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*along.T), 1)[:, None]
    last = (plate.shape[1] - 1, plate.shape[0] - 1)
    (x0, y0), (x1, y1) = (
        np.clip(np.rint(outline + reach * across), 0, last).astype(int).T
        for reach in (_OUTSIDE_PIXELS, -_INSIDE_PIXELS)
    )
    in_plate, in_sample = (
        np.abs(picture[y0, x0].astype(int) - picture[y1, x1]).max(axis=1)
        for picture in (plate, sample)
    )
    lead = in_plate - in_sample
    telling = np.sum(abs(lead) > _CLEAR_STEP)
    return float(np.sum(lead > _CLEAR_STEP) / max(telling, _TELLING_SHARE * len(outline)))


def _detected(plate: Pixels, ever_moving: Mask) -> Mask:
    shape = ever_moving.shape
    found = np.zeros(shape, bool)
    for box in find_people(plate):
        found[slices(box, shape)] = True
    for face in find_faces(plate):
        found[slices(_around(face, sides=0.3, above=0.4, below=0.3), shape)] = True
        # A face that never stirs is far more often a pattern in the furniture, with no body.
        if ever_moving[slices(face, shape)].any():
            found[slices(_around(face, sides=1.2, above=-0.9, below=7), shape)] = True
    return found


def _around(face: Box, *, sides: float, above: float, below: float) -> Box:
    """Margins are in faces."""
    return Box(
        face.left - sides * face.width,
        face.top - above * face.height,
        face.right + sides * face.width,
        face.bottom + below * face.height,
    )
