"""The hub without its network: reports, answers and time in; notifications and commands out."""

from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Future

from penumbra.contract.commands import ModeName
from penumbra.contract.language import later, tr, use_language
from penumbra.contract.messages import Event, Result, Seen, Status
from penumbra.contract.phrases import listed
from penumbra.contract.received import tr_received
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
from penumbra.hub.orders import Orders, Outcome
from penumbra.hub.outbox import Outbox
from penumbra.hub.payloads import Availability, Report, Thumbnail
from penumbra.hub.phone_requests import FRESH_S, PhoneRequests, Written
from penumbra.hub.protection import Protection
from penumbra.hub.protection_log import ProtectionLog
from penumbra.hub.questions import Questions
from penumbra.hub.retention import Retention
from penumbra.hub.rights import readers_with
from penumbra.hub.ringing import Ringing
from penumbra.hub.rooms import Room, Rooms
from penumbra.hub.routine import TEST, Routine
from penumbra.hub.settings import HubSettings
from penumbra.hub.tracking import Tracking
from penumbra.hub.troubles import URGENT, Troubles
from penumbra.hub.weekly_notes import WeeklyNotes
from penumbra.hub.wishes import journey_s
from penumbra.hub.words import Words

_STALE_ANSWER_S = 900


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
        self.publish = publish
        self.retention = retention = Retention(settings.keep_days, database, clock)
        self.rooms = rooms = Rooms(settings, database, clock)
        self.incidents = incidents = Incidents(database, clock, retention)
        self.outbox = outbox = Outbox(settings, database, clock)
        self.contacts = Contacts(settings, clock, rooms, outbox)
        self.buttons = buttons = Buttons(database, clock)
        self.commands = NodeCommands(database, clock, rooms, publish)
        self.diary = Diary(settings, clock, database, rooms)
        self.broker_problem: str | None = later("not connected yet")
        self.problems: dict[str, str] = {}  #: sentences from the parts outside, by their name
        self.dropped: Counter[str] = Counter()  #: nodes' messages, by the reason
        self.log = log = ProtectionLog(settings, database, clock, retention)
        ringing = Ringing(settings, clock, database, incidents, rooms, outbox, buttons)
        self._ringing = ringing
        self._tracking = Tracking(settings, clock, incidents, rooms, ringing, self.commands)
        self._troubles = Troubles(settings, clock, database, incidents, rooms, outbox, ringing, log)
        words = Words(settings, clock)
        self._orders = orders = Orders(clock, rooms, words, publish)
        self._questions = questions = Questions(settings, clock, database, rooms, outbox)
        self._requests = PhoneRequests(settings, clock, database, rooms, outbox, orders, questions)
        self.protection = Protection(settings, clock, database, rooms, outbox, log, orders)
        self.routine = Routine(settings, clock, database, rooms, outbox)
        self._bed_alerts = BedAlerts(clock, words, self.contacts, outbox)
        self._weekly_notes = WeeklyNotes(settings, clock, database, rooms, outbox)
        self.messages = Messages(
            settings, words, incidents, rooms, buttons, self._troubles, ringing
        )
        self._news: list[tuple[Room, Event]] = []  # events that count only while they are fresh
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

    def answer(
        self,
        incident: Incident,
        action: Remark,
        by: str,
        note: str | None = None,
        eta_s: float | None = None,
    ) -> None:
        """`eta_s` is the time to the arrival of someone who is on the way."""
        answer = Answer(action=action, at=self.clock.stamp(), by=by, note=note, eta_s=eta_s)
        self._tracking.answer(incident, answer)
        self._finish()

    def set_mode(
        self, nodes: Iterable[str], mode: ModeName, by: str, duration_s: float | None = None
    ) -> Future[list[Outcome]]:
        """The outcomes come within a few seconds, whether or not the nodes reply."""
        return self._orders.set_mode(nodes, mode, by, duration_s)

    def answer_question(
        self, node: str, question: str, yes: bool, by: str
    ) -> Future[list[Outcome]]:
        return self._orders.answer(node, question, yes, by)

    def on_written(self, contact: str, written: Written) -> bool:
        """Take a message from a contact's own topic, and tell whether it was acted on."""
        if not self._requests.is_new(contact, written):
            return False
        self.database.commit()  # so that it does not count again after a kill
        is_taken = self._take_arrival(contact, written.text)
        is_taken = is_taken or self._requests.on_text(contact, written.text)
        self._finish()
        return is_taken

    def _take_arrival(self, contact: str, text: str) -> bool:
        """Someone who is on the way may write how long they need."""
        names = [each.name for each in readers_with(self.settings, contact)]
        going = [
            (e, name) for e in self.incidents.open.values() for name in names if e.is_coming(name)
        ]
        eta_s = journey_s(text, self.clock) if going else None
        if not (eta_s and self._requests.keeps_pace(contact, "arrival")):
            return False
        for incident, name in going:
            self.answer(incident, "acknowledge", name, eta_s=eta_s)
        return True

    def press(self, contact: str, code: str, age_s: float = 0) -> bool:
        """Take a button's code from a contact's service, and tell whether it was in force."""
        button = self.buttons.find(code)
        if button is None or button.contact != contact:
            return False
        # What was said long ago is no reason to stop ringing, or watching, now.
        if age_s > (FRESH_S if button.wish else _STALE_ANSWER_S):
            return False
        self.buttons.use_up(code)
        if button.wish:
            self._requests.on_wish(contact, button.wish)
        for subject in button.subjects:
            if subject.startswith(TEST):
                self.routine.on_test_answered(contact, subject.removeprefix(TEST))
                self.publish(subject.removeprefix(TEST), TESTED, {"by": contact})
            elif button.action != "wish" and (incident := self._answerable(subject, button.action)):
                at = self.clock.stamp(age_s)
                answer = Answer(action=button.action, at=at, by=contact, eta_s=button.eta_s)
                self._tracking.answer(incident, answer)
        self._finish()
        return True

    def _answerable(self, key: str, action: str) -> Incident | None:
        """Of those that have ended, only one that was closed as well can still be called false."""
        incident = self.incidents.by_key(key)
        is_revised = incident and (incident.ending, action) == ("resolved", "false_alarm")
        return incident if key in self.incidents.open or is_revised else None

    def tick(self) -> None:
        """Call a few times a second."""
        corrections = self.clock.corrections()
        self.incidents.correct_times(corrections)
        self.log.correct_times(corrections)
        self.rooms.residents.correct_times(corrections)
        self._tracking.tick()
        self._orders.tick()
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
            troubles["broker"] = tr(
                "The hub cannot reach the broker, so no room is heard: {reason}.",
                reason=tr(self.broker_problem),
            )
        if self.database.problem:
            troubles["disk"] = tr(
                "The hub cannot store anything ({reason}). Alerts still go out.",
                reason=self.database.problem,
            )
        if self._mishap[0] and self.clock.steady() - self._mishap[1] < DAY_S:
            troubles[f"{URGENT}database"] = tr(self._mishap[0])
        for name, rooms in self._unmatched.items():
            names = listed([f'"{each}"' for each in rooms])
            troubles[f"rooms of {name}"] = tr(
                "{name} is to be rung for {rooms}: there is no such room.", name=name, rooms=names
            )
        for route in self.outbox.routes:
            if route.problem:
                name, service = route.contact.name, route.service
                troubles[f"link to {name} by {service}"] = tr(
                    "{name} cannot be reached by {service}: {reason}.",
                    name=name,
                    service=service,
                    reason=tr_received(route.problem),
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
            case Event(event_type="question" | "action" | "sat_up" | "left_bed"):
                self._news.append((room, payload))
            case Event():
                self._tracking.on_event(room, payload)
            case Status():
                self._tracking.on_status(room)
                self._questions.on_status(room)
            case Result():
                self._orders.on_result(node, payload)
                self._tracking.on_result(node, payload)

    def _pass_on_news(self) -> None:
        """After a start it may be hours old, and only the room's retained state can tell."""
        news, self._news = self._news, []
        takers = {"question": self._questions.on_event, "action": self.diary.on_action}
        for room, event in news:
            if self.rooms.is_awaited(room.node):
                self._news.append((room, event))
            else:
                take = takers.get(event.event_type, self._bed_alerts.on_event)
                take(room.node, event, self.rooms.age_s(room, event))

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
        self._pass_on_news()
        self.database.commit()
        self.commands.send_due()

    def _is_due(self, job: str, every_s: float) -> bool:
        now = self.clock.steady()
        if now < self._due_at.get(job, now):
            return False
        self._due_at[job] = now + every_s
        return True
