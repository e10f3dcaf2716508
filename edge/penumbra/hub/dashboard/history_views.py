"""The history and the log as the page shows them: in words, and in the home's local time."""

import math
from contextlib import closing
from dataclasses import asdict
from datetime import date, timedelta

from penumbra.contract.language import tr
from penumbra.hub import database, history
from penumbra.hub.clock import UNKNOWN_TIME, Clock
from penumbra.hub.core import Hub
from penumbra.hub.dashboard.views import Document, can_take_back, described
from penumbra.hub.days import HomeDiary, Span, within
from penumbra.hub.incidents import MISSED, Incident, incidents_during
from penumbra.hub.reports import ending_of
from penumbra.hub.residents import Owner
from penumbra.hub.settings import HubSettings, name_key
from penumbra.hub.weeks import last_week, week_of
from penumbra.hub.words import Words

_MOST_LISTED = 200
_LATE_S = 30


def protection(hub: Hub, owners: list[Owner]) -> list[Document]:
    """The log of pauses, changed settings and troubles, the newest first."""
    words = Words(hub.settings, hub.clock)
    names = {name_key(home): home for home in hub.rooms.homes(former_too=True)}
    return [
        {
            "node": node or None,
            "room": words.label(node, names.get(resident, "")) if node else tr("The hub"),
            "at": entry.at if entry.time_known else None,
            "when": hub.clock.words(entry.at) if entry.time_known else tr(UNKNOWN_TIME),
            **entry.model_dump(include={"kind", "by", "text"}),
        }
        for (node, resident), entry in hub.log.newest(set(owners), _MOST_LISTED)
    ]


def past(
    settings: HubSettings, clock: Clock, owners: list[Owner], day: date, days: int, one_home: bool
) -> Document:
    """Describe `day` and the days before it. It reads the disk alone, so any thread may call it."""
    words, first = Words(settings, clock), day - timedelta(days=days - 1)
    with closing(database.connect(settings.state_folder)) as connection:
        diary = HomeDiary(connection, settings, clock, owners, (first, day), with_places=one_home)
        week = week_of(connection, settings, clock, owners, last_week(day)) if one_home else None
    start, end = diary.bounds(day)
    incidents = [each for each in diary.incidents if each.opened_at >= clock.at(first)]
    summaries, totals = history.summarise(diary, incidents, first, day)

    def shares(spans: list[Span]) -> list[tuple[float, float, str, str]]:
        return [
            (share(a), share(b), state, f"{clock.local(a):%H:%M}\N{EN DASH}{clock.local(b):%H:%M}")
            for a, b, state in within(spans, start, end)
        ]

    def share(at: float) -> float:  # a day on which the clocks change has not 24 hours
        return round((at - start) / (end - start), 5)

    timeline = {
        "hours": [(share(at), clock.local(at).hour) for at in range(int(start), int(end), 3600)],
        "places": shares(diary.places),
        "rooms": [(settings.room_name(node), shares(spans)) for node, spans in diary.sight.items()],
        "incidents": [
            (share(each.opened_at), f"{words.title(each)}, {words.time(each, each.opened_at)}")
            for each in incidents
            if each.opened_at >= start
        ],
    }
    listed = [
        {
            **described(words, each),
            "text": _story(words, each),
            "is_missed": each.ending == MISSED,
            "response_s": each.response_s,
            "unanswered": each.is_unanswered,
            "late_s": _late_s(each),
            "can_take_back": can_take_back(each, clock.now()),
        }
        for each in reversed(incidents[-_MOST_LISTED:])
    ]
    return {
        "timeline": timeline if one_home else None,
        "week": week and {"from": last_week(day).isoformat(), "note": week.summary()},
        "days": [asdict(summary) for summary in summaries],
        "totals": asdict(totals),
        "incidents": listed,
        "unlisted": len(incidents) - len(listed),
    }


def _story(words: Words, incident: Incident) -> str:
    if incident.ending == MISSED:
        when = words.time(incident, incident.opened_at)
        return tr("The camera did not report a fall at {when}.", when=when)
    if incident.closed_at:
        return words.story(incident)
    return f"{words.situation(incident)} {ending_of(words, incident)}"


def _late_s(incident: Incident) -> float | None:
    """Return for how long the hub did not know of an alert, if that was long."""
    start, end = incident.alerted_at, incident.heard_at
    late_s = incident.seconds(start, end) if start and end else None
    return late_s if late_s and late_s >= _LATE_S else None


def export(
    settings: HubSettings, clock: Clock, owners: list[Owner], period: tuple[date, int] | None = None
) -> bytes:
    """Return the incidents that `past` lists for a day and a number of days, or else all."""
    start, end = -math.inf, math.inf
    if period:
        after = period[0] + timedelta(days=1)
        start, end = clock.at(after - timedelta(days=period[1])), clock.at(after)
    with closing(database.connect(settings.state_folder)) as connection:
        incidents = incidents_during(connection, owners, start, end)
    return history.as_csv([e for e in incidents if e.opened_at >= start], settings, clock)
