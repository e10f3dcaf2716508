"""Changes to the rooms, their residents, and the home as a whole."""

import sqlite3
from dataclasses import replace

from penumbra.common.errors import InputError
from penumbra.common.toml_editor import update
from penumbra.contract.language import Language, tr
from penumbra.hub.archive import Archive
from penumbra.hub.dashboard.manage.base import Change, Manager, OptionalLine, OptionalName
from penumbra.hub.live_settings import EditError
from penumbra.hub.settings import HomeDetails, Name, name_key
from penumbra.hub.settings_editor import SettingsEditor


class _Details(Change):
    phone: OptionalName = None
    home_address: OptionalLine = None
    key_holder: OptionalLine = None

    @property
    def details(self) -> dict[str, object]:
        return self.model_dump(include=set(HomeDetails.model_fields))


class SaveHome(_Details):
    language: Language

    async def make(self, manager: Manager) -> None:
        manager.require()
        values = self.details
        if self.language != manager.hub.settings.language:
            values["language"] = self.language
        await manager.live.edit(lambda editor: editor.set(**values), manager.name)


class SaveRoom(_Details):
    """Another `person` is somebody who moves in, and so starts a history of their own."""

    node: str
    name: OptionalName = None
    person: OptionalName = None

    async def make(self, manager: Manager) -> None:
        if not (manager.hub.rooms.get(self.node) and manager.scope.has_room(self.node)):
            raise EditError(tr("No room has that name."))
        old = manager.hub.settings.room(self.node)
        # Contacts and logins are given their rooms by these names.
        manager.require((self.name, self.person) == (old.name, old.person))

        def change(editor: SettingsEditor) -> None:
            editor.name_room(self.node, self.name or (old.name and self.node), None)
            table = next(each for each in editor.tables("rooms") if each["node"] == self.node)
            update(table, name=self.name, person=self.person, **self.details)
            new = editor.settings
            people = {name_key(each.person or "") for each in new.rooms}
            if old.person and not new.person and name_key(old.person) not in people:
                editor.set(phone=None)  # the home's number was that of whoever has left

        await manager.live.edit(change, manager.name)


class RenameResident(Change):
    """The same person keeps their history, their contacts and the logins that see them."""

    was: Name
    name: Name

    async def make(self, manager: Manager) -> None:
        manager.require()
        hub = manager.hub
        people = {name_key(hub.settings.person_in(room.node) or "") for room in hub.rooms}
        others = [(room.node, *hub.settings.groups_of(room.node)) for room in hub.rooms]
        taken = {"all", *people, *(name_key(name) for names in others for name in names)}
        # Two histories under one name cannot be parted again. In one room they are likely to be
        # one person's, whose name was once corrected as if somebody had moved in.
        stays = hub.rooms.residents.stays()
        own = {stay.node for stay in stays if stay.resident == name_key(self.was)}
        taken |= {name_key(stay.name) for stay in stays if stay.node not in own}
        if name_key(self.was) not in people:
            raise EditError(tr("There is no such resident."))
        if name_key(self.name) in taken - {name_key(self.was)}:
            raise EditError(tr("That name is already in use."))
        manager.require_disk()
        await manager.live.edit(self._in_settings, manager.name, lambda: self._in_records(manager))

    def _renamed(self, names: tuple[str, ...]) -> list[str]:
        return [self.name if name_key(each) == name_key(self.was) else each for each in names]

    def _in_settings(self, editor: SettingsEditor) -> None:
        for table in (editor.document, *editor.tables("rooms")):
            if name_key(table.get("person", "")) == name_key(self.was):
                update(table, person=self.name)
        for contact in editor.settings.contacts:
            if (rooms := self._renamed(contact.rooms)) != list(contact.rooms):
                editor.set_contact(contact.name, rooms=rooms)

    def _in_records(self, manager: Manager) -> None:
        hub, key = manager.hub, name_key(self.was)
        for incident in list(hub.incidents.open.values()):
            if incident.owner.resident == key:
                incident.person = self.name
                hub.incidents.save(incident)
        hub.flush()
        try:
            with Archive(hub.settings, with_copies=True) as archive:
                archive.rename([s for s in archive.stays() if s.resident == key], self.name)
            for account in manager.accounts.all():
                manager.accounts.put(replace(account, rooms=tuple(self._renamed(account.rooms))))
        except (sqlite3.Error, InputError):
            raise EditError(
                tr("The name has changed, but the history is still under the former name.")
            ) from None
