"""Gives a running hub new settings, and says what has changed and who changed it.

The hub is not rebuilt, so its incidents, timers and unwritten records go on as they were.
"""

from collections.abc import Iterator

from penumbra.contract.language import tr, use_language
from penumbra.contract.phrases import listed
from penumbra.hub.core import Hub
from penumbra.hub.incidents import Rung
from penumbra.hub.residents import owner_now
from penumbra.hub.settings import Contact, HubSettings


def apply_settings(hub: Hub, new: HubSettings, by: str | None) -> None:
    """`by` is None for an edit of the file by hand."""
    hub.diary.end_spans()  # they may be a former resident's
    old = hub.settings.model_copy()
    hub.settings.take_values(new)
    use_language(new.language)
    _end_gentle_alerts(hub, old, by)
    hub.rooms.follow_settings()
    hub.outbox.follow_settings()
    addresses = {contact.name: contact.addresses for contact in new.contacts}
    for contact in old.contacts:
        if contact.addresses != addresses.get(contact.name):
            _start_afresh(hub, contact.name)
    _report(hub, old, by)
    hub.database.commit()


def signed(sentences: str, by: str | None) -> str:
    who = tr("Changed by {name}.", name=by) if by else tr("Changed in the file hub.toml.")
    return f"{sentences} {who}"


def _end_gentle_alerts(hub: Hub, old: HubSettings, by: str | None) -> None:
    """They were chosen for whoever has left. After a mere rename, no stay has the old name."""
    staying = {(s.node, s.resident) for s in hub.rooms.residents.stays() if s.until is None}
    for room in hub.rooms:
        was = owner_now(old, room.node)
        has_left = was.resident and was in staying and was != owner_now(hub.settings, room.node)
        if has_left and (room.config or {}).get("bed_alert", "off") != "off":
            hub.publish(room.node, "config/set", {"bed_alert": "off", "by": by or "hub.toml"})


def _start_afresh(hub: Hub, name: str) -> None:
    """A former phone's buttons stop working, and a new phone is rung at once."""
    hub.buttons.withdraw_from(name)
    for incident in list(hub.incidents.open.values()):
        if name in incident.rung:
            incident.rung[name] = Rung()
            hub.incidents.save(incident)


def _report(hub: Hub, old: HubSettings, by: str | None) -> None:
    new = hub.settings
    if sentences := " ".join(_contact_changes(old.contacts, new.contacts)):
        concerned = [each.name for each in new.contacts if each not in old.contacts]
        hub.protection.record_of_hub("", signed(sentences, by), by, concerned)
    for node in (room.node for room in hub.rooms):
        # Contacts are chosen by both. The log files it under the resident, so it names nobody.
        if (old.person_in(node), old.groups_of(node)) != (new.person_in(node), new.groups_of(node)):
            text = tr("The room's resident or group has changed.")
            hub.protection.record_of_hub(node, signed(text, by), by)
        elif old.details_of(node) != new.details_of(node):
            text = tr("The telephone number, address or key holder has changed.")
            hub.log.add(node, "settings", signed(text, by), by)
    keys = ["offline_after_s", "escalate_after_s", "repeat_after_s", "ntfy_daily_limit"]
    keys += [] if by else ["dead_mans_switch"]  # on the dashboard it only follows its contact
    if changed := [key for key in keys if getattr(old, key) != getattr(new, key)]:
        text = tr("Settings changed: {names}.", names=listed(changed))
        hub.protection.record_of_hub("", signed(text, by), by)


def _contact_changes(old: tuple[Contact, ...], new: tuple[Contact, ...]) -> Iterator[str]:
    before, after = ({contact.name: contact for contact in each} for each in (old, new))
    for name in before | after:
        was, now = before.get(name), after.get(name)
        if not was:
            yield tr("{name} is now a contact.", name=name)
        elif not now:
            yield tr("{name} is no longer a contact.", name=name)
        elif was.addresses != now.addresses:
            yield tr("{name} is now rung at another address.", name=name)
        elif (was.rooms, was.hours) != (now.rooms, now.hours):
            yield tr("{name} is now rung for other rooms or hours.", name=name)
        elif was != now:
            yield tr("{name} now gets other messages.", name=name)
    kept = [name for name in after if name in before]
    if kept != [name for name in before if name in after]:
        yield tr("The order of ringing is now {names}.", names=listed(list(after)))
