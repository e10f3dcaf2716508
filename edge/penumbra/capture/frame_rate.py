"""How many frames a second are analysed."""

import logging
from collections import deque

import numpy as np
from numpy.typing import NDArray

from penumbra.capture.frame_limits import OUTAGE_S, STOPPED_AFTER_S, USEFUL_GAP_S

_log = logging.getLogger(__name__)

_LOWEST_USEFUL_HZ = 4
_MAPS_AVERAGED = 60
_SHORTEST_SAMPLE_S = 3.0
_RECENT_S = 12.0
#: Two or three frames a second is more often a struggling camera than an idling one.
_SHORTEST_IDLE_GAP_S = 0.75
_CLEAR_MOTION, _LEAST_MOVING_SHARE = 40, 0.01  # a limb, and not a clock's digits
_SLOW_AFTER_MISSES = 3
_QUICK_AFTER_FRAMES = 5


def may_be_idling(gap_s: float) -> bool:
    """Whether a "smart" codec leaves such a gap between the frames of a still room."""
    return _SHORTEST_IDLE_GAP_S <= gap_s <= STOPPED_AFTER_S


class FrameRate:
    """Warns once if the rate is too low to see a fall by."""

    def __init__(self, source_name: str) -> None:
        self._source_name = source_name
        self._times: deque[float] = deque(maxlen=_MAPS_AVERAGED)
        self._warned = False

    def count(self, t: float) -> None:
        # One long gap is an outage. A run of them is a slow camera.
        if len(self._times) > 1 and t - self._times[-1] > OUTAGE_S > self._last_step_s():
            self._times.clear()
        self._times.append(t)
        if self._warned or t - self._times[0] < _SHORTEST_SAMPLE_S or len(self._times) < 4:
            return
        if (rate_hz := self.hz(t)) < 0.98 * _LOWEST_USEFUL_HZ:
            self._warned = True
            _log.warning(
                "The frame rate of %s is too low: %.1f fps are analysed. Unless it speeds up "
                "whenever something moves, falls will be missed. Give it at least 5 fps, better 10",
                self._source_name,
                rate_hz,
            )

    def hz(self, now: float) -> float:
        if len(self._times) < 2 or now - self._times[-1] > OUTAGE_S:
            return 0.0
        return (len(self._times) - 1) / max(self._times[-1] - self._times[0], 1e-3)

    def _last_step_s(self) -> float:
        return self._times[-1] - self._times[-2]


class FrameGaps:
    """Tells whether the camera is too slow to show a fall.

    A "smart" codec sends about one frame a second until something moves. Such a gap loses nothing
    if the room is still. A camera that stays slow while something moves is slow until it speeds up.
    """

    def __init__(self) -> None:
        self.too_many = False
        self._last_t: float | None = None
        self._gaps: deque[tuple[float, float]] = deque()
        self._quick_frames = 0  # in a row
        self._missed_motion: deque[float] = deque(maxlen=_SLOW_AFTER_MISSES)
        self._stays_slow = self._speeds_up = self._has_idled = False

    @property
    def any_lost(self) -> bool:
        """A recent gap may have hidden motion."""
        return bool(self._gaps)

    def count(self, t: float, motion: NDArray[np.uint8] | None = None) -> None:
        """`motion` is the frame's salience grid. Without it, every gap counts."""
        gap_s = 0.0 if self._last_t is None else t - self._last_t
        if gap_s <= USEFUL_GAP_S:
            self._count_quick_frame(motion)
        elif not self._is_idling(t, gap_s, motion):
            self._gaps.append((t - gap_s, t))
        self._last_t, since = t, t - _RECENT_S
        while self._gaps and self._gaps[0][1] < since:
            self._gaps.popleft()
        if not self._gaps:
            self.too_many = self._stays_slow
            return
        lost_s = sum(end - max(start, since) for start, end in self._gaps)
        # One long gap is an outage, which is over once a second frame has followed.
        longest_s = max((end - max(start, since) for start, end in self._gaps), default=0.0)
        slow = lost_s > _RECENT_S / 2 and lost_s - longest_s > OUTAGE_S
        self.too_many = slow or gap_s > OUTAGE_S or self._stays_slow

    def _count_quick_frame(self, motion: NDArray[np.uint8] | None) -> None:
        self._quick_frames += 1
        if self._quick_frames == _QUICK_AFTER_FRAMES:
            self._speeds_up |= self._has_idled and motion is not None and bool(motion.any())
            self._stays_slow = self._has_idled = False
            self._missed_motion.clear()

    def _is_idling(self, t: float, gap_s: float, motion: NDArray[np.uint8] | None) -> bool:
        self._quick_frames = 0
        if motion is None or gap_s > STOPPED_AFTER_S:  # no motion is measured across such a gap
            return False
        if np.mean(motion >= _CLEAR_MOTION) >= _LEAST_MOVING_SHARE:
            missed = self._missed_motion
            missed.append(t)
            self._stays_slow |= len(missed) == missed.maxlen and t - missed[0] < _RECENT_S
            return False
        self._has_idled = True
        return self._speeds_up or gap_s >= _SHORTEST_IDLE_GAP_S
