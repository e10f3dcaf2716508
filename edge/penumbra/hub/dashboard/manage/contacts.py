"""Changes to the contacts. No form names a file, and none moves a token to another server."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from penumbra.common.toml_editor import update
from penumbra.contract.language import tr
from penumbra.hub.addresses import web_address
from penumbra.hub.dashboard.manage.base import Change, Manager, OptionalName
from penumbra.hub.hours import TimeOfDay, WeeklyHours, written
from penumbra.hub.live_settings import EditError
from penumbra.hub.settings import Contact, Name, name_key
from penumbra.hub.settings_editor import SettingsEditor, new_topic


def contact_named(manager: Manager, name: str) -> Contact:
    for contact in manager.hub.settings.contacts:
        if contact.name == name and manager.has_contact(contact):
            return contact
    raise EditError(tr("There is no such contact."))


class SaveContact(Change):
    was: str | None = None  #: the name until now; None adds a contact
    name: Name
    rooms: tuple[Name, ...] = ()
    hours: WeeklyHours | None = None
    pictures: bool = False
    notices: bool = True
    morning_at: TimeOfDay | None = None
    pushover_user: OptionalName = None
    #: These two count only while the hub has none.
    pushover_token: OptionalName = None
    ntfy_server: Annotated[str, AfterValidator(web_address)] | None = None
    new_topic: bool = False

    async def make(self, manager: Manager) -> None:
        manager.require()
        settings = manager.hub.settings
        old = None if self.was is None else contact_named(manager, self.was)
        if any(name_key(c.name) == name_key(self.name) for c in settings.contacts if c is not old):
            raise EditError(tr("That name is already in use."))

        def change(editor: SettingsEditor) -> None:
            topic = self.topic_for(editor, old) if self.new_topic or not old else {}
            if old:
                table = editor.tables("contacts")[settings.contacts.index(old)]
                update(table, **topic)
            else:
                table = editor.add_table("contacts", name=self.name, **topic)
            update(table, **self._differences(old or Contact.model_construct(name=self.name)))
            if self.pushover_token and not settings.pushover_token:
                editor.set(pushover_token=self.pushover_token)

        await manager.live.edit(change, manager.name)

    def _differences(self, old: Contact) -> dict[str, object]:
        """What has not changed stays as it was written."""
        values = {
            "name": self.name,
            "pushover_user": self.pushover_user,
            "rooms": list(self.rooms) or None,
            "hours": self.hours and written(self.hours),
            "pictures": self.pictures,
            "notices": self.notices,
            "morning_at": self.morning_at and f"{self.morning_at:%H:%M}",
        }
        return {
            key: each for key, each in values.items() if getattr(self, key) != getattr(old, key)
        }

    def topic_for(self, editor: SettingsEditor, old: Contact | None) -> dict[str, Any]:
        """Make a topic on the contact's own server or else the first's, with the login for that."""
        tables = [each for each in editor.values.get("contacts", ()) if each.get("ntfy")]
        tables.sort(key=lambda each: not old or each["name"].strip() != old.name)
        if tables:
            server = tables[0]["ntfy"].strip().rstrip("/").rpartition("/")[0]
            return {"ntfy": new_topic(server), "ntfy_token_file": tables[0].get("ntfy_token_file")}
        if not self.ntfy_server:
            raise EditError(tr("Give the address of an ntfy server."))
        return {"ntfy": new_topic(self.ntfy_server), "ntfy_token_file": None}


class SetHours(Change):
    name: str
    hours: WeeklyHours | None

    async def make(self, manager: Manager) -> None:
        contact_named(manager, self.name)
        hours = self.hours and written(self.hours)
        await manager.live.edit(lambda e: e.set_contact(self.name, hours=hours), manager.name)


class MoveContact(Change):
    name: str
    step: Literal[-1, 1]

    async def make(self, manager: Manager) -> None:
        manager.require()
        contacts = manager.hub.settings.contacts
        index = contacts.index(contact_named(manager, self.name))
        if 0 <= (other := index + self.step) < len(contacts):
            await manager.live.edit(lambda e: e.swap_tables("contacts", index, other), manager.name)


class RemoveContact(Change):
    name: str

    async def make(self, manager: Manager) -> None:
        manager.require()
        if manager.hub.settings.contacts == (contact_named(manager, self.name),):
            raise EditError(tr("The last contact cannot be removed. Add another first."))
        await manager.live.edit(lambda editor: editor.remove_contact(self.name), manager.name)
