"""Incidents, from the first suspicion to their end. A pure state machine: time is handed in."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

from penumbra.care.state import SavedIncident
from penumbra.contract.event_types import MOST_OPEN
from penumbra.contract.events import Event, new_id
from penumbra.contract.situations import Situation, situation_of, titled
from penumbra.recognition.observation import Fall


class Timing(Protocol):
    @property
    def confirm_after_s(self) -> float: ...
    @property
    def remind_every_s(self) -> float: ...
    @property
    def remind_after_acknowledge_s(self) -> float: ...


class UnknownIncidentError(LookupError):
    """It was never opened, or has ended."""


@dataclass(frozen=True)
class OpenIncident:
    """What others may know of an incident."""

    id: str
    kind: str
    confirmed: bool
    acknowledged: bool
    details: Mapping[str, str | None]

    @property
    def situation(self) -> Situation | None:
        return _situation(self)


@dataclass
class Incident:
    id: str
    kind: str
    confirmed: bool = False
    acknowledged: bool = False
    age_s: float = 0.0
    quiet_s: float = 0.0  #: since its confirmation, last reminder or acknowledgement
    details: dict[str, str | None] = field(default_factory=dict)  #: of the event that opened it


def _situation(incident: Incident | OpenIncident) -> Situation | None:
    """It follows from the details, and so changes when they do."""
    finer = (incident.details.get(key) for key in ("reason", "evidence", "not_back_to"))
    return situation_of(incident.kind, *finer)


class Incidents:
    def __init__(self, timing: Timing, restored: Iterable[SavedIncident] = ()) -> None:
        self.timing = timing
        self._open = {saved.id: Incident(**saved.model_dump()) for saved in restored}
        self._now = 0.0

    @property
    def open(self) -> tuple[OpenIncident, ...]:
        """Oldest first."""
        return tuple(
            OpenIncident(each.id, each.kind, each.confirmed, each.acknowledged, each.details)
            for each in self._open.values()
        )

    def saved(self) -> tuple[SavedIncident, ...]:
        return tuple(map(SavedIncident.model_validate, self._open.values()))

    def of_kind(self, kind: str) -> list[Incident]:
        return [incident for incident in self._open.values() if incident.kind == kind]

    def advance(self, t: float) -> list[Event]:
        """Let time pass until `t`."""
        due, elapsed_s = self.due(t), max(t - self._now, 0.0)
        self._now += elapsed_s
        events = []
        for incident in self._open.values():
            incident.age_s += elapsed_s
            incident.quiet_s += elapsed_s
            if not incident.confirmed:
                if incident.id in due:
                    incident.confirmed, incident.quiet_s = True, 0.0
                    incident.details = {"evidence": "cannot_tell", **incident.details}
                    events.append(self._titled("fall_confirmed", incident, incident.details))
            elif incident.quiet_s >= self._rest_s(incident):
                events.append(self._remind(incident))
        return events

    def suspect(self, fall: Fall) -> Event:
        if newest := self._stand_in("fall"):
            return self._remind(newest)
        incident = Incident(new_id("i"), "fall")
        self._open[incident.id] = incident
        event = self._titled("fall_suspected", incident, {"confidence": round(fall.confidence, 3)})
        return replace(event, span=(fall.start, self._now), track=fall.track)

    def declare(
        self,
        kind: Literal["inactivity", "help"],
        details: Mapping[str, str | None] | None = None,
        span: tuple[float, float] | None = None,
    ) -> Event:
        """Open an incident that needs no confirming."""
        if newest := self._stand_in(kind):
            return self._remind(newest)
        incident = Incident(new_id("i"), kind, confirmed=True, details=dict(details or {}))
        self._open[incident.id] = incident
        return replace(self._titled(kind, incident, incident.details), span=span)

    @property
    def next_due_t(self) -> float:
        """When the first countdown ends. Infinite if none runs."""
        ages_s = [each.age_s for each in self._open.values() if not each.confirmed]
        return self._now + self.timing.confirm_after_s - max(ages_s, default=-math.inf) - 1e-9

    def due(self, t: float) -> set[str]:
        """The suspicions whose countdown will have ended at `t`."""
        limit_s = self.timing.confirm_after_s - max(t - self._now, 0.0)
        return {i.id for i in self._open.values() if not i.confirmed and i.age_s >= limit_s - 1e-9}

    def is_confirmed(self, incident_id: str) -> bool:
        return self.find(incident_id).confirmed

    def note_evidence(self, incident_id: str, evidence: Literal["on_floor", "cannot_tell"]) -> None:
        incident = self.find(incident_id)
        incident.details = {**incident.details, "evidence": evidence}

    def cancel(
        self,
        incident_id: str,
        reason: Literal["got_up", "not_on_floor", "nobody_there", "resident"],
    ) -> Event:
        incident = self.find(incident_id)
        self._forget(incident)
        return self._event("fall_cancelled", incident, reason=reason)

    def recover(self, incident_id: str) -> Event:
        """Its person is on their feet again."""
        if self.is_confirmed(incident_id):
            return self.close(incident_id, "recovered")
        return self.cancel(incident_id, "got_up")

    def tell_all_right(self, incident_id: str) -> Event:
        incident = self.find(incident_id)
        return self._event("resident_all_right", incident, kind=incident.kind)

    def tell_of_someone(self, incident_id: str, where: Literal["here", "elsewhere"]) -> Event:
        incident = self.find(incident_id)
        incident.details = {**incident.details, "someone_seen": where}
        return self._event("someone_seen", incident, kind=incident.kind, where=where)

    def acknowledge(self, incident_id: str) -> Event:
        incident = self.find(incident_id)
        incident.acknowledged, incident.quiet_s = True, 0.0
        return self._event("acknowledged", incident, kind=incident.kind)

    def close(
        self, incident_id: str, reason: Literal["recovered", "resolved", "false_alarm"]
    ) -> Event:
        incident = self.find(incident_id)
        self._forget(incident)
        return self._event("closed", incident, kind=incident.kind, reason=reason)

    def _stand_in(self, kind: str) -> Incident | None:
        """None may be dropped to make room, so at the limit the newest one rings again."""
        alike = self.of_kind(kind)
        return alike[-1] if len(alike) >= MOST_OPEN[kind] else None

    def _rest_s(self, incident: Incident) -> float:
        if incident.acknowledged:
            return self.timing.remind_after_acknowledge_s
        return self.timing.remind_every_s

    def _remind(self, incident: Incident) -> Event:
        incident.acknowledged, incident.quiet_s = False, 0.0
        return self._titled("reminder", incident, {"kind": incident.kind})

    def find(self, incident_id: str) -> Incident:
        if incident_id not in self._open:
            raise UnknownIncidentError(incident_id)
        return self._open[incident_id]

    def _forget(self, incident: Incident) -> None:
        del self._open[incident.id]

    def _titled(self, event_type: str, incident: Incident, details: Mapping[str, Any]) -> Event:
        return self._event(event_type, incident, **{**details, **titled(_situation(incident))})

    def _event(self, event_type: str, incident: Incident, **details: Any) -> Event:
        return Event(event_type, self._now, {"incident": incident.id, **details})
