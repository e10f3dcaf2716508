"""How many frames a second are analysed."""

import logging
from collections import deque

_log = logging.getLogger(__name__)

_LOWEST_USEFUL_HZ = 4
_MAPS_AVERAGED = 60
_SHORTEST_SAMPLE_S = 3.0
_OUTAGE_S = 2.5


class FrameRate:
    """Warns once if the rate is too low to see a fall by."""

    def __init__(self, source_name: str) -> None:
        self._source_name = source_name
        self._times: deque[float] = deque(maxlen=_MAPS_AVERAGED)
        self._warned = False

    def count(self, t: float) -> None:
        # One long gap is an outage. A run of them is a slow camera.
        if len(self._times) > 1 and t - self._times[-1] > _OUTAGE_S > self._last_step_s():
            self._times.clear()
        self._times.append(t)
        if self._warned or t - self._times[0] < _SHORTEST_SAMPLE_S or len(self._times) < 4:
            return
        if (rate_hz := self.hz(t)) < 0.98 * _LOWEST_USEFUL_HZ:
            self._warned = True
            _log.warning(
                "The frame rate of %s is too low: %.1f fps are analysed, and falls will be missed. "
                "Give it at least 5 fps, better 10",
                self._source_name,
                rate_hz,
            )

    def hz(self, now: float) -> float:
        if len(self._times) < 2 or now - self._times[-1] > _OUTAGE_S:
            return 0.0
        return (len(self._times) - 1) / max(self._times[-1] - self._times[0], 1e-3)

    def _last_step_s(self) -> float:
        return self._times[-1] - self._times[-2]
