"""The retained topics that describe the room, with the dates that the pipeline does not know."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from penumbra.care import OpenIncident, Status
from penumbra.contract.faults import Fault, fault_fields
from penumbra.contract.topics import encode
from penumbra.daemon import wall_clock
from penumbra.daemon.saved_state import DatedMode, IncidentExtras, SavedState
from penumbra.link.outbox import Outgoing
from penumbra.pipeline import Pipeline
from penumbra.settings import Settings

_log = logging.getLogger(__name__)


class RetainedTopics:
    def __init__(self, settings: Settings, pipeline: Pipeline, saved: SavedState) -> None:
        self._settings = settings
        self._pipeline = pipeline
        self._care = pipeline.care.status
        self._mode, self._place = self._care.mode, self._care.place
        self._place_since: str | None = None
        self.notes = dict(saved.notes)  #: on each open incident
        self.mode = saved.mode if saved.mode.name == self._mode.name else DatedMode()

    @property
    def gist(self) -> tuple[object, ...]:
        """All that can change on it without an event."""
        return (
            self._care.activity,
            self._care.blind,
            self._mode,
            self._place,
            self._care.proposed_zones,
        )

    def update(self, entries: Sequence[Outgoing], care: Status) -> None:
        self._care = care
        for entry in entries:
            if incident := entry.event.get("incident"):
                opened = IncidentExtras(
                    since=entry.event["time"], time_trusted=entry.event["time_trusted"]
                )
                notes = self.notes.setdefault(incident, opened)
                notes.thumbnail = entry.thumbnail or notes.thumbnail
        if entries:
            self.notes = {each.id: self.notes[each.id] for each in self._care.incidents}
        if care.place != self._place:
            self._place, self._place_since = care.place, wall_clock.rfc_3339()
        if care.mode != self._mode:
            self._mode, self.mode = care.mode, DatedMode(name=care.mode.name)
            if care.mode.ends_t is not None:
                self.mode.duration_s = care.mode.ends_t - self._pipeline.now
                self.mode.until = wall_clock.now() + timedelta(seconds=self.mode.duration_s)
            _log.info("Mode: %s", care.mode.name)

    def payloads(self, faults: Sequence[Fault]) -> dict[str, bytes]:
        """By the last part of their topic."""
        fall: dict[str, str | None] = {"state": "clear", "incident": None, "since": None}
        if worst := self._care.worst_fall:
            state = "confirmed" if worst.confirmed else "suspected"
            fall = {"state": state, "incident": worst.id, "since": self.notes[worst.id].since}
        shown = worst or next(reversed(self._care.incidents), None)
        return {
            "thumbnail": (shown and self.notes[shown.id].thumbnail) or b"",
            "fall": encode(fall),
            "status": encode(self._status(faults)),
            "action": self._care.activity.encode() if self._settings.publish_actions else b"",
        }

    def _status(self, faults: Sequence[Fault]) -> dict[str, Any]:
        place, until = self._place, self.mode.until
        presence = {"state": place.state, "zone": place.zone, "since": self._place_since}
        if not self._settings.publish_presence:
            presence = {"state": "private", "zone": None, "since": None}
        return {
            "incidents": [self._summary(incident) for incident in self._care.incidents],
            "blind": self._care.blind,
            **fault_fields(faults),
            "mode": self._mode.name,
            "mode_until": until and wall_clock.rfc_3339(until),
            "presence": presence,
            "proposed_zones": [zone.model_dump(mode="json") for zone in self._care.proposed_zones],
        }

    def _summary(self, incident: OpenIncident) -> dict[str, Any]:
        notes = self.notes[incident.id]
        return {
            "incident": incident.id,
            "kind": incident.kind,
            "since": notes.since,
            "time_trusted": notes.time_trusted,
            "confirmed": incident.confirmed,
            "acknowledged": incident.acknowledged,
            **incident.details,
        }
