"""`penumbra.Detector`: the events in a stream of NumPy frames."""

import numpy as np
from numpy.typing import NDArray

from penumbra.api.event import Event, public
from penumbra.api.options import FilePath, Loaded
from penumbra.api.stream import Stream
from penumbra.capture.arrays import Channels
from penumbra.capture.frame_limits import STOPPED_AFTER_S
from penumbra.capture.frame_rate import FrameRate
from penumbra.capture.orientation import orient
from penumbra.care.commands import Close
from penumbra.common.errors import InputError
from penumbra.contract.errors import RequestError
from penumbra.pipeline.inputs import Finish, Input, Tick


class Detector:
    """Decides as a node does, from one fixed camera's frames. For one thread at a time.

    `channels` is the order of a colour frame's channels. `live` says that a picture which stays
    exactly the same is a frozen camera. The other arguments are those of `analyze`.
    """

    def __init__(
        self,
        *,
        channels: Channels | None = None,
        live: bool = False,
        config: FilePath | None = None,
        model: FilePath | None = None,
        **settings: object,
    ) -> None:
        self._stream = Stream(channels)
        loaded = Loaded(config, model, settings)
        self._settings, self._pipeline = loaded.settings, loaded.pipeline(live=live)
        self._rate = FrameRate("the detector's frames")
        self._frame_t = 0.0

    @property
    def open_incidents(self) -> tuple[str, ...]:
        """Their ids, oldest first. A suspicion that still counts down is among them."""
        return tuple(each.id for each in self._pipeline.latest.status.incidents)

    def push(self, frame: NDArray[np.uint8], t: float) -> list[Event]:
        """Analyse a frame taken at `t` seconds, by any clock that never runs backwards."""
        taken = self._stream.frame(frame, t)
        found = self._step(orient(taken, self._settings))
        self._frame_t = taken.t
        if self._pipeline.latest.salience:
            self._rate.count(taken.t)
        return found

    def tick(self, t: float) -> list[Event]:
        """Let time reach `t` without a frame, so that countdowns go on with a dead camera."""
        now, stopped = self._stream.reach(t), self._frame_t + STOPPED_AFTER_S + 0.01
        # A last fall and the blindness both count from when the frames stopped.
        times = [stopped, now] if self._pipeline.latest.t < stopped < now else [now]
        return [event for each in times for event in self._step(Tick(each))]

    def finish(self) -> list[Event]:
        """Judge the last moments and end open actions. No time passes; more frames may follow."""
        return self._step(Finish())

    def resolve(self, incident: str) -> list[Event]:
        """Close an incident, as a carer does."""
        try:
            return self._step(Close(incident, "resolved"))
        except RequestError:
            raise InputError(f"No incident {incident!r} is open", "See open_incidents") from None

    def _step(self, given: Input) -> list[Event]:
        found = self._pipeline.step(given).events
        return [public(event, origin_s=self._stream.origin_s) for event in found]
