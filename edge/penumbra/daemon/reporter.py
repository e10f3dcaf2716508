"""Turns the pipeline's events and state into what is stored and published."""

import logging
from collections.abc import Mapping, Sequence
from datetime import datetime, timezone
from typing import Any

from penumbra.daemon.memory import Memory, Notes
from penumbra.events import Event
from penumbra.link.outbox import Outgoing
from penumbra.link.session import Link
from penumbra.link.topics import encode, topic
from penumbra.pipeline import Pipeline
from penumbra.privacy.thumbnail import Thumbnailer
from penumbra.settings import Settings
from penumbra.system.clock import clock_is_synchronised

_log = logging.getLogger(__name__)

_SAVE_COUNTDOWN_EVERY_S = 1.0
_SAVE_REMINDERS_EVERY_S = 60.0


class Reporter:
    def __init__(
        self,
        settings: Settings,
        pipeline: Pipeline,
        link: Link,
        thumbnailer: Thumbnailer,
        memory: Memory,
    ) -> None:
        self._settings = settings
        self._pipeline = pipeline
        self._link = link
        self._thumbnailer = thumbnailer
        self._notes = dict(memory.notes)
        self._spans: dict[str, tuple[float, float] | None] = {}
        self._saved_at = 0.0
        self._saved_moved = memory.moved
        self._shown: tuple[object, ...] | None = None

    def report(self, events: Sequence[Event], faults: Sequence[str], *, save: bool = False) -> None:
        """Cheap when nothing has changed."""
        pipeline = self._pipeline
        entries = [self._outgoing(event) for event in events]
        save = save or self._save_is_due() or any("incident" in each.details for each in events)
        shown = pipeline.activity, pipeline.blind, tuple(faults)
        if not entries and not save and shown == self._shown:
            return
        self._shown = shown
        still_open = {incident.id for incident in pipeline.incidents.open}
        self._notes = {key: notes for key, notes in self._notes.items() if key in still_open}
        self._spans = {key: span for key, span in self._spans.items() if key in still_open}
        self._link.send(entries, self._retained(faults), self._memory() if save else None)

    def retain(self, leaf: str, document: Mapping[str, Any]) -> None:
        self._link.send(retained={topic(self._settings.node, leaf): encode(document)})

    def _save_is_due(self) -> bool:
        if self._pipeline.moved != self._saved_moved:
            return True
        unsaved_s = self._pipeline.now - self._saved_at
        return any(
            unsaved_s >= (_SAVE_REMINDERS_EVERY_S if each.confirmed else _SAVE_COUNTDOWN_EVERY_S)
            for each in self._pipeline.incidents.open
        )

    def _memory(self) -> str:
        self._saved_at, self._saved_moved = self._pipeline.now, self._pipeline.moved
        incidents = self._pipeline.incidents.open
        memory = Memory(incidents=incidents, notes=self._notes, moved=self._saved_moved)
        return memory.model_dump_json(fallback=float, warnings=False)  # NumPy's scalars

    def _outgoing(self, event: Event) -> Outgoing:
        time = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
        stamp = {"node": self._settings.node, "time": time, "time_trusted": clock_is_synchronised()}
        incident = event.details.get("incident")
        if event.event_type == "fall_suspected":
            self._spans[event.details["incident"]] = event.span
        thumbnail = self._draw(event)
        if incident:
            notes = self._notes.setdefault(incident, Notes(since=time))
            notes.thumbnail = thumbnail or notes.thumbnail
        if event.event_type != "action":
            _log.info("%s", " ".join(map(str, [event.event_type, *event.details.values()])))
        return Outgoing(event.to_json() | stamp, thumbnail)

    def _draw(self, event: Event) -> bytes | None:
        span = event.span
        if event.event_type in ("fall_suspected", "fall_confirmed"):
            # After a restart the fall's maps are gone, and its stored thumbnail has to serve.
            if event.details["incident"] not in self._spans:
                return None
            span = self._spans[event.details["incident"]]
        elif event.event_type != "test" and not (
            event.event_type == "action" and self._settings.thumbnail_actions
        ):
            return None
        try:
            return self._thumbnailer.png(event.id, span)
        except Exception as error:
            _log.error("No thumbnail could be drawn (%s); sending the event", type(error).__name__)
            return None

    def _retained(self, faults: Sequence[str]) -> dict[str, bytes]:
        worst = self._pipeline.incidents.worst_fall
        fall: dict[str, str | None] = {"state": "clear", "incident": None, "since": None}
        thumbnail = None
        if worst:
            notes = self._notes[worst.id]
            state = "confirmed" if worst.confirmed else "suspected"
            fall = {"state": state, "incident": worst.id, "since": notes.since}
            thumbnail = notes.thumbnail
        payloads = {
            "thumbnail": thumbnail or b"",
            "fall": encode(fall),
            "status": encode(self._status(faults)),
            "action": self._pipeline.activity.encode(),
        }
        return {topic(self._settings.node, leaf): payload for leaf, payload in payloads.items()}

    def _status(self, faults: Sequence[str]) -> dict[str, Any]:
        return {
            "incidents": [
                {
                    "incident": incident.id,
                    "kind": incident.kind,
                    "since": self._notes[incident.id].since,
                    "acknowledged": incident.acknowledged,
                }
                for incident in self._pipeline.incidents.open
            ],
            "blind": self._pipeline.blind,
            "faults": faults,
            "mode": "watching",
            "mode_until": None,
            "presence": {"state": "unknown", "zone": None, "since": None},
        }
