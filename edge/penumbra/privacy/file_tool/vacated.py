"""Finds what is in the median picture but not in the room: someone who was seen to come or go."""

from collections.abc import Sequence

import cv2
import numpy as np

from penumbra.capture.frame import Pixels
from penumbra.privacy.deidentify.difference import Reference
from penumbra.privacy.deidentify.voxels import Mask, voxels_touching

_SMALLEST_BODY_PIXELS = 50
_OUTSIDE_PIXELS, _INSIDE_PIXELS = 1, 3
_CLEAR_STEP = 12  # grey levels by which one picture's edge must beat the other's
_VACATED_SHARE = 0.6  # of the outline that tells either way
_TELLING_SHARE = 0.35  # of the whole outline


def find_vacated(median: Pixels, samples: Sequence[Pixels], changes: Sequence[Mask]) -> Mask:
    """Differences whose outline is in the median: what the sample shows is the room behind."""
    vacated = np.zeros(median.shape[:2], np.uint8)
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
                and _share_in_median(outline[:, 0], median, sample) > _VACATED_SHARE
            ):
                cv2.drawContours(vacated, [outline], -1, 1, cv2.FILLED)
    return voxels_touching(vacated > 0)


def _share_in_median(outline: cv2.typing.MatLike, median: Pixels, sample: Pixels) -> float:
    """How much of the step in colour across an outline of (x, y) points is the median's."""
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
    telling = np.sum(abs(lead) > _CLEAR_STEP)
    return float(np.sum(lead > _CLEAR_STEP) / max(telling, _TELLING_SHARE * len(outline)))
