"""Edits the rooms and contacts in the hub's settings, for `setup` and for the dashboard."""

import secrets
from typing import Any

import tomlkit
from pydantic import ValidationError

from penumbra.common.errors import InputError
from penumbra.common.settings_file import describe_problems
from penumbra.common.toml_editor import TomlEditor, update
from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.settings import Contact, HubSettings

_TOPIC_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that looks like another


def new_secret(groups: int) -> str:
    """Make a text that cannot be guessed, but can be typed into a phone."""
    return "-".join(
        "".join(secrets.choice(_TOPIC_LETTERS) for _ in range(5)) for _ in range(groups)
    )


def new_topic(server: str) -> str:
    return f"{server.rstrip('/')}/penumbra-{new_secret(4)}"


class SettingsEditor(TomlEditor):
    @property
    def settings(self) -> HubSettings:
        return self.check()

    def check(self) -> HubSettings:
        try:
            return HubSettings.model_validate(self.values)
        except ValidationError as error:
            cause = describe_problems(error, HubSettings.model_fields, {})
            raise InputError(f"The hub would not start: {cause}", "Correct that") from None

    def room(self, node: str) -> dict[str, Any]:
        return next((room for room in self.values.get("rooms", ()) if room["node"] == node), {})

    def name_room(self, node: str, name: str | None, person: str | None) -> None:
        """List a node. None keeps what it has."""
        table = next((room for room in self.tables("rooms") if room["node"] == node), None)
        if table is None:
            table = self.add_table("rooms", node=node)
        before = self.settings
        update(table, **{key: text for key, text in [("name", name), ("person", person)] if text})
        kept = {each.casefold() for each in (table.get("name"), table.get("person")) if each}
        kept |= {each.casefold() for each in ("all", node, *before.groups_of(node))}
        if before.person and not table.get("person"):
            kept.add(before.person.casefold())
        for index, contact in enumerate(before.contacts):
            former = [each for each in contact.rooms if before.selects([each], node)]
            if former := [each for each in former if each.casefold() not in kept]:
                # The contact named the room by what has just changed.
                unused = {each for each in former if not names_a_room(before, each, but=node)}
                rooms = [each for each in contact.rooms if each not in unused]
                rooms += [node] * kept.isdisjoint(map(str.casefold, rooms))
                update(self.tables("contacts")[index], rooms=rooms)

    def contact(self, name: str) -> Contact | None:
        contacts = self.settings.contacts
        return next((each for each in contacts if each.name.casefold() == name.casefold()), None)

    def set_contact(self, name: str, **ways: object) -> None:
        if self.contact(name):
            update(self._table_of(name), **ways)
        else:
            self.add_table("contacts", name=name, **ways)

    def set_topic(self, name: str, topic: str) -> None:
        """A contact's token is for one server, and must not be sent to another."""
        known = self.contact(name)
        self.set_contact(name, ntfy=topic)
        if (
            known
            and known.ntfy
            and NtfyTopic.parse(known.ntfy).server != NtfyTopic.parse(topic).server
        ):
            self.set_contact(name, ntfy_token_file=None)

    def remove_contact(self, name: str) -> None:
        if contact := self.contact(name):
            self.remove_table("contacts", self.settings.contacts.index(contact))

    @property
    def ntfy_server(self) -> str | None:
        topics = (each.ntfy for each in self.settings.contacts if each.ntfy)
        return next((NtfyTopic.parse(topic).server for topic in topics), None)

    def _table_of(self, name: str) -> Any:
        names = [each.name.casefold() for each in self.settings.contacts]
        return self.tables("contacts")[names.index(name.casefold())]

    def point_dead_mans_switch(self) -> None:
        """A hub shares its plug with a node, so its first ntfy contact brings it a switch.

        One that is on a contact's topic follows that contact, or else goes to the first.
        """
        before, now = (
            [each for each in values.get("contacts", ()) if each.get("ntfy")]
            for values in (self._found, self.values)
        )
        switch = self.values.get("dead_mans_switch", {})
        topic = switch.get("ntfy") and NtfyTopic.parse(switch["ntfy"]).url
        former = next((each for each in before if NtfyTopic.parse(each["ntfy"]).url == topic), None)
        if former in now or not (former or (now and not before and not switch)):
            return
        heirs = [e for key in ("ntfy", "name") for e in now if former and e[key] == former[key]]
        heirs = heirs or now
        if heirs or switch.get("url"):
            heir = heirs[0] if heirs else {}
            table = self.document.setdefault("dead_mans_switch", tomlkit.table())
            update(table, ntfy=heir.get("ntfy"), ntfy_token_file=heir.get("ntfy_token_file"))
        else:
            del self.document["dead_mans_switch"]


def names_a_room(settings: HubSettings, name: str, but: str = "") -> bool:
    # The empty name stands for a node that is not listed.
    nodes = {"", *(room.node for room in settings.rooms)} - ({but} if but else set())
    return any(settings.selects([name], node) for node in nodes)
