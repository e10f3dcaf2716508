"""Takes observations, ticks and commands, and gives events, a status and a snapshot."""

from dataclasses import dataclass, replace
from typing import Protocol

from penumbra.care import commands
from penumbra.care.follower import Follower
from penumbra.care.incidents import Incidents, OpenIncident, Timing
from penumbra.care.modes import WATCHING, Mode
from penumbra.care.person_size import PersonSize
from penumbra.care.presence import Limits, Place, Presence
from penumbra.care.sight import CAUSES, BlindnessMonitor
from penumbra.care.state import CareState
from penumbra.care.yardstick import Yardstick
from penumbra.care.zones import Zone
from penumbra.events import Event
from penumbra.recognition.observation import FALL, Action, Fall, Observation

IDLE = "idle"
_IDLE_AFTER_S = 2.0
_LAST_MOTION_S = 2.4


class CareSettings(Timing, Limits, Protocol):
    """The part of the settings that matters here."""

    @property
    def zones(self) -> tuple[Zone, ...]: ...
    @property
    def person_size(self) -> PersonSize | None: ...


@dataclass(frozen=True)
class Status:
    """What may be shown of `Care` at one moment."""

    incidents: tuple[OpenIncident, ...]  #: oldest first
    mode: Mode
    place: Place
    blind: str | None
    blind_cause: str | None  #: a key of `sight.CAUSES`
    activity: str  #: the latest action's label, while anything moves
    up_t: float | None  #: when this camera last saw someone up and moving
    needs_clock: bool  #: a rule waits for the local time, which is not known

    @property
    def worst_fall(self) -> OpenIncident | None:
        """Confirmed before suspected, then the newest, so that an old one hides no new one."""
        falls = [each for each in reversed(self.incidents) if each.kind == "fall"]
        return max(falls, key=lambda incident: incident.confirmed, default=None)


class Care:
    """A pure state machine: it does no I/O and reads no clock."""

    def __init__(
        self, settings: CareSettings, saved: CareState | None = None, mode: Mode = WATCHING
    ) -> None:
        saved = saved or CareState()
        self._incidents = Incidents(settings, saved.incidents)
        self._presence = Presence(settings, saved.wait)
        self._mode = mode
        self._moved = saved.moved
        self._yardstick = Yardstick()
        self._follower = Follower()
        self._sight = BlindnessMonitor()
        self._sign: str | None = None
        self._activity = IDLE
        self._muted_tracks: set[int] = set()
        self._now = self._motion_t = 0.0
        self.apply(settings)

    @property
    def mode(self) -> Mode:
        return self._mode

    @property
    def status(self) -> Status:
        presence = self._presence
        return Status(
            self._incidents.open,
            self._mode,
            presence.place,
            self._sight.blind,
            self._sight.cause,
            self._activity,
            presence.up_t,
            presence.needs_clock,
        )

    def snapshot(self) -> CareState:
        return CareState(
            incidents=self._incidents.saved(), wait=self._presence.saved(), moved=self._moved
        )

    def apply(self, settings: CareSettings) -> None:
        self._settings = self._incidents.timing = self._presence.limits = settings
        self._presence.zones = () if self._moved else settings.zones

    def tick(self, t: float, sign: str | None = None) -> list[Event]:
        """Let time pass until `t`. `sign` is what is wrong with the picture, if anything.

        No mode silences an open incident.
        """
        self._now = max(self._now, t)
        if self._now - self._motion_t >= _IDLE_AFTER_S:
            self._activity = IDLE
        events = self._incidents.advance(t)
        self._presence.advance(t)
        if self._mode.is_over(self._now):
            self._set_mode(WATCHING)
            sign = None
        if self._mode.name == "watching":
            events += self._report_inactivity()
        if self._mode.name == "paused":
            return events
        if sign and sign != self._sign and CAUSES[sign].hides_people:
            self._presence.lose_sight(CAUSES[sign].reason)
        self._sign = sign
        return events + self._sight.update(self._now, sign)

    def observe(self, observation: Observation) -> list[Event]:
        if self._settings.person_size and not self._moved:
            observation = self._settings.person_size.sift(observation)
        observation = self._yardstick.sift(observation, observation.aspect)
        # A picture too poor to trust may still raise an alarm, but never ends one.
        trusted = observation if observation.trusted else replace(observation, sightings=())
        events = self._incidents.observe(trusted) + self._follow(trusted)
        for fall in observation.falls:
            if self._is_at_rest(fall):
                self._muted_tracks = {fall.track}
            else:
                self._muted_tracks.discard(fall.track)
                events.append(self._incidents.suspect(fall))
        return events if self._mode.name == "away" else events + self._report_actions(observation)

    def command(self, command: commands.Command) -> list[Event]:
        """Raises `UnknownIncidentError`, having changed nothing."""
        match command:
            case commands.Acknowledge():
                return [_signed(self._incidents.acknowledge(command.incident), command)]
            case commands.Close():
                return [_signed(self._close(command), command)]
            case commands.CallForHelp():
                return [self._incidents.declare("help")]
            case commands.SetMode(mode):
                self._set_mode(mode)
            case commands.PeerSighting(age_s):
                return self._someone_is_up() if self._presence.hear_of(age_s) else []
            case commands.SetLocalTime(of_day):
                self._presence.local_time = of_day
            case commands.CameraMoved(moved):
                self._turn(moved)
            case commands.PowerCut():
                self._presence.interrupt()
        return []

    def _report_inactivity(self) -> list[Event]:
        overdue = self._presence.overdue()
        if not overdue or self._incidents.of_kind("inactivity"):
            return []
        moved_t = self._presence.moved_t
        span = None if moved_t is None else (moved_t - _LAST_MOTION_S, moved_t)
        details = {"reason": overdue.reason, "zone": overdue.zone}
        return [self._incidents.declare("inactivity", details, span)]

    def _follow(self, observation: Observation) -> list[Event]:
        presence = self._presence
        glimpse = self._follower.see(
            observation, observation.aspect, presence.wait.last, leaving=presence.leaving
        )
        if glimpse is None:
            return []
        presence.see(glimpse)
        self._end_away()
        if not glimpse.up_and_moving:
            return []
        self._yardstick.measure(glimpse.box)
        return self._someone_is_up()

    def _report_actions(self, observation: Observation) -> list[Event]:
        for sighting in observation.sightings:
            self._motion_t = self._now
            if sighting.label and sighting.label != FALL:
                self._activity = sighting.label
        events = []
        for action in observation.actions:
            if action.label != FALL or action.track not in self._muted_tracks:
                self._activity, self._motion_t = action.label, self._now
                events.append(_action_event(action, self._now))
        return events

    def _is_at_rest(self, fall: Fall) -> bool:
        zones = self._presence.zones
        return any(zone.kind == "rest" and zone.contains(fall.landing.centre) for zone in zones)

    def _turn(self, moved: bool) -> None:
        if moved and not self._moved:
            self._incidents.forget_places()
            self._yardstick = Yardstick()
        self._moved = moved
        self.apply(self._settings)

    def _set_mode(self, mode: Mode) -> None:
        if mode.name == "away":
            self._presence.forget()
        elif "paused" in (mode.name, self._mode.name):
            self._presence.interrupt()
        if "paused" in (mode.name, self._mode.name):
            self._activity = IDLE
            self._sight.resume(self._now)
        self._mode = mode

    def _close(self, command: commands.Close) -> Event:
        event = self._incidents.close(command.incident, command.reason)
        last, kind = self._presence.wait.last, event.details["kind"]
        if kind == "inactivity" or (kind == "fall" and last and last.posture == "lying"):
            # After a false alarm the node's idea of where they are is wrong, and would ring again.
            if command.reason == "false_alarm":
                self._presence.forget()
            else:
                self._presence.start_again()
        return event

    def _end_away(self) -> None:
        if self._mode.name == "away":
            self._mode = WATCHING

    def _someone_is_up(self) -> list[Event]:
        """That ends no fall."""
        self._end_away()
        waiting = self._incidents.of_kind("inactivity")
        return [self._incidents.close(incident.id, "recovered") for incident in waiting]


def _signed(event: Event, command: commands.Acknowledge | commands.Close) -> Event:
    given = {key: text for key, text in (("by", command.by), ("note", command.note)) if text}
    return replace(event, details={**event.details, **given})


def _action_event(action: Action, t: float) -> Event:
    details = {
        "label": action.label,
        "confidence": round(action.confidence, 3),
        "start": round(action.start, 3),
        "end": round(action.end, 3),
    }
    return Event("action", t, details, span=(action.start, action.end))
