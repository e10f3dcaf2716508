"""Time for live cameras, whose stamps wrap, reset or are missing, and whose frames come late."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Generic, TypeVar

from penumbra.capture.frame_limits import CATCH_UP_S, USEFUL_GAP_S

Item = TypeVar("Item")

_LARGEST_DRIFT_S = 0.5
_SMALLEST_STEP_S = 0.001
_BURST_STEP_S = 0.01
_FEWEST_STEPS, _MOST_STEPS = 8, 50
#: After a gap, frames without stamps wait this long to show whether they are a backlog.
_LOOK_AHEAD_S, _MOST_HELD = 0.5, 8
#: A backlog must shrink by so much in so long. If not, the rest of it was lost.
_LEAST_GAIN_S, _GAIN_WITHIN_S = 0.2, 2.0


@dataclass(frozen=True)
class Timed(Generic[Item]):
    item: Item
    arrival_s: float
    t: float
    late: bool = False  #: part of a backlog or a batch, so a newer frame must not displace it


class StreamClock(Generic[Item]):
    """Gives frames times that always rise, and that keep the camera's spacing through a stall."""

    def __init__(self) -> None:
        self._t = -_SMALLEST_STEP_S
        self.restart()

    def restart(self) -> None:
        """A new connection has no backlog, and may have another rate."""
        self._stamp = self._arrival_s = math.nan
        self._steps: deque[float] = deque(maxlen=_MOST_STEPS)  # between punctual arrivals
        self._held: list[Timed[Item]] = []
        self._behind: tuple[float, float] | None = None  # when, and how far, at the last gain

    def push(self, item: Item, stamp: float, arrival_s: float) -> list[Timed[Item]]:
        """`stamp` may be NaN. Returns the frames whose time is now known, in order."""
        step_s, gap_s = stamp - self._stamp, arrival_s - self._arrival_s
        self._stamp, self._arrival_s = stamp, arrival_s
        arrived = Timed(item, arrival_s, arrival_s)
        stamped = step_s >= _SMALLEST_STEP_S
        usual_s = step_s if stamped else self._period_s
        stalled = max(USEFUL_GAP_S, 2.5 * usual_s) < gap_s <= CATCH_UP_S
        stalled &= not math.isnan(usual_s)
        if self._held or (stalled and not stamped and not self._behind):
            return self._look_ahead(arrived, stalled_again=stalled)
        if stalled:
            self._behind = arrival_s, arrival_s - self._t
        if self._behind and self._catches_up(self._t + usual_s, arrival_s):
            return [self._at(arrived, self._t + usual_s, late=True)]
        self._behind = None
        # FFmpeg lets go of the frames that it has probed all at once.
        if gap_s <= CATCH_UP_S and (self._steps or gap_s > _BURST_STEP_S):
            self._steps.append(gap_s)
        # The camera's own spacing has no network jitter.
        believable = stamped and abs(self._t + step_s - arrival_s) <= _LARGEST_DRIFT_S
        return [self._at(arrived, self._t + step_s if believable else arrival_s)]

    @property
    def _period_s(self) -> float:
        enough = len(self._steps) >= _FEWEST_STEPS
        return sum(self._steps) / len(self._steps) if enough else math.nan

    def _look_ahead(self, arrived: Timed[Item], *, stalled_again: bool) -> list[Timed[Item]]:
        """Frames that were held up come faster than usual. Those after lost ones do not."""
        held, period_s = [*self._held, arrived], self._period_s
        waited_s = arrived.t - held[0].t
        self._held = []
        if (len(held) - 1) * period_s - waited_s >= 1.5 * period_s:
            self._behind = arrived.t, arrived.t - self._t
            times = [min(self._t + n * period_s, each.t) for n, each in enumerate(held, 1)]
        elif waited_s < _LOOK_AHEAD_S and len(held) < _MOST_HELD:
            self._held = held
            return []
        else:
            times = [each.t for each in held]
            if stalled_again:  # the camera has slowed down
                self._steps.clear()
        return [self._at(each, t, late=True) for each, t in zip(held, times, strict=True)]

    def _catches_up(self, t: float, arrival_s: float) -> bool:
        since_s, was_behind_s = self._behind or (arrival_s, 0.0)
        if not 0 < arrival_s - t <= CATCH_UP_S:
            return False
        if arrival_s - t <= was_behind_s - _LEAST_GAIN_S:
            self._behind = arrival_s, arrival_s - t
            return True
        return arrival_s - since_s <= _GAIN_WITHIN_S

    def _at(self, arrived: Timed[Item], t: float, *, late: bool = False) -> Timed[Item]:
        self._t = max(t, self._t + _SMALLEST_STEP_S)
        return Timed(arrived.item, arrived.arrival_s, self._t, late)
