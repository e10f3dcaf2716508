"""Finds what is in the median picture but not in the room: someone seen to come or go."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import cv2
import numpy as np

from penumbra.capture.frame import Pixels
from penumbra.deidentify.difference import Reference
from penumbra.deidentify.voxels import Mask, voxels_touching

FindPeople = Callable[[Pixels], Mask]

_SMALLEST_BODY_PIXELS = 50
_OUTSIDE_PIXELS, _INSIDE_PIXELS = 1, 3
_CLEAR_STEP = 12  # grey levels by which one picture's edge must beat the other's
_VACATED_SHARE = 0.6  # of the outline that tells either way
_TELLING_SHARE = 0.35  # of the whole outline
# Someone who is in a picture alone, and hides nobody in the median, owns this much of their
# outline. The median owns far less, and in all no more than so many picture heights.
_LEAST_IN_PICTURE, _MOST_IN_MEDIAN_RATIO, _MOST_IN_MEDIAN_LENGTH = 0.3, 0.55, 0.5
_PASSING_SHARE, _STILL_SEEN_SHARE = 0.8, 0.6
_SURELY_MEDIAN_RATIO = 1.5  # outweighs even the sight of someone passing
_LEAST_PERSON_SHARE = 0.67  # of a difference that is a person in the picture and nothing else


def find_vacated(median: Pixels, samples: Sequence[Pixels], changes: Sequence[Mask]) -> Mask:
    """Differences whose outline is in the median: what the sample shows is the room behind."""
    vacated = np.zeros(median.shape[:2], np.uint8)
    for index, (sample, change) in enumerate(zip(samples, changes, strict=True)):
        if 0 < index < len(samples) - 1:
            # Uncovered room holds still, unlike the person who is walking away from it.
            compare = Reference(sample).compare
            before, after = compare(samples[index - 1]), compare(samples[index + 1])
            change = change & ~(before.faint & after.faint)
        for outline in _outlines(change):
            in_median, in_sample = _outline_shares(outline[:, 0], median, sample)
            if in_median > _VACATED_SHARE * max(in_median + in_sample, _TELLING_SHARE):
                cv2.drawContours(vacated, [outline], -1, 1, cv2.FILLED)
    return voxels_touching(vacated > 0)


def find_come_to_rest(
    median: Pixels, end: Pixels, near_end: Pixels, found: Mask, find: FindPeople | None
) -> Mask:
    """Where the median differs from a view's first or last picture, and may hold the person.

    Whoever arrives and stays differs from the first picture, however long they stay. They may be
    in that picture too, close by, so a mixed or faint outline counts. So does one that takes in
    part of a person `found` in the median. `near_end` is a moment away, and shows who only passes.
    """
    people_in_end = cache(lambda: find(end) if find else np.ones_like(found))
    resting = np.zeros_like(found)
    moves = Reference(end).compare(near_end).faint
    compare = Reference(median).compare
    change, near_change = compare(end).pixels, compare(near_end).pixels
    # A passer-by goes on being seen. Whoever drops to the floor vanishes into the median.
    goes_on = near_change.sum() > _STILL_SEEN_SHARE * change.sum()
    for outline in _outlines(change):
        inside = (
            cv2.drawContours(np.zeros(change.shape, np.uint8), [outline], -1, 1, cv2.FILLED) > 0
        )
        place = voxels_touching(inside)
        in_median, in_end = _outline_shares(outline[:, 0], median, end)
        if goes_on and moves[inside & change].mean() > _PASSING_SHARE:
            may_rest = in_median > _SURELY_MEDIAN_RATIO * in_end
        else:
            may_rest = (
                in_end < _LEAST_IN_PICTURE
                or in_median > _MOST_IN_MEDIAN_RATIO * in_end
                or in_median * len(outline) > _MOST_IN_MEDIAN_LENGTH * min(change.shape)
                # A body that hides a rug or a mattress leaves their outline, and not its own.
                or people_in_end()[place].mean() < _LEAST_PERSON_SHARE
            )
        if may_rest or (place & found).any():
            resting |= place
    return resting


def _outlines(change: Mask) -> Iterator[cv2.typing.MatLike]:
    found, _ = cv2.findContours(change.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return (each for each in found if cv2.contourArea(each) >= _SMALLEST_BODY_PIXELS)


def _outline_shares(
    outline: cv2.typing.MatLike, median: Pixels, sample: Pixels
) -> tuple[float, float]:
    """The shares of an outline of (x, y) points that are an edge of the median, and the sample."""
    along = np.roll(outline, -3, axis=0) - np.roll(outline, 3, axis=0)
    across = along[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*along.T), 1)[:, None]
    last = (median.shape[1] - 1, median.shape[0] - 1)
    (x0, y0), (x1, y1) = (
        np.clip(np.rint(outline + reach * across), 0, last).astype(int).T
        for reach in (_OUTSIDE_PIXELS, -_INSIDE_PIXELS)
    )
    in_median, in_sample = (
        np.abs(picture[y0, x0].astype(int) - picture[y1, x1]).max(axis=1)
        for picture in (median, sample)
    )
    lead = in_median - in_sample
    return float(np.mean(lead > _CLEAR_STEP)), float(np.mean(lead < -_CLEAR_STEP))
