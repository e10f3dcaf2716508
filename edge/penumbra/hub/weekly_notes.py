"""Sends each resident's weekly note to her contacts, once, on Monday morning."""

import logging
import sqlite3
from datetime import date, time

from penumbra.contract.language import tr
from penumbra.hub.clock import Clock
from penumbra.hub.database import Database, Records
from penumbra.hub.outbox import Outbox, Pending, Urgency
from penumbra.hub.residents import Owner, owner_now
from penumbra.hub.rooms import Rooms
from penumbra.hub.settings import HubSettings
from penumbra.hub.weeks import WEEK, last_week, week_of

_log = logging.getLogger(__name__)

_SENT_AT = time(9)


class WeeklyNotes:
    def __init__(
        self, settings: HubSettings, clock: Clock, database: Database, rooms: Rooms, outbox: Outbox
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._database = database
        self._rooms = rooms
        self._outbox = outbox
        # By node, so that no name is left here when a resident is erased. A week without a note
        # is not stored, so a clock that leaps ahead, to weeks without a diary, silences nothing.
        self._told_of = Records(database, "weekly notes", date)
        self._week: date | None = None
        self._waiting: list[tuple[str, list[Owner]]] = []

    def tick(self) -> None:
        """Look at one resident at most, so that no alert waits for a whole care home."""
        week = last_week(self._clock.local().date())
        is_due = self._clock.now() >= self._clock.at(week + WEEK, _SENT_AT)
        if not (is_due and self._clock.is_trusted()):
            return
        if week != self._week:
            self._week, self._waiting = week, list(self._rooms.homes(former_too=True).items())
        if self._waiting and not any(self._rooms.is_awaited(o.node) for o in self._waiting[-1][1]):
            try:
                self._send(*self._waiting.pop(), week)
            except sqlite3.Error as error:
                _log.warning("No weekly note: %s", error)

    def _send(self, home: str, owners: list[Owner], week: date) -> None:
        settings, rooms = self._settings, self._rooms
        nodes = [o.node for o in owners if o == owner_now(settings, o.node) and rooms.get(o.node)]
        if any(self._told_of.get(node, date.min) >= week for node in nodes):
            return
        shared = [owner for owner in owners if not self._is_private(owner.node)]
        notes: dict[tuple[Owner, ...], list[str]] = {}
        for contact in settings.contacts:
            if not (contact.notices and any(rooms.selects(contact.rooms, n) for n in nodes)):
                continue
            theirs = tuple(filter(rooms.scope(contact.rooms).has_record, shared))
            if theirs not in notes:
                found = week_of(self._database.connection, settings, self._clock, theirs, week)
                notes[theirs] = found.note()
            if notes[theirs]:
                title, text = tr("Changed last week: {name}", name=home), "\n".join(notes[theirs])
                note = Pending(
                    subject=f"week {nodes[0]}", urgency=Urgency.QUIET, title=title, text=text
                )
                self._outbox.send(contact.name, note)
                self._told_of.update(dict.fromkeys(nodes, week))

    def _is_private(self, node: str) -> bool:
        room = self._rooms.get(node)
        return bool(room and room.status and room.status.presence.state == "private")
