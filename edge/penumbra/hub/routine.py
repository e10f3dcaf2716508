"""Messages that are no alerts: tests, and the morning's summary."""

import logging
import sqlite3
from contextlib import closing

from penumbra.common.errors import InputError
from penumbra.contract.messages import Event
from penumbra.hub import database as storage
from penumbra.hub.allowance import Allowance
from penumbra.hub.clock import DAY_S, Clock
from penumbra.hub.contacts import Contacts
from penumbra.hub.days import HomeDiary, seconds_in
from penumbra.hub.history import incidents_between
from penumbra.hub.outbox import Outbox, Pending, Urgency
from penumbra.hub.rooms import Rooms
from penumbra.hub.settings import Contact, HubSettings
from penumbra.hub.words import Words, capitalised, listed

_log = logging.getLogger(__name__)

TEST = "test "  #: starts the subject of a test; an incident's key holds no space
_WEEK_S = 7 * DAY_S
_MORNING_LASTS_S = 4 * 3600
_UNWATCHED_S = 300  # less is a restart, and not worth a word
_MOST_HOMES = 20


class Routine:
    def __init__(
        self,
        settings: HubSettings,
        clock: Clock,
        database: storage.Database,
        rooms: Rooms,
        outbox: Outbox,
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._folder = database.folder
        self._rooms = rooms
        self._outbox = outbox
        self._contacts = Contacts(settings, clock, outbox)
        self._words = Words(settings, clock)
        self._done_at = storage.Records(database, "routine", float)
        self._last_test = storage.Records(database, "tests", str)  # by node
        self._tests = Allowance(5, 300, clock.steady)

    def on_test(self, node: str, event: Event) -> None:
        """Ring as an alert would, since that is what needs trying."""
        if self._last_test.get(node) == event.id or not self._tests.take(node):
            return
        self._last_test[node] = event.id
        test = Pending(subject=TEST + node, urgency=Urgency.RING, kind="test", node=node)
        for contact in self._contacts.on_duty(node):
            self._outbox.send(contact.name, test)

    def on_test_answered(self, name: str, node: str) -> None:
        self._send(name, f"passed {node}", "Test passed", "Your answer reached the hub.")

    def tick(self) -> None:
        now = self._clock.timer()
        last = self._done_at.get("weekly test")
        if last is None or self._clock.has_passed(_WEEK_S, last):
            self._done_at["weekly test"] = now
            for contact in self._settings.contacts if last and now > last else ():
                self._send(contact.name, "weekly test", "Weekly test", self._weekly_text(contact))

    def mornings_due(self) -> list[Contact]:
        now, today = self._clock.now(), self._clock.local().date()
        return [
            contact
            for contact in self._settings.contacts
            if contact.morning_at is not None
            and 0 <= now - (due_at := self._clock.at(today, contact.morning_at)) < _MORNING_LASTS_S
            and not due_at <= self._done_at.get(f"morning {contact.name}", 0) <= now
        ]

    def send_morning(self, contact: Contact) -> None:
        self._done_at[f"morning {contact.name}"] = self._clock.now()
        homes = {
            home: own
            for home, nodes in self._rooms.homes().items()
            if (own := [node for node in nodes if self._settings.selects(contact.rooms, node)])
        }
        try:
            with closing(storage.connect(self._folder)) as connection:
                lines = [
                    (f"{home}: " if len(homes) > 1 else "") + self._night_text(connection, nodes)
                    for home, nodes in list(homes.items())[:_MOST_HOMES]
                ]
        except (sqlite3.Error, InputError, OSError) as error:
            _log.warning("No morning message: %s", error)
            return
        if len(homes) > _MOST_HOMES:
            lines.append(f"The dashboard has {len(homes) - _MOST_HOMES} more.")
        title = f"Last night: {next(iter(homes))}" if len(homes) == 1 else "Last night"
        self._send(contact.name, "morning", title, "\n".join(lines) or "No room was watched.")

    def _night_text(self, connection: sqlite3.Connection, nodes: list[str]) -> str:
        clock, today = self._clock, self._clock.local().date()
        diary = HomeDiary(connection, self._settings, clock, nodes, (today, today))
        night, now = diary.night(today), clock.now()
        start = clock.at(today, self._settings.night[0])
        start -= DAY_S * (start > now)
        parts = []
        if night.up_at:
            moment = clock.local(night.up_at)
            parts.append(f"up at {moment.hour}:{moment:%M}")
        elif night.still_in_bed:
            parts.append("still in bed")
        if night.trips is not None:
            counts = {0: "no trips", 1: "once", 2: "twice"}
            times = counts.get(night.trips, f"{night.trips} times")
            parts.append(f"{'up ' if night.trips and not night.up_at else ''}{times} in the night")
        incidents = incidents_between(connection, nodes, start, now)
        if alerts := sum(each.alerted_at is not None for each in incidents):
            parts.append(f"{alerts} alert{'s' * (alerts > 1)}")
        if falls := sum(each.ending == "got_up" and not each.alerted_at for each in incidents):
            parts.append(f"{falls} possible fall{'s' * (falls > 1)} with getting up again")
        gaps = [
            f"{self._words.room(node)} not watched for {_duration(gap_s)}"
            for node, spans in diary.sight.items()
            if (gap_s := now - start - seconds_in(spans, start, now)["watched"]) > _UNWATCHED_S
        ]
        return capitalised(", ".join([*parts, listed(gaps) if gaps else "all rooms watched"])) + "."

    def _weekly_text(self, contact: Contact) -> str:
        rooms = [room for room in self._rooms if self._settings.selects(contact.rooms, room.node)]
        watched = sum(self._rooms.sight(room) == "watched" for room in rooms)
        return f"The hub is running and can reach you. Rooms watched: {watched} of {len(rooms)}."

    def _send(self, name: str, subject: str, title: str, text: str) -> None:
        message = Pending(subject=subject, urgency=Urgency.QUIET, title=title, text=text)
        self._outbox.send(name, message)


def _duration(seconds: float) -> str:
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.0f} h"
