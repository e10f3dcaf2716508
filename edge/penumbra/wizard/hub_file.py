"""The hub's settings: its rooms and its contacts."""

import secrets
from typing import Any

import tomlkit
from pydantic import ValidationError

from penumbra.common.errors import InputError
from penumbra.common.settings_file import describe_problems
from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.settings import Contact, HubSettings, load_hub_settings
from penumbra.system import installation
from penumbra.wizard.board import HUB_UNIT, Board
from penumbra.wizard.changes import Changes
from penumbra.wizard.toml_file import TomlFile, update

_HEADING = "# The hub, which rings the contacts in this order. 'penumbra setup' keeps your edits.\n"
_TOPIC_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that looks like another


def new_topic(server: str) -> str:
    """Make an address that cannot be guessed, but can be typed into a phone."""
    groups = ("".join(secrets.choice(_TOPIC_LETTERS) for _ in range(5)) for _ in range(4))
    return f"{server.rstrip('/')}/penumbra-{'-'.join(groups)}"


class HubFile(TomlFile):
    def __init__(self, board: Board, changes: Changes) -> None:
        path = board.path(installation.HUB_CONFIG)
        if path.exists():
            load_hub_settings(path)  # so that the rest can rely on its shape
        super().__init__(path, changes, _HEADING)
        self.is_new = not self._found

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
        for contact in before.contacts:
            was_rung = before.selects(contact.rooms, node)
            if was_rung and not self.settings.selects(contact.rooms, node):
                # The contact named the room by what has just changed.
                update(self._table_of(contact.name), rooms=[*contact.rooms, node])

    def contact(self, name: str) -> Contact | None:
        contacts = self.settings.contacts
        return next((each for each in contacts if each.name.casefold() == name.casefold()), None)

    def set_contact(self, name: str, **ways: object) -> None:
        if self.contact(name):
            update(self._table_of(name), **ways)
        else:
            self.add_table("contacts", name=name, **ways)

    def remove_contact(self, name: str) -> None:
        if contact := self.contact(name):
            self.remove_table("contacts", self.settings.contacts.index(contact))

    @property
    def ntfy_server(self) -> str | None:
        topics = (each.ntfy for each in self.settings.contacts if each.ntfy)
        return next((NtfyTopic.parse(topic).server for topic in topics), None)

    def save(self, unit: str = HUB_UNIT) -> None:
        self._point_dead_mans_switch()
        self.check()
        super().save(unit)
        self._changes.keep_running(unit)

    def _table_of(self, name: str) -> Any:
        names = [each.name.casefold() for each in self.settings.contacts]
        return self.tables("contacts")[names.index(name.casefold())]

    def _point_dead_mans_switch(self) -> None:
        """Give a new hub one, as it shares its plug with a node, and move it with its contact."""
        first = next((each for each in self.values.get("contacts", ()) if "ntfy" in each), None)
        topic = self.values.get("dead_mans_switch", {}).get("ntfy")
        before, now = (
            [each.get("ntfy") for each in values.get("contacts", ())]
            for values in (self._found, self.values)
        )
        if first and (self.is_new or (topic and topic in before and topic not in now)):
            switch = self.document.setdefault("dead_mans_switch", tomlkit.table())
            update(switch, ntfy=first["ntfy"], ntfy_token_file=first.get("ntfy_token_file"))
