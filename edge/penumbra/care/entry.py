"""Joins the parts of `care` behind one step."""

from dataclasses import replace

from penumbra.care import commands
from penumbra.care.activity import IDLE, Activity
from penumbra.care.bed_alert import BedAlert
from penumbra.care.belief import Weights, shipped_weights
from penumbra.care.blindness import CAUSES, BlindnessMonitor
from penumbra.care.commands import CareSettings
from penumbra.care.deadlines import Deadlines
from penumbra.care.floor import Floor
from penumbra.care.floor_rules import FloorRules
from penumbra.care.following import follow, settle_risings
from penumbra.care.incidents import Incidents
from penumbra.care.interface import CareInput, Decision, Moment, RoomView, Status, Wanted
from penumbra.care.journal import Journal
from penumbra.care.modes import WATCHING, Mode
from penumbra.care.movers import Movers
from penumbra.care.people import People
from penumbra.care.person import Person, Place
from penumbra.care.place_questions import PlaceQuestions
from penumbra.care.places import Places
from penumbra.care.questions import Questions
from penumbra.care.seeing import Seen, see
from penumbra.care.state import CareState, SavedPerson
from penumbra.care.timers import Timers
from penumbra.care.visits import Visits
from penumbra.contract.events import Event
from penumbra.recognition.observation import Observation


class Care:
    """Decides what a carer must be told. It reads no clock, and writes nothing but its log."""

    def __init__(
        self,
        settings: CareSettings,
        saved: CareState | None = None,
        mode: Mode = WATCHING,
        weights: Weights | None = None,
    ) -> None:
        saved = saved or CareState()
        self._mode, self._moved = mode, saved.moved
        self._places = places = Places(saved.floor, saved.usual_places)
        self._people = people = People(
            map(Person.restored, saved.people), places, weights or shipped_weights()
        )
        people.left_by = saved.left_by
        people.keep_only([each.id for each in saved.incidents])
        people.interrupt()
        self._journal = journal = Journal()
        self._incidents = incidents = Incidents(settings, saved.incidents)
        self._movers, self._bed_alert = Movers(), BedAlert(people)
        self._bodies: list[Seen] = []
        self._floor_rules = FloorRules(settings, people, incidents, journal)
        self._questions = questions = Questions(saved.questions)
        self._timers = Timers(
            Deadlines(settings, None), people, incidents, questions, journal, saved
        )
        self._place_questions = PlaceQuestions(people, questions)
        self._visits = Visits(people, questions, saved.visit)
        self._sight, self._activity = BlindnessMonitor(), Activity()
        self._apply(settings)
        if saved.away and not mode.absence:
            self._end_absence()  # its time ran out while the node was off

    def step(self, given: CareInput) -> Decision:
        """Raises `UnknownIncidentError` or `UnknownQuestionError`, having changed nothing."""
        if isinstance(given, Moment):
            events = self._live_through(given)
        else:
            events = self._recorded(self._obey(given))
        events += self._questions.take_events()
        if events:
            self._people.keep_only([each.id for each in self._incidents.open])
        questions, self._movers.questions = tuple(self._movers.questions), []
        wanted = Wanted(self._people.watches, questions, self._incidents.next_due_t)
        reasons = tuple(self._journal.take())
        return Decision(tuple(events), reasons, self._status(), self._view(), wanted)

    def snapshot(self) -> CareState:
        return CareState(
            incidents=self._incidents.saved(),
            people=tuple(map(SavedPerson.model_validate, self._people)),
            left_by=self._people.left_by,
            night=self._timers.night,
            watched_s=self._timers.watched_s,
            moved=self._moved,
            floor=self._places.floor.saved(),
            usual_places=self._places.usual,
            questions=self._questions.saved(),
            away=self._mode.absence is not None,
            visit=self._visits.state.model_copy(),
        )

    def _status(self) -> Status:
        people, timers = self._people, self._timers
        foremost = people.foremost
        outside = Place("out_of_view", people.left_by) if people.left_by else Place()
        here = [p for p in people if p.counted and p.place.state in ("in_room", "resting")]
        return Status(
            self._incidents.open,
            self._mode,
            foremost.place if foremost else outside,
            self._sight.blind,
            self._sight.cause,
            self._activity.label,
            people.up_t,
            timers.deadlines.needs_clock(self._places.zones),
            foremost is None,
            self._places.proposals,
            (*people.gist, self._visits.gist),
            company=sum(each.counted and each.apart for each in people) > 1,
            questions=self._questions.open,
            visit=self._visits.news,
            occupied=bool(here),
            in_bed=any(map(self._places.has_in_bed, here)),
        )

    def _view(self) -> RoomView:
        people, foremost = self._people, self._people.foremost
        names = {each.body: each.belief.name for each in people}
        incidents = ((i, p.box) for p in people for i in (p.floor_incident, p.wait_incident))
        return RoomView(
            tuple([(b, names.get(b, alone.name)) for b, alone in self._bodies]),
            self._places.floor.cells_later(),
            {incident: box for incident, box in incidents if incident and box},
            foremost.box if foremost else None,
            self._floor_rules.landings,
            frozenset([p.case for p in people if p.case and (p.fall or p.is_down)]),
        )

    def _apply(self, settings: CareSettings) -> None:
        self._settings = self._incidents.timing = self._floor_rules.limits = settings
        self._timers.deadlines = replace(self._timers.deadlines, limits=settings)
        self._places.floor.seed = None if self._moved else settings.person_size
        self._places.draw(() if self._moved else settings.zones)
        self._people.reconsider()
        self._place_questions.withdraw_outdated()

    def _live_through(self, moment: Moment) -> list[Event]:
        """No mode silences an open incident."""
        people, fault, paused = self._people, moment.picture_fault, self._mode.name == "paused"
        t = self._journal.now = self._questions.now = max(people.now, moment.t)
        self._visits.grow_older(t - people.now)
        elapsed_s = 0.0 if paused else t - people.now
        people.advance(t, elapsed_s)
        self._activity.advance(t)
        events = self._floor_rules.end_countdowns(t) + self._recorded(self._incidents.advance(t))
        self._resume_if_back()
        if self._mode.is_over(t):
            self._set_mode(self._mode.after(t))
            fault = None
        if self._mode.name == "paused":
            return events
        if fault and CAUSES[fault].hides_people:
            people.interrupt(dark=CAUSES[fault].reason != "no_frames")
        events += self._recorded(self._sight.update(t, fault))
        observation, up_t = moment.observation, people.up_t
        raised = self._observe(observation) if observation else []
        raised += self._floor_rules.advance(elapsed_s)
        events += raised + self._timers.advance(elapsed_s, rings=self._mode.name == "watching")
        if observation and self._mode.name == "watching":
            hours, deadlines = self._settings.bed_alert, self._timers.deadlines
            events += self._bed_alert.advance(hours, deadlines, observation.detections)
        people.got_up.clear()
        if people.up_t != up_t:
            events += self._recorded(self._timers.someone_is_up(here=True))
        if people.up_t != up_t or raised:
            self._end_open_away()
        if self._expects_visits:
            self._visits.advance(elapsed_s)
        is_calm = self._mode.name == "watching" and not self._incidents.open
        may_ask = is_calm and not self._timers.deadlines.is_night
        self._place_questions.advance(self._timers.watched_s, may_ask=may_ask)
        if observation and self._mode.name == "watching":
            events += self._activity.observe(t, observation, raised, people)
        elif observation:
            events += self._activity.finish(t)
        return events

    def _observe(self, observation: Observation) -> list[Event]:
        """A poor picture may still raise an alarm, but never ends one."""
        places, scene = self._places, observation.scene
        if (places.aspect, places.taught) != (observation.aspect, observation.taught_places):
            places.aspect, places.taught = observation.aspect, observation.taught_places
            self._people.reconsider()
        if scene and scene.relit:
            self._people.interrupt()
        if observation.trusted:
            follow(self._people, self._movers.see(observation, places.floor))
            self._bodies = see(self._people, scene, self._journal) if scene else []
            settle_risings(self._people, scene)
        else:
            self._bodies = []
        events = []
        for falls, strong in (observation.falls, True), (observation.weak_falls, False):
            for fall in falls:
                events += self._floor_rules.fell(fall, self._movers, strong=strong)
        return events

    def _obey(self, command: commands.Command) -> list[Event]:
        match command:
            case commands.ApplySettings():
                self._apply(command.settings)
            case commands.Acknowledge():
                return [_signed(self._incidents.acknowledge(command.incident), command)]
            case commands.Close(incident, reason):
                self._timers.closed(incident, false_alarm=reason == "false_alarm")
                self._floor_rules.closed(incident, false_alarm=reason == "false_alarm")
                return [_signed(self._incidents.close(incident, reason), command)]
            case commands.Answer():
                self._answer(command)
            case commands.CallForHelp():
                return [self._incidents.declare("help")]
            case commands.AllRight():
                return self._all_right()
            case commands.SetMode(mode):
                self._set_mode(self._mode.changed_to(mode))
            case commands.PeerSighting():
                if self._expects_visits:
                    self._visits.hear_of_sighting(command)
                if self._people.hear_of(command):
                    self._end_open_away()
                    return self._timers.someone_is_up(here=False)
            case commands.PeerVisit() if self._expects_visits:
                self._visits.hear_of_visit(command)
                self._resume_if_back()
            case commands.SetLocalTime(of_day):
                self._timers.deadlines = replace(self._timers.deadlines, local_time=of_day)
            case commands.CameraMoved(moved):
                self._turn(moved)
            case commands.PowerCut():
                self._people.interrupt(long=True)
        return []

    def _recorded(self, events: list[Event]) -> list[Event]:
        for event in events:
            incident = event.details.get("incident", "")
            theirs = (p for p in self._people if incident in (p.floor_incident, p.wait_incident))
            self._journal.event(event, next(theirs, None))
        return events

    def _turn(self, moved: bool) -> None:
        if moved and not self._moved:
            # Whoever stands up at an old place may be someone else.
            self._people.interrupt(long=True)
            self._bed_alert.forget()
            for person in self._people:
                self._people.forget_place(person)
            self._places.floor, self._places.usual = Floor(), ()
            self._timers.watched_s = 0.0
        self._moved = moved
        self._apply(self._settings)

    def _set_mode(self, mode: Mode) -> None:
        if "paused" in (mode.name, self._mode.name):
            self._activity.label, self._bodies = IDLE, []
            self._people.interrupt(long=True)
            self._sight.resume(self._people.now)
        if mode.name != "watching":
            self._questions.close("all_well", "withdrawn")
            self._bed_alert.forget()
        if mode.name == "away":
            self._people.expect_nobody()
        if mode.absence and mode.absence != self._mode.absence:
            self._visits.begin_absence()
        elif self._mode.absence and not mode.absence:
            self._end_absence()
        self._mode = mode

    def _end_absence(self) -> None:
        absence = self._mode.absence
        self._visits.end_absence(came_home=bool(absence and not absence.is_over(self._people.now)))
        self._people.expect_someone()

    def _answer(self, answer: commands.Answer) -> None:
        question = self._questions.find(answer.question)
        self._questions.close(question.about, "yes" if answer.yes else "no", answer.by)
        if question.about == "all_well":
            self._timers.answered(all_well=answer.yes)
        elif question.about == "back":
            self._visits.note("yes" if answer.yes else "no")
            self._resume_if_back(answer.by)
        else:
            self._place_questions.answered(question, yes=answer.yes)

    def _all_right(self) -> list[Event]:
        """It answers a question too. Whoever then stays on the floor still rings."""
        events = []
        self._questions.close("all_well", "yes")
        self._timers.answered(all_well=True)
        for incident in self._incidents.open:
            if incident.confirmed:
                events.append(self._incidents.tell_all_right(incident.id))
            else:
                self._floor_rules.withdrawn(incident.id)
                events.append(self._incidents.cancel(incident.id, "resident"))
        return events

    @property
    def _expects_visits(self) -> bool:
        """An absence with an end outlasts whoever comes by."""
        absence = self._mode.absence
        return absence is not None and absence.ends_t is not None

    def _end_open_away(self) -> None:
        if self._mode.name == "away" and not self._expects_visits:
            self._set_mode(WATCHING)

    def _resume_if_back(self, by: str | None = None) -> None:
        if self._expects_visits and self._visits.is_back:
            self._end_absence()
            is_paused = self._mode.name == "paused"
            self._mode = replace(self._mode, then=None) if is_paused else Mode(by=by)


def _signed(event: Event, command: commands.Acknowledge | commands.Close) -> Event:
    given = {key: text for key, text in (("by", command.by), ("note", command.note)) if text}
    return replace(event, details={**event.details, **given})
