"""Time for live cameras, whose own stamps wrap, reset, turn negative or are missing."""

_LARGEST_DRIFT_S = 0.5
_SMALLEST_STEP_S = 0.001


class StreamClock:
    """Keeps the camera's spacing of frames, which has no network jitter, while it is believable."""

    def __init__(self) -> None:
        self._t = -_SMALLEST_STEP_S
        self._stamp = float("nan")

    def time_of(self, stamp: float, arrival_s: float) -> float:
        """`stamp` may be NaN. The result always rises, and stays near `arrival_s`."""
        step = stamp - self._stamp
        self._stamp = stamp
        if step >= _SMALLEST_STEP_S and abs(self._t + step - arrival_s) <= _LARGEST_DRIFT_S:
            self._t += step
        else:
            self._t = max(arrival_s, self._t + _SMALLEST_STEP_S)
        return self._t
