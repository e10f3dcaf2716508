"""All that the rest of the node may know of the pipeline."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from penumbra.care import Reason, RoomView, Status
from penumbra.contract.events import Event
from penumbra.recognition.observation import Observation
from penumbra.settings import RemoteSettings
from penumbra.vision.motion.salience_map import SalienceMap


class Teaching(NamedTuple):
    lessons: tuple[str, ...]  #: their ids, oldest first
    alarms: tuple[str, ...]  #: the incidents whose motion is remembered
    ordinary_windows: int  #: kept for `TeachOrdinary`


class Result(NamedTuple):
    """`events` and `reasons` are those of one step. The rest is how things stand after it."""

    t: float  #: seconds of stream time
    events: tuple[Event, ...]
    reasons: tuple[Reason, ...]
    status: Status
    view: RoomView
    hold_s: float  #: how long the next frames may wait for each other, without delaying an alarm
    settings: RemoteSettings
    salience: SalienceMap | None  #: what the last frame gave, if it was analysed
    observation: Observation  #: what was last seen
    excess_bits: NDArray[np.float32] | None  #: the last map's entropy above the tracked floor
    moved: bool  #: the camera was turned, so the zones no longer lie where they were drawn
    can_look: bool
    can_check: bool
    teaching: Teaching

    @property
    def paused(self) -> bool:
        return self.status.mode.name == "paused"

    def without_news(self) -> "Result":
        """For telling again how things stand."""
        return self._replace(events=(), reasons=())
