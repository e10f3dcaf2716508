"""Joins the parts of `care` behind one step."""

from dataclasses import replace

from penumbra.care import commands
from penumbra.care.activity import IDLE, Activity
from penumbra.care.blindness import CAUSES, BlindnessMonitor
from penumbra.care.commands import CareSettings
from penumbra.care.deadlines import Deadlines
from penumbra.care.floor import Floor
from penumbra.care.follower import Follower, PersonEstimate
from penumbra.care.inactivity import Inactivity
from penumbra.care.incidents import Incidents
from penumbra.care.interface import CareInput, Decision, Moment, RoomView, Status, Wanted
from penumbra.care.modes import WATCHING, Mode
from penumbra.care.movers import Movers
from penumbra.care.posture import Posture, posture_of
from penumbra.care.presence import Presence
from penumbra.care.recorder import Recorder
from penumbra.care.resting_places import RestingPlaces
from penumbra.care.sites import Sites
from penumbra.care.state import CareState, SavedWait
from penumbra.contract.events import Event
from penumbra.recognition.observation import Observation
from penumbra.vision.bodies.scene import Body


class Care:
    """Decides what a carer must be told. It reads no clock, and writes nothing but its log."""

    def __init__(
        self, settings: CareSettings, saved: CareState | None = None, mode: Mode = WATCHING
    ) -> None:
        saved = saved or CareState()
        self._mode, self._moved = mode, saved.moved
        self._incidents = Incidents(settings, saved.incidents)
        self._presence = Presence(Deadlines(settings, None), saved.wait)
        self._inactivity = Inactivity(self._presence, self._incidents)
        self._floor = Floor(saved.floor)
        self._recorder = Recorder(settings)
        self._sites = Sites(settings, self._incidents, self._floor, saved.sites, self._recorder)
        self._resting_places = RestingPlaces(saved.resting_places)
        self._movers, self._follower = Movers(), Follower()
        self._sight, self._activity = BlindnessMonitor(), Activity()
        self._bodies: list[tuple[Body, Posture | None]] = []
        self._sign: str | None = None
        self._now = 0.0
        self._apply(settings)

    def step(self, given: CareInput) -> Decision:
        """Raises `UnknownIncidentError` for a command, having changed nothing."""
        if isinstance(given, Moment):
            events = self._recorded(self._tick(given.t, given.picture_fault))
            if given.observation:
                events += self._recorded(self._observe(given.observation))
        else:
            events = self._recorded(self._obey(given))
        reasons = tuple(self._recorder.take())
        return Decision(tuple(events), reasons, self._status(), self._view(), self._wanted())

    @property
    def saved_wait(self) -> SavedWait:
        """That part of `snapshot`, at a fraction of its cost."""
        return self._presence.saved()

    def _recorded(self, events: list[Event]) -> list[Event]:
        if events:
            self._recorder.follow(events, self._presence.wait.still_s)
        return events

    def _status(self) -> Status:
        presence = self._presence
        return Status(
            self._incidents.open,
            self._mode,
            presence.place,
            self._sight.blind,
            self._sight.cause,
            self._activity.label,
            presence.up_t,
            presence.deadlines.needs_clock(presence.zones),
            presence.has_gone_out,
            self._proposals,
        )

    def _view(self) -> RoomView:
        last = self._presence.wait.last
        return RoomView(
            tuple([(body, posture.name if posture else None) for body, posture in self._bodies]),
            self._floor.cells_later(),
            self._sites.places,
            last.box if last else None,
            self._sites.landings,
            self._recorder.watched,
        )

    def _wanted(self) -> Wanted:
        questions = (*self._sites.questions, *self._movers.questions)
        self._sites.questions, self._movers.questions = [], []
        return Wanted(self._sites.boxes, questions, self._incidents.next_due_t)

    def snapshot(self) -> CareState:
        return CareState(
            incidents=self._incidents.saved(),
            wait=self._presence.saved(),
            moved=self._moved,
            sites=self._sites.saved(),
            floor=self._floor.saved(),
            resting_places=self._resting_places.places,
        )

    def _apply(self, settings: CareSettings) -> None:
        self._settings = self._incidents.timing = self._sites.limits = settings
        self._recorder.settings = settings
        self._presence.deadlines = replace(self._presence.deadlines, limits=settings)
        self._presence.zones = self._sites.zones = () if self._moved else settings.zones
        self._floor.seed = None if self._moved else settings.person_size
        self._proposals = self._resting_places.proposals(settings.zones)

    def _tick(self, t: float, sign: str | None) -> list[Event]:
        """Let time pass until `t`. `sign` is what is wrong with the picture, if anything.

        No mode silences an open incident.
        """
        self._now = self._recorder.now = max(self._now, t)
        self._activity.advance(self._now)
        events = self._sites.decide(self._now) + self._incidents.advance(t) + self._sites.advance(t)
        self._presence.advance(t)
        if self._mode.is_over(self._now):
            self._set_mode(self._mode.after(self._now))
            sign = None
        if self._mode.name == "watching":
            events += self._inactivity.raise_if_overdue()
        if self._mode.name == "paused":
            return events
        if sign and sign != self._sign and CAUSES[sign].reason == "dark":
            self._presence.lose_light()
        self._sign = sign
        return events + self._sight.update(self._now, sign)

    def _observe(self, observation: Observation) -> list[Event]:
        seen = observation if observation.trusted else replace(observation, detections=())
        upright = self._movers.see(seen, self._floor)
        self._bodies = self._postures(observation) if observation.trusted else []
        events, falls = self._sites.observe(observation, self._bodies, self._movers, upright)
        if self._mode.name == "away" and not (upright or falls):
            return events
        last = self._presence.wait.last
        if person := self._follower.see(seen, upright, falls, self._bodies, last):
            events += self._follow(person, alone=len(upright) == 1)
        if self._mode.name == "away":
            return events
        return events + self._activity.observe(self._now, observation, events)

    def _obey(self, command: commands.Command) -> list[Event]:
        match command:
            case commands.ApplySettings():
                self._apply(command.settings)
            case commands.Acknowledge():
                return [_signed(self._incidents.acknowledge(command.incident), command)]
            case commands.Close():
                return [_signed(self._close(command), command)]
            case commands.CallForHelp():
                return [self._incidents.declare("help")]
            case commands.AllRight():
                return self._all_right()
            case commands.SetMode(mode):
                self._set_mode(self._mode.changed_to(mode))
            case commands.PeerSighting():
                if self._presence.hear_of(command):
                    self._end_away()
                    return self._inactivity.someone_is_up(None)
            case commands.SetLocalTime(of_day):
                self._presence.deadlines = replace(self._presence.deadlines, local_time=of_day)
            case commands.CameraMoved(moved):
                self._turn(moved)
            case commands.PowerCut():
                self._presence.interrupt()
        return []

    def _postures(self, observation: Observation) -> list[tuple[Body, Posture | None]]:
        if (scene := observation.scene) is None:
            return []
        t, aspect = observation.t, observation.aspect
        return [
            (body, posture_of(body, self._floor, t, aspect, can_look=scene.can_look))
            for body in scene.bodies
        ]

    def _follow(self, person: PersonEstimate, *, alone: bool) -> list[Event]:
        wait, walker = self._presence.wait, self._follower.walker
        self._resting_places.stayed(wait.last, self._now)
        self._presence.see(person)
        if person.certain:
            self._end_away()
        if not (person.up_and_moving and walker):
            return []
        if walker.walking:
            self._floor.measure(person.box)
        if self._resting_places.got_up(walker, unaided=alone and not self._incidents.open):
            self._proposals = self._resting_places.proposals(self._settings.zones)
        return self._inactivity.someone_is_up(walker)

    def _turn(self, moved: bool) -> None:
        if moved and not self._moved:
            self._incidents.forget_places()
            self._sites.forget()
            self._floor = self._sites.floor = Floor()
            self._resting_places = RestingPlaces(())
        self._moved = moved
        self._apply(self._settings)

    def _set_mode(self, mode: Mode) -> None:
        pausing = "paused" in (mode.name, self._mode.name)
        if mode.name == "away":
            self._presence.forget(absent=True)
        elif self._mode.name == "away":
            self._presence.forget(absent=False)  # they should be back
        elif pausing:
            self._presence.interrupt()
        if pausing:
            self._activity.label, self._bodies = IDLE, []
            self._sites.interrupt()
            self._sight.resume(self._now)
        self._mode = mode

    def _close(self, command: commands.Close) -> Event:
        incident = self._incidents.find(command.incident)
        false_alarm = command.reason == "false_alarm"
        self._sites.closed(command.incident, false_alarm=false_alarm)
        last = self._presence.wait.last
        if incident.kind == "inactivity" or (
            incident.kind == "fall" and last and last.posture == "lying"
        ):
            if false_alarm:
                # The node's idea of where they are is wrong, and would ring again.
                self._follower.disown()
                self._presence.forget(absent=False)
            else:
                self._presence.start_again()
        return self._incidents.close(command.incident, command.reason)

    def _all_right(self) -> list[Event]:
        """Whoever then stays on the floor still rings."""
        events = []
        for incident in self._incidents.open:
            if incident.confirmed:
                events.append(self._incidents.tell_all_right(incident.id))
            else:
                self._sites.withdrawn(incident.id)
                events.append(self._incidents.cancel(incident.id, "resident"))
        return events

    def _end_away(self) -> None:
        if self._mode.name == "away":
            self._mode = WATCHING


def _signed(event: Event, command: commands.Acknowledge | commands.Close) -> Event:
    given = {key: text for key, text in (("by", command.by), ("note", command.note)) if text}
    return replace(event, details={**event.details, **given})
