"""All that a manager can change, as the Manage tab shows it."""

from typing import Any

from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.dashboard.manage.base import Manager
from penumbra.hub.rooms import Room
from penumbra.hub.settings import Contact, HomeDetails

_DETAILS = set(HomeDetails.model_fields)


def overview(manager: Manager) -> dict[str, Any]:
    hub, is_all = manager.hub, manager.scope.is_all
    settings = hub.settings
    return {
        "version": manager.version,
        "is_all": is_all,
        "own_rooms": manager.account.rooms,
        "home": settings.model_dump(include={"language", *_DETAILS}) if is_all else None,
        "has_ntfy": any(contact.ntfy for contact in settings.contacts),
        "has_pushover": bool(settings.pushover_token),
        "contacts": [_contact(manager, c) for c in settings.contacts if manager.has_contact(c)],
        "rooms": [_room(manager, room) for room in hub.rooms if manager.scope.has_room(room.node)],
        "known_names": sorted({s.name for s in hub.rooms.residents.stays() if is_all and s.name}),
        "logins": [
            {"name": account.name, "role": account.role, "rooms": account.rooms}
            for account in manager.accounts.all()
            if manager.has_names(account.rooms)
        ],
    }


def _contact(manager: Manager, contact: Contact) -> dict[str, Any]:
    """Any contact may be rung for any room in the end, so a limited manager gets no address."""
    hub, shown = manager.hub, {"name", "rooms", "hours", "pictures", "notices", "morning_at"}
    secrets = {
        "topic": contact.ntfy and NtfyTopic.parse(contact.ntfy).url,
        "pushover_user": contact.pushover_user,
    }
    routes = hub.outbox.routes_of(contact.name)
    return {
        **contact.model_dump(mode="json", include=shown),
        **(secrets if manager.scope.is_all else {}),
        "services": list(dict.fromkeys(route.service.split()[0] for route in routes)),
        "is_unreachable": hub.outbox.is_unreachable(contact),
    }


def _room(manager: Manager, room: Room) -> dict[str, Any]:
    settings = manager.hub.settings
    return {
        **settings.room(room.node).model_dump(),
        "resident": settings.person_in(room.node),
        "in_force": settings.details_of(room.node).model_dump(),
        "bed_alert": (room.config or {}).get("bed_alert"),
    }
