"""A home's days, worked out from its rooms' spans."""

import sqlite3
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from penumbra.hub.clock import Clock
from penumbra.hub.diary import LONGEST_SPAN_S
from penumbra.hub.incidents import Incident, incidents_during
from penumbra.hub.residents import Owner, owner_now
from penumbra.hub.settings import HubSettings

#: Where rooms disagree, the earlier counts: a room that she has left says only "out".
_PLACES = ("floor", "maybe_floor", "still", "up", "bed", "resting", "out")
#: To a node's presence, someone on the floor is just "in the room".
_PLACE_IN = {
    "fall": "floor",
    "on_floor": "floor",
    "possible_fall": "maybe_floor",
    "maybe_on_floor": "maybe_floor",
    "still": "still",
}
_MISTAKES = ("false_alarm", "nobody_there", "not_on_floor")
_SHORTEST_TRIP_S = 20
_LONGEST_TRIP_S = 90 * 60  # longer out of bed, and she is up for the day
_ONE_DAY = timedelta(days=1)


class Span(NamedTuple):
    start: float
    end: float
    state: str


class Walks(NamedTuple):
    """Those that one camera timed during one span."""

    node: str
    at: float
    number: int
    summed_pace: float


@dataclass(frozen=True)
class Night:
    """The night that ends on a given day."""

    trips_at: Sequence[float]  #: when she left the bed for each trip
    up_at: float | None
    still_in_bed: bool
    was_in_bed: bool = True

    @property
    def trips(self) -> int | None:
        return len(self.trips_at) if self.was_in_bed else None


class HomeDiary:
    """The spans and incidents of some rooms over some days, with the night before the first."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        settings: HubSettings,
        clock: Clock,
        owners: Sequence[Owner],
        days: tuple[date, date],
        *,
        with_places: bool = True,
    ) -> None:
        self._settings = settings
        self._clock = clock
        start, end = clock.at(days[0] - _ONE_DAY), clock.at(days[1] + _ONE_DAY)
        query = (
            "SELECT start, start + length, sight, place, left_out, walks, summed_pace FROM spans "
            "WHERE node = ? AND resident = ? AND start BETWEEN ? AND ? ORDER BY start"
        )
        self.sight: dict[str, list[Span]] = {}
        self.incidents = incidents_during(connection, owners, start, end)
        self.walks: list[Walks] = []
        places, left_out = [], []
        for owner in owners:
            rows = connection.execute(query, (*owner, start - LONGEST_SPAN_S, end)).fetchall()
            others = self.sight.get(owner.node, [])  # of the room's other residents
            if rows or owner == owner_now(settings, owner.node):
                self.sight[owner.node] = _joined(sorted([*others, *(row[:3] for row in rows)]))
            if with_places:
                places += [(start, end, place) for start, end, _, place, *_ in rows if place]
                left_out += [(row[0], row[1], "left out") for row in rows if row[4]]
                self.walks += [Walks(owner.node, row[0], *row[5:]) for row in rows if row[5]]
        for incident in self.incidents if with_places else ():
            places += places_in(incident, clock.now())
        self.places = _merged(places)
        self.left_out = _joined(sorted(left_out))  #: the times that say nothing of her habits

    def bounds(self, day: date) -> tuple[float, float]:
        return self._clock.at(day), self._clock.at(day + _ONE_DAY)

    def night_bounds(self, day: date) -> tuple[float, float]:
        dusk, dawn = self._settings.night
        evening = day - _ONE_DAY if dusk > dawn else day
        return self._clock.at(evening, dusk), self._clock.at(day, dawn)

    def night(self, day: date) -> Night:
        (start, end), now = self.night_bounds(day), self._clock.now()
        around = within(self.places, start, self.bounds(day)[1])
        beds = [span for span in around if span.state == "bed"]
        if not beds or beds[0].start >= end:
            return Night([], None, still_in_bed=False, was_in_bed=False)
        trips = []
        for bed, following in zip(beds, [*beds[1:], None], strict=True):
            back_at = following.start if following else now
            # A gap in which no room saw her elsewhere is not a trip.
            away = within(around, bed.end, back_at)
            if not away:
                continue
            at_night = bed.end < end and back_at - bed.end <= _LONGEST_TRIP_S
            if following and (at_night or back_at < end):
                trips += [bed.end] * (back_at - bed.end >= _SHORTEST_TRIP_S)
            elif not following or back_at - bed.end > _LONGEST_TRIP_S:
                seen_rising = away[0].start - bed.end <= _SHORTEST_TRIP_S
                return Night(trips, bed.end if seen_rising else None, still_in_bed=False)
        return Night(trips, None, still_in_bed=now - beds[-1].end < 120)


def within(spans: Sequence[Span], start: float, end: float) -> list[Span]:
    """Cut a timeline to the time between `start` and `end`."""
    first = bisect_right(spans, start, key=lambda span: span.end)
    last = bisect_left(spans, end, key=lambda span: span.start) if start < end else first
    return [Span(max(a, start), min(b, end), state) for a, b, state in spans[first:last]]


def seconds_in(spans: Sequence[Span], start: float, end: float) -> Counter[str]:
    """Add up each state's time between `start` and `end`."""
    totals: Counter[str] = Counter()
    for span in within(spans, start, end):
        totals[span.state] += round(span.end - span.start)
    return totals


def places_in(incident: Incident, now: float) -> list[tuple[float, float, str]]:
    if incident.ending in _MISTAKES:
        return []
    ends = [(each.at, each.situation) for each in incident.earlier]
    ends.append((incident.closed_at or now, incident.present_situation))
    return [
        (start, end, _PLACE_IN[situation])
        for (start, _), (end, situation) in pairwise([(incident.opened_at, None), *ends])
        if situation in _PLACE_IN and incident.seconds(start, end)
    ]


def _joined(spans: Iterable[tuple[float, float, str]]) -> list[Span]:
    joined: list[Span] = []
    start, end, state = 0.0, 0.0, ""
    for next_start, next_end, next_state in spans:
        if next_state != state or next_start > end:
            joined.append(Span(start, end, state))
            start, state = max(next_start, end), next_state  # a clock set back makes overlaps
        end = max(end, next_end)
    return [span for span in [*joined, Span(start, end, state)] if span.end > span.start]


def _merged(spans: Sequence[tuple[float, float, str]]) -> list[Span]:
    """Make one timeline of several rooms' overlapping ones."""
    edges = [(start, 1, place) for start, _, place in spans]
    edges += [(end, -1, place) for _, end, place in spans]
    rooms_in: Counter[str] = Counter()
    merged = []
    for (at, step, place), (until, _, _) in pairwise(sorted(edges)):
        rooms_in[place] += step
        if until > at and (best := next((each for each in _PLACES if rooms_in[each]), None)):
            merged.append((at, until, best))
    return _joined(merged)
