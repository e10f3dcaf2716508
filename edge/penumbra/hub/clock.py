"""The hub's clocks, and local time. No ring depends on the time of day being right."""

import time
from datetime import date, datetime, tzinfo
from datetime import time as time_of_day

from penumbra.contract.language import later, tr
from penumbra.contract.phrases import day_in_words
from penumbra.system.clock import clock_is_synchronised

DAY_S = 24 * 3600
AGREE_S = 120  #: two clocks that differ by less are taken to agree
UNKNOWN_TIME = later("an unknown time")
_MOST_DOUBTFUL = 10_000
_DAY_HOURS = range(9, 21)


class Clock:
    def __init__(self, zone: tzinfo | None = None) -> None:
        self._zone = zone  # None is the machine's own
        self._timer_offset = self.now() - self.steady()
        self._server_offset: float | None = None
        self._doubtful: dict[float, float] = {}  # each stamp, and its steady time

    def now(self) -> float:
        """Return the Unix time, which jumps when a board without a battery finds the network."""
        return time.time()

    def steady(self) -> float:
        """Return seconds that never jump, and mean nothing after a restart."""
        return time.monotonic()

    def timer(self) -> float:
        """Return seconds for stored timers. They start as Unix time, and then never jump."""
        return self._timer_offset + self.steady()

    def has_passed(self, duration_s: float, since: float) -> bool:
        """Check a `timer`. Also true if a restart set it back, which must not put off an alert."""
        return not -1 <= self.timer() - since < duration_s

    def is_synchronised(self) -> bool:
        return clock_is_synchronised()

    def is_trusted(self) -> bool:
        """Tell whether a time service has set the clock, or a push server's clock agrees."""
        offset = self._server_offset
        agrees = offset is not None and abs(self.now() - self.steady() - offset) <= AGREE_S
        return agrees or self.is_synchronised()

    def may_be_day(self) -> bool:
        """For reminders, which should wake nobody but must not wait for the clock to be set."""
        return self.local().hour in _DAY_HOURS or not self.is_trusted()

    def compare(self, server_time: float) -> None:
        self._server_offset = server_time - self.steady()

    def stamp(self, ago_s: float = 0) -> float:
        """Return a Unix time to store. If it may be wrong, `corrections` later gives the right."""
        at = self.now() - ago_s
        if not self.is_trusted():
            self._doubtful[at] = self.steady() - ago_s
            if len(self._doubtful) > _MOST_DOUBTFUL:
                del self._doubtful[next(iter(self._doubtful))]
        return at

    def is_doubtful(self, stamp: float) -> bool:
        return stamp in self._doubtful

    def corrections(self) -> dict[float, float]:
        """Once the clock is trusted, return the true time of each doubtful stamp, once."""
        if not (self._doubtful and self.is_trusted()):
            return {}
        doubtful, self._doubtful, offset = self._doubtful, {}, self.now() - self.steady()
        return {stamp: steady + offset for stamp, steady in doubtful.items()}

    def local(self, at: float | None = None) -> datetime:
        moment = datetime.fromtimestamp(self.now() if at is None else at, self._zone)
        return moment if self._zone else moment.astimezone()

    def at(self, day: date, hour: time_of_day = time_of_day.min) -> float:
        return datetime.combine(day, hour, self._zone).timestamp()

    def words(self, at: float) -> str:
        """Write a time as 03:14, with its day unless that is today."""
        moment = self.local(at)
        if moment.date() == self.local().date():
            return f"{moment:%H:%M}"
        return tr("{time} on {day}", time=f"{moment:%H:%M}", day=day_in_words(moment))
