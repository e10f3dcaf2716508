"""Messages that are no alerts: tests, and the morning's summary."""

import logging
import math
import sqlite3
from contextlib import closing

from penumbra.common.errors import InputError
from penumbra.contract.language import later, tr
from penumbra.contract.messages import Event
from penumbra.contract.phrases import duration, listed
from penumbra.hub import database as storage
from penumbra.hub.allowance import Allowance
from penumbra.hub.clock import DAY_S, Clock
from penumbra.hub.contacts import Contacts
from penumbra.hub.days import HomeDiary, seconds_in
from penumbra.hub.outbox import Outbox, Pending, Urgency
from penumbra.hub.residents import Owner
from penumbra.hub.rooms import Rooms
from penumbra.hub.settings import Contact, HubSettings
from penumbra.hub.words import Words, capitalised

_log = logging.getLogger(__name__)

TEST = "test "  #: starts the subject of a test; an incident's key holds no space
_WEEK_S = 7 * DAY_S
_MORNING_LASTS_S = 4 * 3600
_UNWATCHED_S = 300  # less is a restart, and not worth a word
_MOST_HOMES = 20
#: By the number of trips: after the time of getting up, and without one.
_TRIPS = (
    later("no trips in the night"),
    later("once in the night"),
    later("twice in the night"),
    later("{count} times in the night"),
)
_TRIPS_ALONE = (
    _TRIPS[0],
    later("up once in the night"),
    later("up twice in the night"),
    later("up {count} times in the night"),
)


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
        self._contacts = Contacts(settings, clock, rooms, outbox)
        self._words = Words(settings, clock)
        self._done_at = storage.Records(database, "routine", float)
        self._last_event = storage.Records(database, "tests", str)  # to drop repeats
        self._tests = Allowance(5, 300, clock.steady)
        self._refusals = Allowance(1, 300, clock.steady)

    def refusal_of_test(self, node: str) -> str | None:
        """Say why a test from this node would not ring just now."""
        minutes = math.ceil(self._tests.wait_s(node) / 60)
        refusal = tr("too many tests in a row. The next can ring in {count} min", count=minutes)
        return refusal if minutes else None

    def on_test(self, node: str, event: Event) -> None:
        """Ring as an alert would, since that is what needs trying."""
        if self._last_event.get(node) == event.id:
            return
        if refusal := self.refusal_of_test(node):
            text = tr(
                "A test from {room} did not ring: {reason}.",
                room=self._words.room(node),
                reason=refusal,
            )
            for contact in self._contacts.on_duty(node) if self._refusals.take(node) else ():
                self._send(contact.name, f"refused {node}", tr("Test not rung"), text)
            return
        self._tests.take(node)
        self._last_event[node] = event.id
        test = Pending(subject=TEST + node, urgency=Urgency.RING, kind="test", node=node)
        for contact in self._contacts.on_duty(node):
            self._outbox.send(contact.name, test)

    def on_test_answered(self, name: str, node: str) -> None:
        self._check(name, f"passed {node}", tr("Test passed"), tr("Your answer reached the hub."))

    def tick(self) -> None:
        now = self._clock.timer()
        last = self._done_at.get("weekly test")
        if last is None or self._clock.has_passed(_WEEK_S, last):
            self._done_at["weekly test"] = now
            for contact in self._settings.contacts if last and now > last else ():
                self._check(
                    contact.name, "weekly test", tr("Weekly test"), self._weekly_text(contact)
                )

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
            for home, owners in self._rooms.homes().items()
            if (own := [each for each in owners if self._rooms.selects(contact.rooms, each.node)])
        }
        try:
            with closing(storage.connect(self._folder)) as connection:
                lines = [
                    (f"{home}: " if len(homes) > 1 else "") + self._night_text(connection, owners)
                    for home, owners in list(homes.items())[:_MOST_HOMES]
                ]
        except (sqlite3.Error, InputError, OSError) as error:
            _log.warning("No morning message: %s", error)
            return
        if len(homes) > _MOST_HOMES:
            lines.append(tr("The dashboard has {count} more.", count=len(homes) - _MOST_HOMES))
        title = (
            tr("Last night: {home}", home=next(iter(homes)))
            if len(homes) == 1
            else tr("Last night")
        )
        self._send(contact.name, "morning", title, "\n".join(lines) or tr("No room was watched."))

    def _night_text(self, connection: sqlite3.Connection, owners: list[Owner]) -> str:
        clock, today = self._clock, self._clock.local().date()
        diary = HomeDiary(connection, self._settings, clock, owners, (today, today))
        night, now = diary.night(today), clock.now()
        start = clock.at(today, self._settings.night[0])
        start -= DAY_S * (start > now)
        parts = []
        if night.up_at:
            moment = clock.local(night.up_at)
            parts.append(tr("up at {when}", when=f"{moment.hour}:{moment:%M}"))
        elif night.still_in_bed:
            parts.append(tr("still in bed"))
        if night.trips is not None:
            forms = _TRIPS if night.up_at else _TRIPS_ALONE
            parts.append(tr(forms[min(night.trips, 3)], count=night.trips))
        incidents = [each for each in diary.incidents if each.opened_at >= start]
        if alerts := sum(each.alerted_at is not None for each in incidents):
            parts.append(tr("{count} alerts", count=alerts) if alerts > 1 else tr("1 alert"))
        if falls := sum(each.ending == "got_up" and not each.alerted_at for each in incidents):
            several = tr("{count} possible falls with getting up again", count=falls)
            parts.append(several if falls > 1 else tr("1 possible fall with getting up again"))
        gaps = [
            tr(
                "{room} not watched for {duration}",
                room=self._words.room(node),
                duration=duration(gap_s),
            )
            for node, spans in diary.sight.items()
            if (gap_s := now - start - seconds_in(spans, start, now)["watched"]) > _UNWATCHED_S
        ]
        return (
            capitalised(", ".join([*parts, listed(gaps) if gaps else tr("all rooms watched")]))
            + "."
        )

    def _weekly_text(self, contact: Contact) -> str:
        rooms = [room for room in self._rooms if self._rooms.selects(contact.rooms, room.node)]
        watched = sum(self._rooms.sight(room) == "watched" for room in rooms)
        return tr(
            "The hub is running and can reach you. Rooms watched: {count} of {total}.",
            count=watched,
            total=len(rooms),
        )

    def _check(self, name: str, subject: str, title: str, text: str) -> None:
        """Send it by each of the contact's services, since it shows that they work."""
        check = Pending(
            subject=subject, urgency=Urgency.QUIET, kind="check", title=title, text=text
        )
        self._outbox.send(name, check)

    def _send(self, name: str, subject: str, title: str, text: str) -> None:
        message = Pending(subject=subject, urgency=Urgency.QUIET, title=title, text=text)
        self._outbox.send(name, message)
