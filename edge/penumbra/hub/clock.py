"""The hub's two clocks, and local time."""

import time
from datetime import date, datetime, tzinfo
from datetime import time as time_of_day

DAY_S = 24 * 3600


class Clock:
    def __init__(self, zone: tzinfo | None = None) -> None:
        self._zone = zone  # None is the machine's own

    def now(self) -> float:
        """Return the Unix time, which jumps when a board without a battery finds the network."""
        return time.time()

    def steady(self) -> float:
        """Return seconds that never jump, and mean nothing after a restart."""
        return time.monotonic()

    def has_passed(self, duration_s: float, since: float) -> bool:
        """Also true if the clock was set back, which must not put off an alert."""
        return not -1 <= self.now() - since < duration_s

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
        return f"{moment:%H:%M} on {moment:%a} {moment.day} {moment:%b}"
