"""The second reading of a file: planes of voxels, each with its safety mask."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import TypeVar

import cv2
import numpy as np

from penumbra.capture.frame import Frame, Pixels
from penumbra.privacy.deidentify.difference import Reference
from penumbra.privacy.deidentify.scenes import Scene
from penumbra.privacy.deidentify.voxels import DEPTH, SIDE, Mask

_SETTLING_S = 0.5  # exposure and focus go on hunting after a jump
_FLICKER = 1.06  # from one frame to the next
_FLASH_SHARE = 0.25

_Item = TypeVar("_Item")


@dataclass(frozen=True, eq=False)
class Shot:
    frame: Frame
    picture: Pixels = field(repr=False)  #: at the working size


@dataclass(eq=False)
class Plane:
    """DEPTH frames; the last plane of a video may have fewer."""

    shots: list[Shot]
    safety: Mask = field(repr=False)
    cut: Mask = field(repr=False)  #: what the graph cut takes for people

    @cached_property
    def mean(self) -> Pixels:
        first, last = self.shots[0].picture, self.shots[-1].picture
        return np.asarray(cv2.addWeighted(first, 0.5, last, 0.5, 0), np.uint8)


def planes_of(shots: Iterable[Shot], scenes: Iterable[Scene]) -> Iterator[Plane]:
    masked = _with_safety_masks(iter(shots), scenes)
    while group := list(islice(masked, DEPTH)):
        safety = np.logical_or.reduce([mask for _, mask in group])
        yield Plane([shot for shot, _ in group], safety, np.zeros_like(safety))


def neighbourhoods(items: Iterable[_Item], reach: int) -> Iterator[list[_Item]]:
    """For each item, the 2 * reach + 1 round it. The first and the last repeat past the ends."""
    window: deque[_Item] = deque(maxlen=2 * reach + 1)
    for item in items:
        window.extend([item] * (1 if window else reach + 1))
        if len(window) == window.maxlen:
            yield list(window)
    for _ in range(reach if window else 0):
        window.append(window[-1])
        if len(window) == window.maxlen:
            yield list(window)


def _with_safety_masks(
    shots: Iterator[Shot], scenes: Iterable[Scene]
) -> Iterator[tuple[Shot, Mask]]:
    previous: Reference | None = None
    unsettled_until = -np.inf
    for scene in scenes:
        for index, shot in enumerate(islice(shots, scene.frame_count)):
            rows, columns = shot.picture.shape[:2]
            step = previous.compare(shot.picture) if previous else None
            if step and (
                index == 0
                or not 1 / _FLICKER < step.gain < _FLICKER
                or step.clear.mean() > _FLASH_SHARE
            ):
                unsettled_until = shot.frame.t + _SETTLING_S
            if scene.background is None or shot.frame.t <= unsettled_until:
                mask = np.ones((rows // SIDE, columns // SIDE), bool)
            else:
                mask = scene.background.safety_mask(shot.picture)
            previous = Reference(shot.picture)
            yield shot, mask
