"""Finds people who stay so long in one place that they become part of the median picture."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from penumbra.capture.frame import Pixels
from penumbra.geometry import Box
from penumbra.privacy.deidentify.detect import find_faces, find_people
from penumbra.privacy.deidentify.difference import Difference
from penumbra.privacy.deidentify.ghosts import find_ghosts
from penumbra.privacy.deidentify.shapes import blobs, bounds, grown, hull, solid, thickness
from penumbra.privacy.deidentify.voxels import Mask, slices, voxels_touching

_UNSETTLED_SHARE = 0.5  # of the time; past it, the median is of nothing in particular
_SMALLEST_PLACE_VOXELS = 6
_MARGIN_VOXELS = 3
_LIMB_SHARE = 0.45  # of the picture's height
_PATH_SHARES = 0.15, 0.52  # likewise
_PATH_IN_BODIES = 2.5
_THIN_BODY_VOXELS, _THICK_BODY_VOXELS = 3, 6
_LIVING_SHARE = 0.1  # of a doubtful detection, that must stir
_STIRRING_SHARE = 0.3  # of the time
_FIDGETS = 4


def find_residents(
    plate: Pixels, samples: Sequence[Pixels], differences: Sequence[Difference]
) -> Mask:
    """The voxels to cover throughout, given how each sample differs from the plate."""
    changes = [difference.pixels for difference in differences]
    moving = np.array([voxels_touching(change) for change in changes])
    residents: Mask = np.zeros_like(moving[0])
    unsettled = voxels_touching(np.mean(changes, axis=0) > _UNSETTLED_SHARE)
    for blob in blobs(solid(find_ghosts(plate, samples, changes) | unsettled, 1)):
        residents |= solid(blob, max(bounds(blob)[2:]) // 5)

    stirring = np.mean([voxels_touching(each.faint) for each in differences], axis=0)
    believed, suspected = _detected(plate, stirring > _STIRRING_SHARE)
    residents |= believed

    anyone_passes = _anyone_passes(moving & ~believed)
    # Where a passer-by's path joins a fidget's place, only the coming and going tells them apart.
    restless = np.count_nonzero(moving[1:] & ~moving[:-1], axis=0) >= _FIDGETS
    for place in chain(_places(moving), _places(moving & restless & _often(moving))):
        is_small = max(bounds(place)[2:]) <= _LIMB_SHARE * place.shape[0]
        if is_small and _often((moving & place).any(axis=(1, 2))):
            # It may be a head or a hand, with the rest of the body near.
            residents |= grown(hull(place), _MARGIN_VOXELS)
    if anyone_passes:
        return residents

    # Nobody was seen whole, so only a detector can tell the still parts of people from the room.
    unexplained = moving.max(axis=0) & ~grown(suspected, _MARGIN_VOXELS)
    if suspected.any() and unexplained.sum() < _SMALLEST_PLACE_VOXELS:
        return residents | suspected
    return np.ones_like(residents)


def _often(moments: Mask) -> Mask:
    return np.asarray(moments.mean(axis=0) > _STIRRING_SHARE)


def _places(moving: Mask) -> Iterator[Mask]:
    return blobs(solid(moving.max(axis=0), 1), _SMALLEST_PLACE_VOXELS)


def _anyone_passes(moving: Mask) -> bool:
    """Whether a body goes somewhere. One that sways or waves changes only slivers, close by."""
    short_way, long_way = (share * moving.shape[1] for share in _PATH_SHARES)
    for place in _places(moving):
        extents = np.array(bounds(place)[2:])
        if extents.max() <= short_way:
            continue
        body = max((blob for moment in moving for blob in blobs(moment & place)), key=thickness)
        is_far = (extents > _PATH_IN_BODIES * np.array(bounds(body)[2:])).any()
        if is_far and thickness(body) >= _THIN_BODY_VOXELS:
            return True
        if extents.max() > long_way and thickness(body) >= _THICK_BODY_VOXELS:
            return True
    return False


def _detected(plate: Pixels, stirring: Mask) -> tuple[Mask, Mask]:
    """Where people are believed to be, and where they are at least suspected."""
    believed, suspected = np.zeros_like(stirring), np.zeros_like(stirring)

    def mark(box: Box, is_believed: bool) -> None:
        (believed if is_believed else suspected)[slices(box, stirring.shape)] = True

    def stirs(box: Box) -> bool:
        return bool(stirring[slices(box, stirring.shape)].mean() > _LIVING_SHARE)

    people, faces = find_people(plate), find_faces(plate)
    for person in people:
        mark(person.box, person.is_sure or stirs(person.box))
    for face in faces:
        mark(_around(face.box, sides=0.3, above=0.4, below=0.2), face.is_sure or stirs(face.box))
        mark(_around(face.box, sides=1.2, above=-0.9, below=7), face.is_sure and stirs(face.box))
    suspected |= believed
    # Where one person surely keeps still, the doubtful ones are likely to be their company.
    return suspected if any(face.is_sure for face in faces) else believed, suspected


def _around(face: Box, *, sides: float, above: float, below: float) -> Box:
    """Margins are in faces."""
    return Box(
        face.left - sides * face.width,
        face.top - above * face.height,
        face.right + sides * face.width,
        face.bottom + below * face.height,
    )
