"""What a view looks like with nobody in it, and the safety mask that follows from that."""

from collections.abc import Sequence

import numpy as np

from penumbra.capture.frame import Pixels
from penumbra.privacy.deidentify.difference import Reference
from penumbra.privacy.deidentify.residents import find_residents
from penumbra.privacy.deidentify.shapes import blobs, bounds, grown, solid
from penumbra.privacy.deidentify.voxels import Mask, voxels_touching

_GAP_VOXELS = 2
_HEIGHT_TO_GAP = 10


class Background:
    """Learned from pictures spread over the whole time that a view lasts."""

    def __init__(self, samples: Sequence[Pixels]) -> None:
        middle = len(samples) // 2
        self.plate: Pixels = np.sort(np.stack(samples, axis=-1), kind="stable")[..., middle].copy()
        self._reference = Reference(self.plate)
        differences = [self._reference.compare(sample) for sample in samples]
        #: Where the plate itself may show a person.
        self.residents = find_residents(self.plate, samples, differences)

    def changed(self, picture: Pixels) -> Mask | None:
        """The voxels that differ from the plate; None if the plate no longer fits."""
        difference = self._reference.compare(picture)
        return None if difference.is_upheaval else voxels_touching(difference.pixels)

    def safety_mask(self, picture: Pixels) -> Mask:
        """Every voxel that is not known to be background."""
        changed = self.changed(picture)
        if changed is None:
            return np.ones_like(self.residents)
        return solid(whole_bodies(changed & ~self.residents) | self.residents, 1)


def whole_bodies(changed: Mask) -> Mask:
    """Take in the parts of people that happen to match what is behind them."""
    bodies = solid(changed, _GAP_VOXELS)
    for blob in blobs(bodies.copy(), smallest=30):
        bodies |= solid(blob, max(bounds(blob)[2:]) // _HEIGHT_TO_GAP)
    return grown(bodies, 1)
