"""Turns the pipeline's events and state into what is stored and published."""

import logging
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta, timezone
from typing import Any

from penumbra.care.incidents import Incident
from penumbra.daemon.alert_program import AlertProgram
from penumbra.daemon.keeper import Keeper
from penumbra.daemon.memory import DatedMode, Memory, Notes
from penumbra.events import Event
from penumbra.link.outbox import Outgoing
from penumbra.link.session import Link
from penumbra.link.topics import encode, topic
from penumbra.pipeline import Pipeline
from penumbra.privacy.thumbnail import Thumbnailer
from penumbra.settings import Settings
from penumbra.system.clock import clock_is_synchronised

_log = logging.getLogger(__name__)

_WITH_THUMBNAIL = ("fall_suspected", "inactivity", "help", "test")


class Reporter:
    def __init__(
        self,
        settings: Settings,
        pipeline: Pipeline,
        link: Link,
        thumbnailer: Thumbnailer,
        program: AlertProgram,
        memory: Memory,
    ) -> None:
        self._settings = settings
        self._pipeline = pipeline
        self._link = link
        self._thumbnailer = thumbnailer
        self._program = program
        self._keeper = Keeper(pipeline, memory)
        self._notes = dict(memory.notes)
        self._spans: dict[str, tuple[float, float] | None] = {}
        self._mode = pipeline.vigil.mode
        self._dated_mode = memory.mode if memory.mode.name == self._mode.name else DatedMode()
        self._place = pipeline.vigil.presence.place
        self._place_since: str | None = None
        self._shown: tuple[object, ...] | None = None

    def report(self, events: Sequence[Event], faults: Sequence[str], *, save: bool = False) -> None:
        """Cheap when nothing has changed."""
        pipeline = self._pipeline
        if not self._settings.publish_actions:
            events = [event for event in events if event.event_type != "action"]
        entries = [self._outgoing(event) for event in events]
        self._date_changes()
        save = save or any("incident" in event.details for event in events)
        save = self._keeper.is_due(self._dated_mode) or save
        shown = pipeline.activity, pipeline.blind, tuple(faults), self._mode, self._place
        if not entries and not save and shown == self._shown:
            return
        self._shown = shown
        still_open = {incident.id for incident in pipeline.incidents.open}
        self._notes = {key: notes for key, notes in self._notes.items() if key in still_open}
        self._spans = {key: span for key, span in self._spans.items() if key in still_open}
        for entry in entries:
            self._program.tell(entry.event)
        state = self._keeper.document(self._notes, self._dated_mode) if save else None
        self._link.send(entries, self._retained(faults), state)

    def retain(self, leaf: str, document: Mapping[str, Any]) -> None:
        self._link.send(retained={topic(self._settings.node, leaf): encode(document)})

    def _date_changes(self) -> None:
        vigil = self._pipeline.vigil
        if vigil.presence.place != self._place:
            self._place, self._place_since = vigil.presence.place, _text(_now())
        if vigil.mode == self._mode:
            return
        self._mode, self._dated_mode = vigil.mode, DatedMode(name=vigil.mode.name)
        if vigil.mode.ends_t is not None:
            self._dated_mode.duration_s = vigil.mode.ends_t - self._pipeline.now
            self._dated_mode.until = _now() + timedelta(seconds=self._dated_mode.duration_s)
        _log.info("Mode: %s", vigil.mode.name)

    def _outgoing(self, event: Event) -> Outgoing:
        time, trusted = _text(_now()), clock_is_synchronised()
        stamp = {"node": self._settings.node, "time": time, "time_trusted": trusted}
        incident = event.details.get("incident")
        if event.event_type == "fall_suspected":
            self._spans[event.details["incident"]] = event.span
        thumbnail = self._draw(event)
        if incident:
            notes = self._notes.setdefault(incident, Notes(since=time, time_trusted=trusted))
            notes.thumbnail = thumbnail or notes.thumbnail
        if event.event_type != "action":
            words = [event.event_type, *filter(None, event.details.values())]
            _log.info("%s", " ".join(map(str, words)))
        return Outgoing(event.to_json() | stamp, thumbnail)

    def _draw(self, event: Event) -> bytes | None:
        span = event.span
        if event.event_type == "fall_confirmed":
            # After a restart the fall's maps are gone, and its stored thumbnail has to serve.
            if event.details["incident"] not in self._spans:
                return None
            span = self._spans[event.details["incident"]]
        elif event.event_type not in _WITH_THUMBNAIL and not (
            event.event_type == "action" and self._settings.thumbnail_actions
        ):
            return None
        try:
            return self._thumbnailer.png(event.id, span)
        except Exception as error:
            _log.error("No thumbnail could be drawn (%s); sending the event", type(error).__name__)
            return None

    def _retained(self, faults: Sequence[str]) -> dict[str, bytes]:
        incidents = self._pipeline.incidents
        fall: dict[str, str | None] = {"state": "clear", "incident": None, "since": None}
        if worst := incidents.worst_fall:
            state = "confirmed" if worst.confirmed else "suspected"
            fall = {"state": state, "incident": worst.id, "since": self._notes[worst.id].since}
        shown = worst or next(reversed(incidents.open), None)
        activity = self._pipeline.activity if self._settings.publish_actions else ""
        payloads = {
            "thumbnail": (shown and self._notes[shown.id].thumbnail) or b"",
            "fall": encode(fall),
            "status": encode(self._status(faults)),
            "action": activity.encode(),
        }
        return {topic(self._settings.node, leaf): payload for leaf, payload in payloads.items()}

    def _status(self, faults: Sequence[str]) -> dict[str, Any]:
        place, until = self._place, self._dated_mode.until
        presence = {"state": place.state, "zone": place.zone, "since": self._place_since}
        if not self._settings.publish_presence:
            presence = {"state": "private", "zone": None, "since": None}
        return {
            "incidents": [self._summary(incident) for incident in self._pipeline.incidents.open],
            "blind": self._pipeline.blind,
            "faults": faults,
            "mode": self._mode.name,
            "mode_until": until and _text(until),
            "presence": presence,
        }

    def _summary(self, incident: Incident) -> dict[str, Any]:
        notes = self._notes[incident.id]
        return {
            "incident": incident.id,
            "kind": incident.kind,
            "since": notes.since,
            "time_trusted": notes.time_trusted,
            "confirmed": incident.confirmed,
            "acknowledged": incident.acknowledged,
            **incident.details,
        }


def _now() -> datetime:
    return datetime.now(timezone.utc)


def _text(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds")
