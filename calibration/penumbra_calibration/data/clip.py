"""A labelled stretch of salience."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from penumbra.vision.motion.salience_map import SalienceMap

NOBODY = "empty"
#: Labels that say what a person is while doing nothing. They teach the model to keep quiet.
STATES = (NOBODY, "stand", "sit", "lie")
#: Left out of training and scoring.
UNSCORED = "other"


@dataclass(frozen=True)
class Segment:
    start: float
    end: float
    label: str


@dataclass(frozen=True, eq=False)
class Maps:
    """The fine grids of salience maps, packed."""

    times: NDArray[np.float64] = field(repr=False)
    grids: NDArray[np.uint8] = field(repr=False)
    disturbed: NDArray[np.bool_] = field(repr=False)
    aspect: float

    @classmethod
    def pack(cls, maps: Iterable[SalienceMap]) -> Maps:
        listed = list(maps)
        return cls(
            np.array([each.t for each in listed]),
            np.stack([each.finest for each in listed]),
            np.array([each.disturbed for each in listed]),
            listed[0].aspect,
        )

    def __iter__(self) -> Iterator[SalienceMap]:
        for t, grid, disturbed in zip(self.times, self.grids, self.disturbed, strict=True):
            yield SalienceMap.from_fine(float(t), grid, self.aspect, bool(disturbed))


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    room: str
    maps: Maps
    segments: tuple[Segment, ...]

    def labelled(self, label: str) -> list[Segment]:
        return [segment for segment in self.segments if segment.label == label]

    def knowing(self, labels: Collection[str]) -> Clip:
        """Its other actions teach nothing: the labeller may have another name for them."""
        known = {*labels, *STATES}
        segments = (s if s.label in known else replace(s, label=UNSCORED) for s in self.segments)
        return replace(self, segments=tuple(segments))


def action_labels(clips: Iterable[Clip]) -> list[str]:
    labels = {segment.label for clip in clips for segment in clip.segments}
    return sorted(labels - {*STATES, UNSCORED})
