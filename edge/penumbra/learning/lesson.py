"""One thing that a node was taught: motion that is no fall, or a place that is no floor."""

from __future__ import annotations

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from penumbra.common.geometry import Box
from penumbra.recognition.descriptor import FEATURES, HOGS_LENGTH, LENGTH
from penumbra.recognition.hogs import Floats

Kind = Literal["false_alarm", "ordinary"]

MOST_LESSONS = 64
MOST_WINDOWS = 768  #: in all lessons together

_STEP = np.where(np.arange(LENGTH) < HOGS_LENGTH, 1 / 400, 1 / 31).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Lesson:
    id: str  #: for a false alarm, its incident's
    kind: Kind
    time: str
    feature_version: int
    #: A row for each window. They are kept unprojected, so that any later model can use them.
    quantised: NDArray[np.int8] = field(repr=False)
    place: Box | None = None  #: where they came to rest
    on_floor: bool = False  #: they seemed to be on the floor, so only the place is learnt

    @classmethod
    def of(cls, kind: Kind, time: str, descriptors: Sequence[Floats], name: str = "") -> Lesson:
        rows = np.reshape(descriptors, (-1, LENGTH))
        quantised = np.rint(rows / _STEP).clip(-127, 127).astype(np.int8)
        return cls(name or uuid.uuid4().hex, kind, time, FEATURES["version"], quantised)

    @property
    def name(self) -> str:
        what = "the false alarm" if self.kind == "false_alarm" else "the calibration"
        return f"{what} taught on {self.time[:10]} (lesson {self.id})"

    @property
    def readable(self) -> bool:
        """False if its descriptors mean something else than this release's."""
        return self.feature_version == FEATURES["version"] and self.quantised.shape[1] == LENGTH

    @property
    def descriptors(self) -> Floats:
        return self.quantised * _STEP
