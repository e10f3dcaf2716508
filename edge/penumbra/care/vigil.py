"""Incidents, presence and the mode, and how each bears on the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from penumbra.care.follower import Follower
from penumbra.care.incidents import Incident, Incidents, Timing
from penumbra.care.modes import WATCHING, Mode
from penumbra.care.presence import Limits, Presence, Wait
from penumbra.care.yardstick import Yardstick
from penumbra.care.zones import Zone
from penumbra.events import Event
from penumbra.recognition.observation import Observation

_LAST_MOTION_S = 2.4


class CareSettings(Timing, Limits, Protocol):
    """The part of the settings that matters here."""


@dataclass(frozen=True)
class Handover:
    """What an earlier run left."""

    incidents: Sequence[Incident] = ()
    wait: Wait | None = None
    mode: Mode = WATCHING


class Vigil:
    def __init__(self, settings: CareSettings, handover: Handover) -> None:
        self.incidents = Incidents(settings, handover.incidents)
        self.presence = Presence(settings, handover.wait)
        self.mode = handover.mode
        self.yardstick = Yardstick()
        self._follower = Follower()
        self._now = 0.0

    def apply(self, settings: CareSettings, zones: tuple[Zone, ...]) -> None:
        self.incidents.timing = self.presence.limits = settings
        self.presence.zones = zones

    def advance(self, t: float) -> list[Event]:
        """Let time pass until `t`. No mode silences an open incident."""
        self._now = max(self._now, t)
        events = self.incidents.advance(t)
        self.presence.advance(t)
        if self.mode.is_over(self._now):
            self.set_mode(WATCHING)
        overdue = self.presence.overdue() if self.mode.name == "watching" else None
        if overdue and not self.incidents.of_kind("inactivity"):
            moved_t = self.presence.moved_t
            span = None if moved_t is None else (moved_t - _LAST_MOTION_S, moved_t)
            details = {"reason": overdue.reason, "zone": overdue.zone}
            events.append(self.incidents.declare("inactivity", details, span))
        return events

    def observe(self, observation: Observation, aspect: float) -> list[Event]:
        events = self.incidents.observe(observation)
        glimpse = self._follower.see(
            observation, aspect, self.presence.wait.last, leaving=self.presence.leaving
        )
        if glimpse is None:
            return events
        if glimpse.up_and_moving:
            self.yardstick.measure(glimpse.box)
        self.presence.see(glimpse)
        self._welcome_home()
        return events + self._end_inactivity() if glimpse.up_and_moving else events

    def hear_of(self, age_s: float) -> list[Event]:
        """Another node of the home saw someone up and moving, so long ago. That ends no fall."""
        if not self.presence.hear_of(age_s):
            return []
        self._welcome_home()
        return self._end_inactivity()

    def forget_places(self) -> None:
        """The camera has turned."""
        self.incidents.forget_places()
        self.yardstick = Yardstick()

    def set_mode(self, mode: Mode) -> None:
        if mode.name == "away":
            self.presence.forget()
        elif "paused" in (mode.name, self.mode.name):
            self.presence.interrupt()
        self.mode = mode

    def close(self, incident_id: str, reason: Literal["resolved", "false_alarm"]) -> Event:
        """A carer's word. Raises `UnknownIncidentError`."""
        event = self.incidents.close(incident_id, reason)
        last, kind = self.presence.wait.last, event.details["kind"]
        if kind == "inactivity" or (kind == "fall" and last and last.posture == "lying"):
            # After a false alarm the node's idea of where they are is wrong, and would ring again.
            if reason == "false_alarm":
                self.presence.forget()
            else:
                self.presence.start_again()
        return event

    def _welcome_home(self) -> None:
        if self.mode.name == "away":
            self.mode = WATCHING

    def _end_inactivity(self) -> list[Event]:
        waiting = self.incidents.of_kind("inactivity")
        return [self.incidents.close(incident.id, "recovered") for incident in waiting]
