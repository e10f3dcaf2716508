"""Finds people who stay so long in one place that they become part of the median picture."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations
from math import dist

import numpy as np

from penumbra.anonymizer.detectors import DetectorHit, find_faces, find_people
from penumbra.anonymizer.person_finder import PersonFinder
from penumbra.anonymizer.vacated import find_come_to_rest, find_vacated
from penumbra.capture.frame import Pixels
from penumbra.common.geometry import Box
from penumbra.deidentify.difference import Reference
from penumbra.deidentify.shapes import blobs, bounds, grown, hull, solid, thickness
from penumbra.deidentify.voxels import Mask, slices, voxels_touching

_UNSETTLED_SHARE = 0.5  # of the time; past it, the median is of nothing in particular
_SMALLEST_PLACE_VOXELS = 6
_MARGIN_VOXELS, _RESTING_MARGIN_VOXELS = 3, 1
_LIMB_SHARE = 0.45  # of the picture's height
_PATH_SHARE = 0.45  # likewise; further than from the head to the feet of someone who turns over
# Someone close by, or who comes towards the lens, sweeps much of the picture in a short way.
_SWEPT_AREA_SHARE, _SWEEPING_PATH_SHARE = 0.15, 0.1
_THIN_BODY_VOXELS, _THICK_BODY_VOXELS = 3, 6
_LIVING_SHARE = 0.1  # of a detection, that must stir
_STIRRING_SHARE = 0.3  # of the time
_FIDGETS = 4
_ARRIVED_SHARE = 0.5  # of a person, with the margin round them
_BODY_SHARE = 0.33  # of the picture's shorter side


def find_still_people(
    median: Pixels,
    samples: Sequence[Pixels],
    near_ends: tuple[Pixels, Pixels],
    finder: PersonFinder | None,
    found: Mask,
    *,
    anyone_seen: bool,
) -> Mask:
    """The voxels to cover throughout. `found` are the people that `finder` sees in the median.

    `anyone_seen` says that someone whom the samples no longer show was seen to come or go.
    """
    differences = list(map(Reference(median).compare, samples))
    changes = [difference.pixels for difference in differences]
    moving = np.array([voxels_touching(change) for change in changes])
    still_people: Mask = np.zeros_like(moving[0])
    find = finder.find if finder else None
    unsettled = voxels_touching(np.mean(changes, axis=0) > _UNSETTLED_SHARE)
    for blob in blobs(solid(find_vacated(median, samples, changes) | unsettled, 1)):
        still_people |= solid(blob, max(bounds(blob)[2:]) // 5)

    for end, near_end in zip((samples[0], samples[-1]), near_ends, strict=True):
        for blob in blobs(find_come_to_rest(median, end, near_end, found, find)):
            still_people |= grown(solid(blob, max(bounds(blob)[2:]) // 8), _RESTING_MARGIN_VOXELS)
    # Someone who was seen to arrive, and looks like a person, has been seen whole.
    unseen = [each for each in blobs(found) if still_people[each].mean() <= _ARRIVED_SHARE]
    anyone_arrives = anyone_seen or len(unseen) < len(list(blobs(found)))
    # Of a body at the picture's edge the encoder often finds only a part, so the second check is
    # shown it. Where someone else explains the view, a small find there is taken for furniture.
    doubtful, shortest = np.zeros_like(found), anyone_arrives * _BODY_SHARE * min(found.shape)
    for each in unseen:
        if (each[[0, -1]].any() or each[:, [0, -1]].any()) and max(bounds(each)[2:]) > shortest:
            doubtful |= each & ~still_people
    still_people |= found

    stirring = np.mean([voxels_touching(each.faint) for each in differences], axis=0)
    people, faces = find_people(median), find_faces(median)
    believed, suspected = _detected(people, faces, stirring > _STIRRING_SHARE)
    still_people |= believed

    anyone_passes = _anyone_passes(moving & ~believed)
    # Where a passer-by's path joins a fidget's place, only the coming and going tells them apart.
    restless = np.count_nonzero(moving[1:] & ~moving[:-1], axis=0) >= _FIDGETS
    for place in chain(_places(moving), _places(moving & restless & _often(moving))):
        is_small = max(bounds(place)[2:]) <= _LIMB_SHARE * place.shape[0]
        if is_small and _often(np.max(moving & place, axis=(1, 2))):
            # It may be a head or a hand, with the rest of the body near.
            still_people |= grown(hull(place), _MARGIN_VOXELS)
    everything = np.ones_like(still_people)
    if not (anyone_passes or anyone_arrives):
        # Nobody was seen whole, so only a detector can tell people's still parts from the room. It
        # is trusted once its find has moved: a sofa must not stand in for whoever lies beside it.
        moved = moving.max(axis=0)
        found_alive = any(each.is_sure and _is_alive(each.box, moved) for each in (*people, *faces))
        unexplained = moved & ~grown(suspected, _MARGIN_VOXELS)
        if not found_alive or unexplained.sum() >= _SMALLEST_PLACE_VOXELS:
            return everything
        still_people |= suspected
    if still_people.all() or (
        finder and finder.overlooks_someone(median, still_people & ~doubtful)
    ):
        return everything
    return still_people


def _often(moments: Mask) -> Mask:
    return np.asarray(moments.mean(axis=0) > _STIRRING_SHARE)


def _places(moving: Mask) -> Iterator[Mask]:
    return blobs(solid(moving.max(axis=0), 1), _SMALLEST_PLACE_VOXELS)


def _anyone_passes(moving: Mask) -> bool:
    """Whether a body goes somewhere. One that sways or waves changes only slivers, close by."""
    for place in _places(moving):
        seen = [blob for moment in moving if (blob := _largest(moment & place)) is not None]
        thickest = max(map(thickness, seen), default=0.0)
        sweeps = thickest >= _THICK_BODY_VOXELS and place.mean() > _SWEPT_AREA_SHARE
        far = len(place) * (_SWEEPING_PATH_SHARE if sweeps else _PATH_SHARE)
        least = max(_THIN_BODY_VOXELS, thickest / 2)
        centres = [np.argwhere(blob).mean(axis=0) for blob in seen if thickness(blob) >= least]
        if any(dist(*pair) > far for pair in combinations(centres, 2)):
            return True
    return False


def _largest(mask: Mask) -> Mask | None:
    return max(blobs(mask), key=np.count_nonzero, default=None)


def _is_alive(box: Box, motion: Mask) -> bool:
    return bool(motion[slices(box, motion.shape)].mean() > _LIVING_SHARE)


def _detected(
    people: Sequence[DetectorHit], faces: Sequence[DetectorHit], stirring: Mask
) -> tuple[Mask, Mask]:
    """Where people are believed to be, and where they are at least suspected."""
    believed, suspected = np.zeros_like(stirring), np.zeros_like(stirring)

    def mark(box: Box, is_believed: bool) -> None:
        (believed if is_believed else suspected)[slices(box, stirring.shape)] = True

    for person in people:
        mark(person.box, person.is_sure or _is_alive(person.box, stirring))
    for face in faces:
        stirs = _is_alive(face.box, stirring)
        mark(_around(face.box, sides=0.3, above=0.4, below=0.2), face.is_sure or stirs)
        mark(_around(face.box, sides=1.2, above=-0.9, below=7), face.is_sure and stirs)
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
