"""Generated residents: five weeks of a diary each, with or without a change in the last.

The noise is assumed, since no public data has months of such diaries. Each resident has their own
level and spread, a pattern over the week, good and bad days that come in runs, visitors, days
away, and gaps in sight.
"""

import math
import sqlite3
from datetime import date, timedelta

import numpy as np

from penumbra.hub.diary import ADD_SPAN
from penumbra.hub.incidents import Incident
from penumbra.hub.migrations import migrate
from penumbra.hub.residents import Owner
from penumbra.hub.settings import HubSettings
from penumbra.hub.weeks import week_of
from tests.support.hub_core import TurnedClock

MEASURES = ("trips", "up_s", "pace", "falls")
FIRST = date(2026, 10, 19)  # the clocks go back on its Sunday
_DAYS = [FIRST + timedelta(days=n) for n in range(-29, 8)]
_CARRIED_OVER = 0.3  # of one day's form to the next
#: How much of the time up falls in each hour from 7:00 to 22:00.
_BUSY = np.array([3, 4, 3, 2, 3, 4, 2, 1, 1, 2, 3, 4, 2, 1, 2]) / 37


def _form(rng, spread):
    """A factor for each day."""
    runs = [rng.normal()]
    for _ in _DAYS[1:]:
        runs.append(_CARRIED_OVER * runs[-1] + math.sqrt(1 - _CARRIED_OVER**2) * rng.normal())
    return np.exp(spread * np.array(runs))


def generated_week(seed, **factors):
    """Each of `factors` multiplies one of the `MEASURES` in the last week."""
    rng, clock = np.random.default_rng(seed), TurnedClock("2026-10-27T09:00")
    weekdays = np.resize(rng.lognormal(0, 0.08, 7), len(_DAYS))
    levels = {
        "trips": rng.uniform(1, 4) * _form(rng, 0.1),
        "up_s": rng.uniform(1.5, 4.5) * 3600 * _form(rng, rng.uniform(0.1, 0.25)) * weekdays,
        "pace": rng.uniform(0.25, 0.6) * _form(rng, rng.uniform(0.04, 0.1)),
        "falls": np.full(len(_DAYS), rng.uniform(0, 0.5) / 7),
    }
    for measure, factor in factors.items():
        levels[measure][_DAYS.index(FIRST) :] *= factor
    walks_a_day, connection = rng.uniform(8, 40), sqlite3.connect(":memory:")
    migrate(connection)
    for number, day in enumerate(_DAYS):
        today = {measure: level[number] for measure, level in levels.items()}
        connection.executemany(ADD_SPAN, _spans(rng, clock, day, today, walks_a_day))
        for n in range(rng.poisson(today["falls"])):
            at = clock.at(day) + rng.uniform(7, 22) * 3600
            fall = Incident(
                node="flat", id=f"{day}-{n}", kind="fall", opened_at=at, ending="got_up"
            )
            fall.closed_at = at + 10
            connection.execute(
                "INSERT INTO incidents (node, id, opened_at, closed_at, document, resident) "
                "VALUES ('flat', ?, ?, ?, ?, '')",
                (fall.id, at, fall.closed_at, fall.model_dump_json()),
            )
    return week_of(connection, HubSettings(), clock, [Owner("flat", "")], FIRST)


def _hours_from(rng, chance, earliest, latest, longest):
    start = rng.integers(earliest, latest)
    return range(start, start + rng.integers(1, longest + 1)) if rng.random() < chance else ()


def _spans(rng, clock, day, today, walks_a_day):
    visit, gap = _hours_from(rng, 3 / 7, 9, 18, 4), _hours_from(rng, 1 / 7, 0, 24, 6)
    is_away = rng.random() < 1 / 30
    for start in range(int(clock.at(day)), int(clock.at(day + timedelta(days=1))), 3600):
        hour, walks, pace = clock.local(start).hour, 0, today["pace"]
        if is_away or hour in gap:
            state = ("watched", "out", "away") if is_away else ("blind", None, None)
            yield "flat", start, 3600, 0, 0, *state, ""
            continue
        if 7 <= hour < 22:
            up_s = today["up_s"] * _BUSY[hour - 7] * rng.gamma(6, 1 / 6)
            walks, rest = rng.poisson(walks_a_day * _BUSY[hour - 7]), "resting"
        else:
            is_trip = hour != 6 and rng.random() < today["trips"] / 8
            up_s, rest = is_trip * rng.uniform(120, 480), "bed"
        if hour in visit:  # a visitor is about for much of the hour, and walks briskly
            up_s, walks, pace = up_s + 1500, walks + 5, 0.75
        up_s, left_out = int(min(up_s, 3300)), "company" if hour in visit else None
        summed = float(sum(pace * rng.lognormal(0, 0.3, walks)))
        yield "flat", start, 120, 0, 0, "watched", rest, None, ""
        if up_s:
            yield "flat", start + 120, up_s, int(walks), summed, "watched", "up", left_out, ""
        yield "flat", start + 120 + up_s, 3480 - up_s, 0, 0, "watched", rest, None, ""


def share_reported(seeds, **factors):
    """The share of residents whose note names each measure, and that have a note at all."""
    weeks = [generated_week(seed, **factors) for seed in seeds]
    found = {
        m: [bool(getattr(w, m) and getattr(w, m).has_changed) for w in weeks] for m in MEASURES
    }
    found["any"] = [bool(week.note()) for week in weeks]
    return {name: sum(each) / len(weeks) for name, each in found.items()}
