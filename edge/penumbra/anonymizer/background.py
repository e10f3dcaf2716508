"""What a view looks like with nobody in it, and the safety mask that follows from that."""

from collections.abc import Sequence

import numpy as np

from penumbra.anonymizer.person_finder import PersonFinder
from penumbra.anonymizer.room_behind import Stay, median_of, pasted, room_behind
from penumbra.anonymizer.still_people import find_still_people
from penumbra.capture.frame import Pixels
from penumbra.deidentify.difference import Reference
from penumbra.deidentify.shapes import blobs, bounds, grown, solid
from penumbra.deidentify.voxels import Mask, voxels_touching

_GAP_VOXELS = 2
_HEIGHT_TO_GAP = 10


class Background:
    """The median of pictures spread over a whole view, and where it may itself show people."""

    def __init__(
        self,
        samples: Sequence[Pixels],
        near_ends: tuple[Pixels, Pixels],
        finder: PersonFinder | None,
    ) -> None:
        """`near_ends` are from a moment after the first sample, and a moment before the last."""
        self.median = median_of(samples)
        found = explained = voxels_touching(np.zeros(self.median.shape[:2], bool))
        self._stays: list[Stay] = []
        if finder:
            self.median, found, self._stays = room_behind(self.median, samples, finder)
        self._reference = Reference(self.median)
        for stay in self._stays:
            explained = explained | stay.found
        *samples, first, last = (
            pasted(self.median, each, explained) for each in (*samples, *near_ends)
        )
        #: Where the median itself may show a person.
        self.still_people = find_still_people(
            self.median, samples, (first, last), finder, found, anyone_seen=bool(self._stays)
        )

    def changed(self, picture: Pixels) -> Mask | None:
        """The voxels that differ from the median; None if the median no longer fits."""
        difference = self._reference.compare(picture)
        return None if difference.is_upheaval else voxels_touching(difference.pixels)

    def safety_mask(self, picture: Pixels) -> Mask:
        """Every voxel that is not known to be background."""
        changed = self.changed(picture)
        if changed is None:
            return np.ones_like(self.still_people)
        staying = [stay.found for stay in self._stays if stay.is_on(changed)]
        still = np.logical_or.reduce([self.still_people, *staying])
        return solid(whole_bodies(changed & ~still) | still, 1)


def whole_bodies(changed: Mask) -> Mask:
    """Take in the parts of people that happen to match what is behind them."""
    bodies = solid(changed, _GAP_VOXELS)
    for blob in blobs(bodies.copy(), smallest=30):
        bodies |= solid(blob, max(bounds(blob)[2:]) // _HEIGHT_TO_GAP)
    return grown(bodies, 1)
