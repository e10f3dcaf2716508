"""The limit of each inactivity timer."""

from dataclasses import dataclass
from datetime import time
from typing import Literal, Protocol

from penumbra.care.tuning import LIE_IN_S
from penumbra.care.zones import Zone

_DAY_S = 86400


class Limits(Protocol):
    @property
    def fall_threshold(self) -> float: ...
    @property
    def on_floor_after_s(self) -> float: ...
    @property
    def inactivity_after_s(self) -> float: ...
    @property
    def night_inactivity_after_s(self) -> float | None: ...
    @property
    def in_bed_after_s(self) -> float: ...
    @property
    def timers_off(self) -> tuple[str, ...]: ...
    @property
    def unseen_after_s(self) -> float: ...
    @property
    def seen_by(self) -> time | None: ...
    @property
    def night_from(self) -> time: ...
    @property
    def night_until(self) -> time: ...


@dataclass(frozen=True)
class Overdue:
    reason: Literal["still", "resting", "out_of_view", "not_up", "unseen"]
    zone: str | None = None


@dataclass(frozen=True)
class Deadlines:
    limits: Limits
    local_time: time | None  #: None if it is not known

    @property
    def is_night(self) -> bool:
        return self.is_between(self.limits.night_from, self.limits.night_until)

    def is_between(self, begins: time, ends: time) -> bool:
        return self.local_time is not None and _since(begins, self.local_time) < _since(
            begins, ends
        )

    def needs_clock(self, zones: tuple[Zone, ...]) -> bool:
        timed = [self.limits.seen_by, self.limits.night_inactivity_after_s]
        timed += [each for z in zones for each in (z.up_by, z.night_limit_s, z.back_within_s)]
        return self.local_time is None and any(each is not None for each in timed)

    @property
    def in_room_s(self) -> float:
        by_night_s = self.limits.night_inactivity_after_s
        return by_night_s if by_night_s and self.is_night else self.limits.inactivity_after_s

    def in_room(self, exposed_s: float) -> Overdue | None:
        is_on = "still" not in self.limits.timers_off
        return Overdue("still") if is_on and exposed_s >= self.in_room_s else None

    def in_bed(self, still_s: float, zone: str | None = None) -> Overdue | None:
        is_on = "in_bed_too_long" not in self.limits.timers_off
        return Overdue("resting", zone) if is_on and still_s >= self.limits.in_bed_after_s else None

    def in_zone(self, zone: Zone, still_s: float) -> Overdue | None:
        limit_s = zone.night_limit_s if zone.night_limit_s and self.is_night else zone.limit_s
        if limit_s is not None and still_s >= limit_s:
            return Overdue("resting" if zone.kind == "rest" else "out_of_view", zone.name)
        if zone.up_by is not None and self.local_time is not None:
            late = still_s >= _since(zone.up_by, self.local_time) + LIE_IN_S
            return Overdue("not_up", zone.name) if late else None
        if zone.limit_s:
            return None
        return self.in_bed(still_s, zone.name) if zone.kind == "rest" else self.unseen(still_s)

    def unseen(self, still_s: float) -> Overdue | None:
        is_on = "unseen" not in self.limits.timers_off
        return Overdue("unseen") if is_on and still_s >= self.limits.unseen_after_s else None

    def not_seen_by(self, still_s: float) -> Overdue | None:
        """Nobody has been up between the night's end and `seen_by`."""
        due = self.limits.seen_by
        if due is None or self.local_time is None:
            return None
        morning_s = max(_since(self.limits.night_until, due), LIE_IN_S)
        return Overdue("unseen") if still_s >= _since(due, self.local_time) + morning_s else None


def _since(earlier: time, later: time) -> int:
    seconds = [each.hour * 3600 + each.minute * 60 + each.second for each in (earlier, later)]
    return (seconds[1] - seconds[0]) % _DAY_S
