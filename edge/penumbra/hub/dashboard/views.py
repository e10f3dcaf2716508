"""The hub's present state as the page shows it: in words, and in the home's local time."""

import re
from typing import Any

from penumbra.contract.language import later, tr
from penumbra.contract.phrases import listed
from penumbra.contract.words import MODES, QUESTIONS
from penumbra.hub.accounts import Account, Accounts
from penumbra.hub.core import Hub
from penumbra.hub.dashboard.access import may_see
from penumbra.hub.incidents import Incident
from penumbra.hub.outbox import Need
from penumbra.hub.residents import Scope
from penumbra.hub.ringing import room_subject
from penumbra.hub.rooms import Room
from penumbra.hub.words import Words, kind_of, presence_of, remedy_for, trouble_sentence

Document = dict[str, Any]
_TAKE_BACK_WITHIN_S = 3600
#: The parts of the hub that serve one contact.
_OF_CONTACT = re.compile(r"link to (.*) by \w+(?: \d)?|(?:answers|buttons|words|rooms) of (.*)")
_SIGHTS = {"unknown": later("Not known"), "offline": later("Offline"), "blind": later("Cannot see")}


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
        "time": f"{hub.clock.local():%H:%M}",
        "linked": hub.rooms.linked,
        "troubles": _troubles(hub, scope, rooms),
        "homes": [home for home, owners in homes.items() if any(map(scope.has_record, owners))],
        "rings": bool(hub.settings.contacts),
        "alerts": [_alert(hub, words, each, account.name) for each in alerts],
        "questions": [
            {"node": room.node, "id": each.question, "text": words.question(room, each)}
            for room in rooms
            if room.status and hub.rooms.is_online(room)
            for each in room.status.questions
            if each.about in QUESTIONS
        ],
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


def _alert(hub: Hub, words: Words, incident: Incident, viewer: str) -> Document:
    room = hub.rooms.get(incident.node)
    if incident.acknowledged:
        progress = words.on_the_way(incident)
        if hub.commands.is_waiting(incident):
            progress += " " + tr("The camera has not heard yet.")
    elif incident.alerted_at is None:
        progress = tr("Waiting to see if they get up.")
    else:
        progress = f"{tr('Nobody is on the way.')} {_delivery(hub, incident)}"
    troubles = hub.rooms.troubles(room) if room else []
    return {
        **described(words, incident),
        "text": words.situation(incident),
        "progress": progress,
        "doubts": [trouble_sentence(trouble, room) for trouble in troubles],
        "ringing": incident.is_ringing,
        "acknowledged": incident.acknowledged is not None,
        "is_mine": incident.is_coming(viewer),
        "is_declined": viewer in incident.declined,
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
    said = [
        sent and tr("Sent to {names}.", names=listed(sent)),
        unsent and tr("Not yet sent to {names}.", names=listed(unsent)),
    ]
    return " ".join(each for each in said if each) or tr("No phone has been rung.")


def described(words: Words, incident: Incident) -> Document:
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
    mode = status.mode if status and sight not in ("unknown", "offline") else None
    label, where = tr(_SIGHTS.get(sight) or MODES.get(mode or "", MODES["watching"])), None
    if status and mode not in (None, "watching"):
        by = status.mode_by and tr("Changed by {name}.", name=status.mode_by)
        where = f"{words.mode(status.mode, words.mode_until(room))} {by or ''}".rstrip()
    elif status and sight == "watched":
        where, since = presence_of(status.presence), status.presence.since
        if where and since and not (health and health.clock_synchronised is False):
            where = tr("{state} since {when}", state=where, when=hub.clock.words(since.timestamp()))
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
        "mode": mode,
        "troubles": [trouble_sentence(each, room) + remedy_for(each, room) for each in troubles],
        "version": health and health.version,
        "model": health and health.model,
        "settings": {
            k: v for k, v in (room.config or {}).items() if isinstance(v, float | int | None)
        },
        "fps": health.fps if health and hub.rooms.is_online(room) else None,
    }
