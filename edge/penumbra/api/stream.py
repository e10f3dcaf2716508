"""Checks a caller's frames and times, and counts the times from the first."""

import math
from numbers import Real

from penumbra.capture.arrays import Channels, check_channels, frame_of
from penumbra.capture.frame import Frame
from penumbra.common.errors import InputError

#: No camera is that fast, and a coarse clock repeats a time only for a few frames.
_MOST_FRAMES_AT_ONCE, _AT_ONCE_S = 20, 0.001


class Stream:
    """What it refuses changes nothing."""

    def __init__(self, channels: Channels | None) -> None:
        check_channels(channels)
        self.origin_s = 0.0  #: the first time given
        self._channels = channels
        self._last_s: float | None = None
        self._burst = 0.0, 0  # since when the time has hardly moved, and for how many frames

    def frame(self, pixels: object, t: float) -> Frame:
        frame = frame_of(pixels, self._since_origin(t), self._channels)
        since_s, count = self._burst if frame.t - self._burst[0] < _AT_ONCE_S else (frame.t, 0)
        if count >= _MOST_FRAMES_AT_ONCE:
            raise InputError(
                f"The time has stayed at {float(t):g} for {count} frames, so no motion can be seen",
                "Give each frame the seconds at which it was taken, such as its number / the rate",
            )
        self._burst = since_s, count + 1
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
