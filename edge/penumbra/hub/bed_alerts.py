"""Passes on that somebody has sat up or left the bed: once, audibly, and only while it is news."""

from penumbra.contract.event_types import BED_ALERT_LIFE_S, EventType
from penumbra.contract.language import tr
from penumbra.contract.messages import Event
from penumbra.hub.allowance import Allowance
from penumbra.hub.clock import Clock
from penumbra.hub.contacts import Contacts
from penumbra.hub.outbox import Outbox, Pending, Urgency
from penumbra.hub.words import Words


class BedAlerts:
    def __init__(self, clock: Clock, words: Words, contacts: Contacts, outbox: Outbox) -> None:
        self._clock = clock
        self._words = words
        self._contacts = contacts
        self._outbox = outbox
        self._last_event: dict[tuple[str, str], str] = {}  # to drop repeats
        self._allowance = Allowance(4, 300, clock.steady)

    def on_event(self, node: str, event: Event, age_s: float) -> None:
        key = node, event.event_type
        if age_s >= BED_ALERT_LIFE_S or self._last_event.get(key) == event.id:
            return
        self._last_event[key] = event.id
        if not self._allowance.take(key):
            return
        room, when = self._words.label(node), self._clock.words(self._clock.now() - age_s)
        if event.event_type == EventType.SAT_UP:
            title, text = tr("Sitting up: {room}", room=room), tr("Sat up at {when}.", when=when)
        else:
            title = tr("Out of bed: {room}", room=room)
            text = tr("Left the bed at {when}.", when=when)
        alert = Pending(
            subject=f"bed {node}", urgency=Urgency.HIGH, kind="bed", title=title, text=text
        )
        for contact in self._contacts.on_duty(node):
            self._outbox.send(contact.name, alert, age_s)
