"""Takes out of a view's median picture the people who have left, and puts the room back."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from penumbra.anonymizer.person_finder import PersonFinder
from penumbra.capture.frame import Pixels
from penumbra.deidentify.difference import Reference
from penumbra.deidentify.shapes import blobs, grown, reached_from
from penumbra.deidentify.voxels import SIDE, Mask, stretched, voxels_touching

_LEAST_CHANGED_SHARE = 0.2  # of a person with the margin round them, once they have gone
_GONE_RATIO = 0.6  # of the most that their place ever changes
_MOST_TRIED, _EMPTIEST = 16, 4  # samples, of one look each
_MOSTLY = 0.7
_MOST_STILL_FOUND_SHARE = 0.2  # of their body
_THERE_SHARE = 0.5  # likewise


@dataclass(frozen=True, eq=False)
class Stay:
    """Someone who kept still for a part of a view, and then left."""

    found: Mask  #: by the encoder, with its margin
    body: Mask  #: the part of that which differs from the room

    def is_on(self, changed: Mask) -> bool:
        return bool(changed[self.body].mean() > _THERE_SHARE)


def median_of(samples: Sequence[Pixels]) -> Pixels:
    return np.sort(np.stack(samples, axis=-1), kind="stable")[..., len(samples) // 2].copy()


def room_behind(
    median: Pixels, samples: Sequence[Pixels], finder: PersonFinder
) -> tuple[Pixels, Mask, list[Stay]]:
    """Return the room, the people who are still in that picture, and those taken out of it.

    A person is taken out only if the search that found them finds nobody in their place.
    """
    compare = Reference(median).compare
    moving = np.array([voxels_touching(compare(sample).pixels) for sample in samples])
    # A view in which nothing moves is covered whole, so a search would be wasted.
    room, found, stays = median, finder.find(median) if moving.any() else moving[0], []
    for person in blobs(found):
        changed = moving[:, person].mean(axis=1)
        gone = np.flatnonzero(changed >= max(_GONE_RATIO * changed.max(), _LEAST_CHANGED_SHARE))
        if len(samples) - 1 not in gone:  # whoever stays may have fallen, and is hard to outline
            continue
        # Half are from near the end: before it, the person may only have shifted.
        back = [spaced(1, len(gone), _MOST_TRIED // 2) for spaced in (np.linspace, np.geomspace)]
        tried = gone[-np.unique(np.array(back, int))]
        behind = _emptiest([samples[index] for index in tried], person, finder)
        differs = voxels_touching(compare(behind).pixels)
        # Beyond what was found, only what is gone in most samples is theirs, and not a passer-by.
        body = reached_from(person, differs & (person | (moving[tried].mean(axis=0) > _MOSTLY)))
        if not body.any():
            continue
        mended = pasted(behind, room, grown(body, 1))
        if (left := finder.find(mended))[body].mean() <= _MOST_STILL_FOUND_SHARE:
            room, found = mended, (found & ~person) | reached_from(person | body, left)
            stays.append(Stay(person | grown(body, 1), body))
    return room, found, stays


def _emptiest(samples: Sequence[Pixels], place: Mask, finder: PersonFinder) -> Pixels:
    """For each pixel near `place`, the median of the samples that look least like a person."""
    order = np.argsort([finder.logits_near(each, place) for each in samples], axis=0)[:_EMPTIEST]
    order = order.repeat(SIDE, axis=1).repeat(SIDE, axis=2)[..., None]
    return median_of(list(np.take_along_axis(np.array(samples), order, axis=0)))


def pasted(source: Pixels, onto: Pixels, voxels: Mask) -> Pixels:
    return np.where(stretched(voxels, onto.shape)[..., None], source, onto)
