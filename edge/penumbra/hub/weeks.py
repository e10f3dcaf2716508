"""A resident's week against her own four weeks before it, worked out from the diary.

Nothing here is stored, so it is erased, renamed and expired with the diary.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from penumbra.contract.language import tr
from penumbra.contract.phrases import duration
from penumbra.hub.changes import Comparison, Sample, compare_days, compare_rare
from penumbra.hub.clock import Clock
from penumbra.hub.days import HomeDiary, seconds_in, within
from penumbra.hub.residents import Owner
from penumbra.hub.settings import HubSettings

WEEK = timedelta(weeks=1)
_WEEKS_BEFORE = 4
_HOUR_S = 3600
_WATCHED_S = 50 * 60  # of an hour, which leaves room for a restart
_LEAST_TRIPS, _LEAST_UP_S = 0.3, 600  # a day: less is no change worth a word


class _Hour(NamedTuple):
    start: int
    day: date
    of_day: int


@dataclass(frozen=True)
class Week:
    """Each measure is None if too little of it was seen."""

    trips: Comparison | None  #: a night
    up_s: Comparison | None  #: a day
    pace: Comparison | None  #: only the ratio of the two means anything
    falls: Comparison | None  #: that she got up from: in the week, and in all the weeks before

    def note(self) -> list[str]:
        """Return a sentence for each change and one of caution, or none if nothing has changed."""
        changes = list(self._changes())
        caution = tr(
            "This is no diagnosis. Ask how things are, and tell a doctor if it worries you."
        )
        return [*changes, caution] if changes else []

    def summary(self) -> list[str]:
        """Return the note, or why there is none."""
        if any((self.trips, self.up_s, self.pace)):
            return self.note() or [tr("No clear change from the four weeks before.")]
        return self.note() or [tr("Too little has been seen to compare. It takes three weeks.")]

    def _changes(self) -> Iterator[str]:
        if (trips := self.trips) and trips.has_changed:
            yield tr(
                "Trips out of bed in seven nights: about {week}, usually {usual}.",
                week=round(7 * trips.week),
                usual=round(7 * trips.usual),
            )
        if (up := self.up_s) and up.has_changed:
            yield tr(
                "Seen up and about: {week} a day, usually {usual}.",
                week=duration(round(up.week / 300) * 300),
                usual=duration(round(up.usual / 300) * 300),
            )
        if (pace := self.pace) and pace.has_changed:
            percent = round(100 * abs(pace.week / pace.usual - 1))
            if pace.week < pace.usual:
                yield tr("Walking was about {percent}% slower than usual.", percent=percent)
            else:
                yield tr("Walking was about {percent}% faster than usual.", percent=percent)
        if (falls := self.falls) and falls.has_changed:
            yield tr(
                "Possible falls with getting up again: {week}, against {usual} in the four weeks "
                "before.",
                week=falls.week,
                usual=falls.usual,
            )


def last_week(day: date) -> date:
    """Return the Monday of the last week that was over when this day began."""
    return day - timedelta(days=day.weekday()) - WEEK


def week_of(
    connection: sqlite3.Connection,
    settings: HubSettings,
    clock: Clock,
    owners: Sequence[Owner],
    first: date,
) -> Week:
    """Compare the seven days from `first` with the four weeks before them."""
    days = [first + timedelta(days=n) for n in range(-7 * _WEEKS_BEFORE, 7)]
    diary = HomeDiary(connection, settings, clock, owners, (days[0], days[-1]))
    start, end = int(clock.at(days[0] - timedelta(days=1))), int(clock.at(first + WEEK))
    all_hours = [
        _Hour(at, (local := clock.local(at)).date(), local.hour)
        for at in range(start, end, _HOUR_S)
    ]
    hours = _usable(diary, all_hours, first)

    def hour_at(at: float) -> _Hour | None:
        return hours.get(int(at - (at - start) % _HOUR_S))

    trips = []
    for day in days:
        night, (dusk, dawn) = diary.night(day), diary.night_bounds(day)
        left = Counter(map(hour_at, night.trips_at))
        seen = filter(None, map(hour_at, range(int(dusk), int(dawn), _HOUR_S)))
        trips += [Sample(day, left[each], kind=each.of_day) for each in seen if night.was_in_bed]
    fell = Counter(hour_at(each.opened_at) for each in diary.incidents if each.got_up_from_fall)
    up, falls = [], []
    for hour in (each for each in hours.values() if each.day >= days[0]):
        up_s = seconds_in(diary.places, hour.start, hour.start + _HOUR_S)["up"]
        up.append(Sample(hour.day, up_s, kind=hour.of_day))
        falls.append(Sample(hour.day, fell[hour]))
    # Each camera sees a walk from its own angle, so each is compared with itself.
    paces = [
        Sample(when.day, walks.summed_pace, walks.number, walks.node)
        for walks in diary.walks
        if (when := hour_at(walks.at)) and when.day >= days[0]
    ]
    return Week(
        compare_days(trips, first, _LEAST_TRIPS),
        compare_days(up, first, _LEAST_UP_S),
        compare_days(paces, first),
        compare_rare(falls, first),
    )


def _usable(diary: HomeDiary, hours: Sequence[_Hour], first: date) -> dict[int, _Hour]:
    """Return, by their start, those in which she was alone and the usual rooms were watched.

    A room that is dark every night is not missed at night, and a new camera is no change in her.
    """
    watched: dict[_Hour, frozenset[str]] = {}
    usual: dict[int, Counter[frozenset[str]]] = defaultdict(Counter)
    for hour in hours:
        start, end = hour.start, hour.start + _HOUR_S
        rooms = frozenset(
            node
            for node, spans in diary.sight.items()
            if seconds_in(spans, start, end)["watched"] >= _WATCHED_S
        )
        if rooms and not within(diary.left_out, start, end):
            watched[hour] = rooms
            if hour.day < first:
                usual[hour.of_day][rooms] += 1
    most_often = {of_day: counts.most_common(1)[0][0] for of_day, counts in usual.items()}
    return {h.start: h for h, rooms in watched.items() if rooms == most_often.get(h.of_day)}
