"""Checks a caller's frames and times, and counts the times from the first."""

import math
from numbers import Real

from penumbra.capture.arrays import Channels, check_channels, frame_of
from penumbra.capture.frame import Frame
from penumbra.common.errors import InputError


class Stream:
    """What it refuses changes nothing."""

    def __init__(self, channels: Channels | None) -> None:
        check_channels(channels)
        self.origin_s = 0.0  #: the first time given
        self._channels = channels
        self._last_s: float | None = None

    def frame(self, pixels: object, t: float) -> Frame:
        frame = frame_of(pixels, self._since_origin(t), self._channels)
        self.reach(t)
        return frame

    def reach(self, t: float) -> float:
        """Go on to `t`, and return it as seconds since the first time."""
        elapsed_s = self._since_origin(t)
        if self._last_s is None:
            self.origin_s = float(t)
        self._last_s = float(t)
        return elapsed_s

    def _since_origin(self, t: object) -> float:
        if isinstance(t, bool) or not isinstance(t, Real):
            raise InputError(f"The time is a {type(t).__name__}", "Give seconds as a number")
        if not math.isfinite(seconds := float(t)):
            raise InputError(f"The time is {seconds}", "Give seconds as a finite number")
        if self._last_s is None:
            return 0.0
        if seconds < self._last_s:
            raise InputError(
                f"The time went back from {self._last_s} to {seconds}",
                "Use a clock that never does, such as time.monotonic",
            )
        return round(seconds - self.origin_s, 6)
