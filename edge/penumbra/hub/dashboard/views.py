"""The hub's state and history as the page shows them: in words, and in the home's local time."""

import math
import re
from contextlib import closing
from dataclasses import asdict
from datetime import date, timedelta
from typing import Any

from penumbra.hub import database, history
from penumbra.hub.accounts import Account, Accounts
from penumbra.hub.clock import UNKNOWN_TIME, Clock
from penumbra.hub.core import Hub
from penumbra.hub.dashboard.access import may_see
from penumbra.hub.days import HomeDiary, Span, within
from penumbra.hub.incidents import Incident, incidents_during
from penumbra.hub.outbox import Need
from penumbra.hub.residents import Owner, Scope
from penumbra.hub.ringing import room_subject
from penumbra.hub.rooms import Room
from penumbra.hub.settings import HubSettings, name_key
from penumbra.hub.words import (
    Words,
    capitalised,
    kind_of,
    presence_of,
    remedy_for,
    trouble_of,
)

Document = dict[str, Any]
_MOST_LISTED = 200
_TAKE_BACK_WITHIN_S = 3600
_LATE_S = 30
#: The parts of the hub that serve one contact.
_OF_CONTACT = re.compile(r"link to (.*) by \w+(?: \d)?|(?:answers|buttons|rooms) of (.*)")
_SIGHTS = {"unknown": "Not known", "offline": "Offline", "blind": "Cannot see", "paused": "Paused"}


def state(hub: Hub, account: Account) -> Document:
    words = Words(hub.settings, hub.clock)
    scope = hub.rooms.scope(account.rooms)
    rooms = [room for room in hub.rooms if scope.has_room(room.node)]
    # Oldest first, so that a new alert never moves another's buttons.
    alerts = [each for each in hub.incidents.open.values() if may_see(scope, each)]
    homes = hub.rooms.homes(former_too=True)
    return {
        "changes": hub.incidents.changes,
        "user": {"name": account.name, "role": account.role},
        "language": hub.settings.language,
        "has_manager": any(each.manages_all for each in Accounts(hub.database.connection).all()),
        "today": hub.clock.local().date().isoformat(),
        "linked": hub.rooms.linked,
        "troubles": _troubles(hub, scope, rooms),
        "homes": [home for home, owners in homes.items() if any(map(scope.has_record, owners))],
        "rings": bool(hub.settings.contacts),
        "alerts": [_alert(hub, words, each) for each in alerts],
        "rooms": [_room(hub, words, room) for room in sorted(rooms, key=lambda room: room.node)],
    }


def can_take_back(incident: Incident, now: float) -> bool:
    if incident.closed_at is None:
        return incident.acknowledged is not None
    return bool(incident.closing_answer) and abs(now - incident.closed_at) < _TAKE_BACK_WITHIN_S


def _troubles(hub: Hub, scope: Scope, rooms: list[Room]) -> list[str]:
    """Return all of the hub's troubles but those of contacts who serve only other rooms."""
    troubles = hub.own_troubles()
    if scope.is_all or not troubles:
        return list(troubles.values())
    own = {contact.name for room in rooms for contact in hub.contacts.of_room(room.node)}
    return [
        text
        for part, text in troubles.items()
        if not (whose := _OF_CONTACT.fullmatch(part)) or (whose[1] or whose[2]) in own
    ]


def _alert(hub: Hub, words: Words, incident: Incident) -> Document:
    room = hub.rooms.get(incident.node)
    if incident.acknowledged:
        progress = words.on_the_way(incident)
        if hub.commands.is_waiting(incident):
            progress += " The node has not heard yet."
    elif incident.alerted_at is None:
        progress = "Waiting to see if they get up."
    else:
        progress = f"Nobody is on the way. {_delivery(hub, incident)}"
    troubles = hub.rooms.troubles(room) if room else []
    return {
        **_incident(words, incident),
        "text": words.situation(incident),
        "progress": progress,
        "doubts": [f"The node {trouble_of(trouble, room)}." for trouble in troubles],
        "ringing": incident.is_ringing,
        "acknowledged": incident.acknowledged is not None,
    }


def _delivery(hub: Hub, incident: Incident) -> str:
    """Say whose service has taken the alert, which is all that the hub knows."""
    sent: list[str] = []
    unsent: list[str] = []
    for contact in hub.settings.contacts:
        if contact.name in incident.rung:
            subject, routes = room_subject(incident.node), hub.outbox.routes_of(contact.name)
            queued = [route.waiting.get(subject) for route in routes]
            taken = any(each is None or each.need > Need.RING for each in queued)
            (sent if taken else unsent).append(contact.name)
    parts = {"Sent to": sent, "Not yet sent to": unsent}
    said = [f"{label} {', '.join(names)}." for label, names in parts.items() if names]
    return " ".join(said) or "No phone has been rung."


def _incident(words: Words, incident: Incident) -> Document:
    return {
        "node": incident.node,
        "id": incident.id,
        "situation": incident.present_situation,
        "rank": incident.rank,
        "kind": kind_of(incident),
        "title": words.title(incident),
        "thumbnail": incident.has_thumbnail,
        "earlier": words.earlier(incident),
        "answers": [{"text": words.answer(incident, a), "note": a.note} for a in incident.answers],
    }


def _room(hub: Hub, words: Words, room: Room) -> Document:
    sight, status, health = hub.rooms.sight(room), room.status, room.health
    label, where = _SIGHTS.get(sight, "Watching"), None
    if status and sight == "paused":
        label += words.mode_end(room) + (f", by {status.mode_by}" if status.mode_by else "")
    if status and sight == "watched":
        where = "Away" if status.mode == "away" else presence_of(status.presence)
        is_dated = not (health and health.clock_synchronised is False)
        if where and status.presence.since and status.mode != "away" and is_dated:
            where += f" since {hub.clock.words(status.presence.since.timestamp())}"
    troubles = [each for each in hub.rooms.troubles(room) if each not in ("offline", "broker")]
    return {
        "node": room.node,
        "name": hub.settings.room_name(room.node),
        "person": hub.settings.person_in(room.node),
        "home": hub.rooms.home_of(room.node),
        "groups": hub.settings.groups_of(room.node),
        "sight": sight,
        "label": label,
        "where": where,
        "troubles": [
            capitalised(trouble_of(each, room).partition(": ")[2]) + "." + remedy_for(each, room)
            for each in troubles
        ],
        "version": health and health.version,
        "model": health and health.model,
        "settings": {
            k: v for k, v in (room.config or {}).items() if isinstance(v, float | int | None)
        },
        "fps": health.fps if health and hub.rooms.is_online(room) else None,
    }


def protection(hub: Hub, owners: list[Owner]) -> list[Document]:
    """The log of pauses, changed settings and troubles, the newest first."""
    words = Words(hub.settings, hub.clock)
    names = {name_key(home): home for home in hub.rooms.homes(former_too=True)}
    return [
        {
            "node": node or None,
            "room": words.label(node, names.get(resident, "")) if node else "The hub",
            "at": entry.at if entry.time_known else None,
            "when": hub.clock.words(entry.at) if entry.time_known else UNKNOWN_TIME,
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
    start, end = diary.bounds(day)
    incidents = [each for each in diary.incidents if each.opened_at >= clock.at(first)]
    summaries, totals = history.summarise(diary, incidents, first, day)

    def shares(spans: list[Span]) -> list[tuple[float, float, str, str]]:
        return [
            (share(a), share(b), state, f"{clock.local(a):%H:%M} to {clock.local(b):%H:%M}")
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
            **_incident(words, each),
            "text": words.story(each) if each.closed_at else f"{words.situation(each)} Still open.",
            "response_s": each.response_s,
            "unanswered": each.is_unanswered,
            "late_s": _late_s(each),
            "can_take_back": can_take_back(each, clock.now()),
        }
        for each in reversed(incidents[-_MOST_LISTED:])
    ]
    return {
        "timeline": timeline if one_home else None,
        "days": [asdict(summary) for summary in summaries],
        "totals": asdict(totals),
        "incidents": listed,
        "unlisted": len(incidents) - len(listed),
    }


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
