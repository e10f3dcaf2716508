"""Which contacts a room has at this hour. Their rooms and hours never leave it with nobody."""

from penumbra.hub.clock import Clock
from penumbra.hub.hours import is_within
from penumbra.hub.outbox import Outbox
from penumbra.hub.rooms import Rooms
from penumbra.hub.settings import Contact, HubSettings


class Contacts:
    def __init__(self, settings: HubSettings, clock: Clock, rooms: Rooms, outbox: Outbox) -> None:
        self._settings = settings
        self._clock = clock
        self._rooms = rooms
        self._outbox = outbox

    def of_room(self, node: str | None) -> list[Contact]:
        """Return the room's contacts. With no node, as for the hub's own troubles, all."""
        everyone = list(self._settings.contacts)
        return [c for c in everyone if node and self._rooms.selects(c.rooms, node)] or everyone

    def on_duty(self, node: str | None) -> list[Contact]:
        """If the clock may be wrong, those who seem off duty only come last."""
        contacts, now = self.of_room(node), self._clock.local()
        due = [each for each in contacts if not each.hours or is_within(each.hours, now)]
        if len(due) == len(contacts) or (due and self._clock.is_trusted()):
            return due
        return due + [each for each in contacts if each not in due]

    def to_notify(self, node: str | None) -> list[str]:
        """Name those who hear of a trouble or of a change in protection."""
        contacts = self.on_duty(node)
        wanting = [contact for contact in contacts if contact.notices] or contacts[:1]
        if all(map(self._outbox.is_unreachable, wanting)):
            wanting = self.of_room(node)
        if node and all(map(self._outbox.is_unreachable, wanting)):
            wanting = self.to_ring(node)
        return [contact.name for contact in wanting]

    def to_ring(self, node: str) -> list[Contact]:
        """Return those on duty, in order, and if none can be reached then others too."""
        contacts = self.on_duty(node)
        for others in (self.of_room(node), self._settings.contacts):
            if all(map(self._outbox.is_unreachable, contacts)):
                contacts += [contact for contact in others if contact not in contacts]
        return contacts
