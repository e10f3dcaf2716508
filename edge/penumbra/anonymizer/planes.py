"""Groups frames into planes of voxels, each with its safety mask: a file's second reading."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import TypeVar

import cv2
import numpy as np

from penumbra.anonymizer.views import View
from penumbra.capture.frame import Frame, Pixels
from penumbra.deidentify.difference import Reference
from penumbra.deidentify.voxels import DEPTH, SIDE, Mask

_SETTLING_S = 0.5  # exposure and focus go on hunting after a jump
_FLICKER = 1.06  # from one frame to the next
_FLASH_SHARE = 0.25

_Item = TypeVar("_Item")


@dataclass(frozen=True, eq=False)
class ScaledFrame:
    """A frame, and its picture at the working size."""

    frame: Frame
    picture: Pixels = field(repr=False)


@dataclass(eq=False)
class Plane:
    """One layer of voxels: DEPTH frames and their masks. A video's last may have fewer."""

    frames: list[ScaledFrame]
    safety: Mask = field(repr=False)
    cut: Mask = field(repr=False)  #: what the graph cut takes for people

    @cached_property
    def mean(self) -> Pixels:
        first, last = self.frames[0].picture, self.frames[-1].picture
        return np.asarray(cv2.addWeighted(first, 0.5, last, 0.5, 0), np.uint8)


def planes_of(frames: Iterable[ScaledFrame], views: Iterable[View]) -> Iterator[Plane]:
    masked = _with_safety_masks(iter(frames), views)
    while group := list(islice(masked, DEPTH)):
        safety = np.logical_or.reduce([mask for _, mask in group])
        yield Plane([scaled for scaled, _ in group], safety, np.zeros_like(safety))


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
    frames: Iterator[ScaledFrame], views: Iterable[View]
) -> Iterator[tuple[ScaledFrame, Mask]]:
    previous: Reference | None = None
    unsettled_until = -np.inf
    for view in views:
        for index, scaled in enumerate(islice(frames, view.frame_count)):
            rows, columns = scaled.picture.shape[:2]
            step = previous.compare(scaled.picture) if previous else None
            if step and (
                index == 0
                or not 1 / _FLICKER < step.gain < _FLICKER
                or step.clear.mean() > _FLASH_SHARE
            ):
                unsettled_until = scaled.frame.t + _SETTLING_S
            if view.background is None or scaled.frame.t <= unsettled_until:
                mask = np.ones((rows // SIDE, columns // SIDE), bool)
            else:
                mask = view.background.safety_mask(scaled.picture)
            previous = Reference(scaled.picture)
            yield scaled, mask
