"""The hub without its network: reports, answers and time in; notifications and commands out."""

from collections import Counter
from collections.abc import Iterable

from penumbra.contract.language import use_language
from penumbra.contract.messages import Event, Result, Seen, Status
from penumbra.contract.topics import TESTED
from penumbra.hub.bed_alerts import BedAlerts
from penumbra.hub.buttons import Buttons
from penumbra.hub.clock import DAY_S, Clock
from penumbra.hub.contacts import Contacts
from penumbra.hub.database import Database
from penumbra.hub.diary import SAMPLE_EVERY_S, Diary
from penumbra.hub.incidents import Answer, Incident, Incidents, Remark
from penumbra.hub.messages import Messages
from penumbra.hub.node_commands import NodeCommands, Publish
from penumbra.hub.outbox import Outbox
from penumbra.hub.payloads import Availability, Report, Thumbnail
from penumbra.hub.protection import Protection, ProtectionLog
from penumbra.hub.retention import Retention
from penumbra.hub.ringing import Ringing
from penumbra.hub.rooms import Rooms
from penumbra.hub.routine import TEST, Routine
from penumbra.hub.settings import HubSettings
from penumbra.hub.tracking import Tracking
from penumbra.hub.troubles import URGENT, Troubles
from penumbra.hub.weekly_notes import WeeklyNotes
from penumbra.hub.words import Words, listed

_STALE_ACKNOWLEDGEMENT_S = 900


class Hub:
    """Turns what nodes publish and carers answer into notifications and history.

    Use it from one thread. Each method stores what it changed before it returns.
    """

    def __init__(
        self, settings: HubSettings, clock: Clock, database: Database, publish: Publish
    ) -> None:
        use_language(settings.language)
        self.settings = settings
        self.clock = clock
        self.database = database
        self._publish = publish
        self.retention = retention = Retention(settings.keep_days, database, clock)
        self.rooms = rooms = Rooms(settings, database, clock)
        self.incidents = incidents = Incidents(database, clock, retention)
        self.outbox = outbox = Outbox(settings, database, clock)
        self.contacts = Contacts(settings, clock, rooms, outbox)
        self.buttons = buttons = Buttons(database, clock)
        self.commands = NodeCommands(database, clock, rooms, publish)
        self.diary = Diary(settings, clock, database, rooms)
        self.broker_problem: str | None = "not connected yet"
        self.problems: dict[str, str] = {}  #: sentences from the parts outside, by their name
        self.dropped: Counter[str] = Counter()  #: nodes' messages, by the reason
        self.log = log = ProtectionLog(settings, database, clock, retention)
        ringing = Ringing(settings, clock, database, incidents, rooms, outbox, buttons)
        self._ringing = ringing
        self._tracking = Tracking(settings, clock, incidents, rooms, ringing, self.commands)
        self._troubles = Troubles(settings, clock, database, incidents, rooms, outbox, ringing, log)
        self.protection = Protection(settings, clock, database, rooms, outbox, log)
        self.routine = Routine(settings, clock, database, rooms, outbox)
        self._bed_alerts = BedAlerts(clock, Words(settings, clock), self.contacts, outbox)
        self._weekly_notes = WeeklyNotes(settings, clock, database, rooms, outbox)
        self.messages = Messages(Words(settings, clock), incidents, rooms, buttons, self._troubles)
        self._unmatched: dict[str, list[str]] = {}
        self._mishap = database.mishap, clock.steady()
        self._due_at: dict[str, float] = {}
        for incident in incidents.open.values():
            rooms.admit(incident.node)
            if incident.person is None:  # version 1's, on a disk that cannot be written
                incident.person = settings.person_in(incident.node) or ""

    def on_link(self, problem: str | None) -> None:
        """Note that the broker is reached, or why not."""
        self.broker_problem, self.rooms.linked = problem, problem is None

    def on_reports(self, reports: Iterable[Report]) -> None:
        for report in reports:
            self._take(report)
        self._finish()

    def answer(self, incident: Incident, action: Remark, by: str, note: str | None = None) -> None:
        answer = Answer(action=action, at=self.clock.stamp(), by=by, note=note)
        self._tracking.answer(incident, answer)
        self._finish()

    def press(self, contact: str, code: str, age_s: float = 0) -> bool:
        """Take a button's code from a contact's service, and tell whether it was in force."""
        button = self.buttons.find(code)
        if button is None or button.contact != contact:
            return False
        # "On my way", said long ago, is no reason to stop ringing now.
        if button.action == "acknowledge" and age_s > _STALE_ACKNOWLEDGEMENT_S:
            return False
        self.buttons.use_up(code)
        for subject in button.subjects:
            if subject.startswith(TEST):
                self.routine.on_test_answered(contact, subject.removeprefix(TEST))
                self._publish(subject.removeprefix(TEST), TESTED, {"by": contact})
            elif incident := self.incidents.open.get(subject):
                answer = Answer(action=button.action, at=self.clock.stamp(age_s), by=contact)
                self._tracking.answer(incident, answer)
        self._finish()
        return True

    def tick(self) -> None:
        """Call a few times a second."""
        corrections = self.clock.corrections()
        self.incidents.correct_times(corrections)
        self.log.correct_times(corrections)
        self.rooms.residents.correct_times(corrections)
        self._tracking.tick()
        if self._is_due("troubles", 1):
            self._check_database()
            self._troubles.tick(self.own_troubles())
            self.protection.tick()
        if self._is_due("diary", SAMPLE_EVERY_S):
            self.diary.sample()
            self._take_up_listed_incidents()
            self._unmatched = self.settings.unmatched_rooms(room.node for room in self.rooms)
            self._ringing.forget_readers()
            self.routine.tick()
            self._weekly_notes.tick()
            for contact in self.routine.mornings_due():
                self.flush()
                self.routine.send_morning(contact)
        self._tidy()
        self._finish()

    def flush(self) -> None:
        """Bring the diary on the disk up to date."""
        self._check_database()
        self.diary.write()
        self.database.commit()

    def own_troubles(self) -> dict[str, str]:
        """Return a sentence for each, by the name of the part in trouble."""
        troubles = dict(self.problems)
        if self.broker_problem:
            troubles["broker"] = (
                f"The hub cannot reach the broker, so no room is heard: {self.broker_problem}."
            )
        if self.database.problem:
            troubles["disk"] = (
                f"The hub cannot store anything ({self.database.problem}). Alerts still go out."
            )
        if self._mishap[0] and self.clock.steady() - self._mishap[1] < DAY_S:
            troubles[f"{URGENT}database"] = self._mishap[0]
        for name, rooms in self._unmatched.items():
            names = listed([f'"{each}"' for each in rooms])
            troubles[f"rooms of {name}"] = (
                f"{name} is to be rung for {names}: there is no such room."
            )
        for route in self.outbox.routes:
            if route.problem:
                name, service = route.contact.name, route.service
                troubles[f"link to {name} by {service}"] = (
                    f"{name} cannot be reached by {service}: {route.problem}."
                )
        return troubles

    def _take(self, report: Report) -> None:
        node, payload = report.node, report.payload
        if payload == Availability(None) and not self.incidents.open_in(node):
            self.rooms.forget(node)
            return
        is_hearsay = isinstance(payload, Result | Seen) or payload == Thumbnail(b"")
        room = self.rooms.get(node) if is_hearsay else self.rooms.admit(node)
        if room is None:
            return
        self.rooms.update(room, report)
        match payload:
            case Event(event_type="test"):
                self.routine.on_test(node, payload)
            case Event(event_type="question"):
                self.routine.on_question(node, payload)
            case Event(event_type="action"):
                self.diary.on_action(node, payload)
            case Event(event_type="sat_up" | "left_bed"):
                self._bed_alerts.on_event(node, payload)
            case Event():
                self._tracking.on_event(room, payload)
            case Status():
                self._tracking.on_status(room)
            case Result():
                self._tracking.on_result(node, payload)

    def _take_up_listed_incidents(self) -> None:
        """Try again those that a limit kept out."""
        for room in self.rooms:
            self._tracking.on_status(room)

    def _check_database(self) -> None:
        if self.database.put_back_if_lost():
            self._mishap = self.database.mishap, self.clock.steady()

    def _tidy(self) -> None:
        if self._is_due("tidy", 3600):
            self.buttons.drop_expired()
            self.outbox.drop_stale(self.incidents.open_in)
        self.retention.tick()

    def _finish(self) -> None:
        self.database.commit()
        self.commands.send_due()

    def _is_due(self, job: str, every_s: float) -> bool:
        now = self.clock.steady()
        if now < self._due_at.get(job, now):
            return False
        self._due_at[job] = now + every_s
        return True
