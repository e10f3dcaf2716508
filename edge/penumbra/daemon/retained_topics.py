"""The retained topics that describe the room, with the dates that the pipeline does not know."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from penumbra.care import OpenIncident, OpenQuestion, Status
from penumbra.care.modes import Mode
from penumbra.contract import messages
from penumbra.contract.faults import Fault, fault_fields
from penumbra.contract.situations import titled
from penumbra.daemon import wall_clock
from penumbra.daemon.saved_state import DatedMode, IncidentExtras, SavedState
from penumbra.link.outbox import Outgoing
from penumbra.settings import Settings

_log = logging.getLogger(__name__)

#: Questions that tell where somebody spends their time, and so obey `publish_presence`.
ABOUT_HABITS = ("bed", "seat", "door")
_CLOCK_SET_S = 30.0


def _dated(mode: Mode, t: float) -> DatedMode:
    dated = DatedMode(name=mode.name, by=mode.by, then=_dated(mode.then, t) if mode.then else None)
    if mode.ends_t is not None:
        dated.duration_s = mode.ends_t - t
        dated.until = wall_clock.now() + timedelta(seconds=dated.duration_s)
    return dated


class RetainedTopics:
    def __init__(self, settings: Settings, care: Status, saved: SavedState) -> None:
        self._settings = settings
        self._care = care
        self._mode, self._place = self._care.mode, self._care.place
        self._place_since: str | None = None
        self.changed_by: str | None = None  #: who last changed the settings
        self.timers_off: tuple[str, ...] = ()
        self.notes = dict(saved.notes)  #: on each open incident and question
        self._questions: dict[OpenQuestion, messages.ListedQuestion] = {}
        self.mode = saved.mode if saved.mode.name == self._mode.name else DatedMode()
        self._lead_s = wall_clock.lead_s()

    @property
    def gist(self) -> tuple[object, ...]:
        """All that can change on it without an event."""
        return (
            [each.situation for each in self._care.incidents],
            self.changed_by,
            self.timers_off,
            self._care.activity,
            self._care.blind,
            self._care.company,
            self._mode,
            self._lead_s,
            self._place,
            self._care.proposed_zones,
            self._care.occupied,
            self._care.in_bed,
        )

    def update(self, entries: Sequence[Outgoing], care: Status, t: float) -> None:
        self._care = care
        if abs(wall_clock.lead_s() - self._lead_s) > _CLOCK_SET_S:
            # What ends after a set time now ends at another time of day.
            self._lead_s, self.mode, self._questions = wall_clock.lead_s(), _dated(care.mode, t), {}
        for entry in entries:
            if subject := entry.event.get("incident") or entry.event.get("question"):
                opened = IncidentExtras(
                    since=entry.event["time"], time_trusted=entry.event["time_trusted"]
                )
                notes = self.notes.setdefault(subject, opened)
                notes.thumbnail = entry.thumbnail or notes.thumbnail
        if entries:
            still_open = {each.id for each in care.incidents} | {q.id for q in care.questions}
            self.notes = {key: notes for key, notes in self.notes.items() if key in still_open}
        self._questions = {
            each: self._questions.get(each) or self._listed_question(each, t)
            for each in care.questions
            if self._settings.publish_presence or each.about not in ABOUT_HABITS
        }
        if care.place != self._place:
            self._place, self._place_since = care.place, wall_clock.rfc_3339()
        if care.mode != self._mode:
            self._mode, self.mode = care.mode, _dated(care.mode, t)
            _log.info("Mode: %s", care.mode.name)

    def payloads(self, faults: Sequence[Fault]) -> dict[str, bytes]:
        """By the last part of their topic."""
        fall: dict[str, Any] = {"state": "clear", "incident": None, "since": None}
        if worst := self._care.worst_fall:
            state = "confirmed" if worst.confirmed else "suspected"
            fall = {"state": state, "incident": worst.id, "since": self.notes[worst.id].since}
        shown = worst or next(reversed(self._care.incidents), None)
        return {
            "thumbnail": (shown and self.notes[shown.id].thumbnail) or b"",
            "fall": messages.Fall.model_construct(**fall).encoded(),
            "status": self._status(faults).encoded(),
            "action": self._care.activity.encode() if self._settings.publish_actions else b"",
        }

    def _status(self, faults: Sequence[Fault]) -> messages.Status:
        place, care = self._place, self._care
        presence: dict[str, Any] = {"state": place.state, "zone": place.zone}
        presence |= {"since": self._place_since, "occupied": care.occupied, "in_bed": care.in_bed}
        presence["company"] = care.company
        if not self._settings.publish_presence:
            presence = dict.fromkeys(presence) | {"state": "private"}
        return messages.Status.model_construct(
            incidents=tuple(map(self._listed, care.incidents)),
            blind=care.blind,
            **fault_fields(faults),
            mode=self._mode.name,
            mode_until=self.mode.until,
            mode_by=self._mode.by,
            changed_by=self.changed_by,
            timers_off=self.timers_off,
            presence=messages.Presence.model_construct(**presence),
            proposed_zones=tuple(zone.model_dump(mode="json") for zone in care.proposed_zones),
            questions=tuple(self._questions.values()),
        )

    def _listed_question(self, question: OpenQuestion, t: float) -> messages.ListedQuestion:
        notes = self.notes.setdefault(question.id, IncidentExtras(since=wall_clock.rfc_3339()))
        fields: dict[str, Any] = {
            "question": question.id,
            "about": question.about,
            "since": notes.since,
            "until": wall_clock.now() + timedelta(seconds=question.ends_t - t),
            "polygon": question.polygon,
        }
        return messages.ListedQuestion.model_construct(**fields)

    def _listed(self, incident: OpenIncident) -> messages.ListedIncident:
        notes = self.notes[incident.id]
        fields: dict[str, Any] = {
            **incident.details,
            **titled(incident.situation),
            "incident": incident.id,
            "kind": incident.kind,
            "since": notes.since,
            "time_trusted": notes.time_trusted,
            "confirmed": incident.confirmed,
            "acknowledged": incident.acknowledged,
        }
        return messages.ListedIncident.model_construct(**fields)
