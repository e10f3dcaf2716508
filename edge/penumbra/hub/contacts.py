"""Which contacts a room has at this hour. Their rooms and hours never leave it with nobody."""

from penumbra.hub.clock import Clock
from penumbra.hub.outbox import Outbox
from penumbra.hub.settings import Contact, HubSettings, is_within


class Contacts:
    def __init__(self, settings: HubSettings, clock: Clock, outbox: Outbox) -> None:
        self._settings = settings
        self._clock = clock
        self._outbox = outbox

    def of_room(self, node: str | None) -> list[Contact]:
        """Return the room's contacts. With no node, as for the hub's own troubles, all."""
        everyone = list(self._settings.contacts)
        return [c for c in everyone if node and self._settings.selects(c.rooms, node)] or everyone

    def on_duty(self, node: str | None) -> list[Contact]:
        contacts, now = self.of_room(node), self._clock.local().time()
        return [c for c in contacts if not c.hours or is_within(c.hours, now)] or contacts

    def to_ring(self, node: str) -> list[Contact]:
        """Return those on duty, in order, and if none can be reached then others too."""
        contacts = self.on_duty(node)
        for others in (self.of_room(node), self._settings.contacts):
            if all(map(self._outbox.is_unreachable, contacts)):
                contacts += [contact for contact in others if contact not in contacts]
        return contacts
