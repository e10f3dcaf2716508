"""Hands the pipeline's events and state to the link, so that they are stored and sent together."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from penumbra.contract.event_types import BED_ALERTS
from penumbra.contract.events import Event
from penumbra.contract.faults import Fault
from penumbra.contract.topics import encode, topic
from penumbra.daemon import wall_clock
from penumbra.daemon.alert_program import AlertProgram
from penumbra.daemon.event_thumbnails import EventThumbnails
from penumbra.daemon.retained_topics import ABOUT_HABITS, RetainedTopics
from penumbra.daemon.saved_state import SavedState
from penumbra.daemon.state_saver import StateSaver
from penumbra.link.outbox import Outgoing
from penumbra.link.session import Link
from penumbra.pipeline import Pipeline, Result
from penumbra.settings import Settings
from penumbra.system.clock import clock_is_synchronised
from penumbra.thumbnails.thumbnailer import Thumbnailer

_log = logging.getLogger(__name__)

_NOT_LOGGED = ("by", "note", "title")  # a carer's words are theirs, and could forge a line


class Reporter:
    def __init__(
        self,
        settings: Settings,
        pipeline: Pipeline,
        link: Link,
        thumbnailer: Thumbnailer,
        program: AlertProgram,
        saved: SavedState,
    ) -> None:
        self._settings = settings
        self._link = link
        self._program = program
        program.tell(saved.untold)
        self._thumbnails = EventThumbnails(settings, thumbnailer, pipeline)
        self._saver = StateSaver(pipeline, saved)
        self._topics = RetainedTopics(settings, pipeline.latest.status, saved)
        self._shown: tuple[object, ...] | None = None

    def report(self, result: Result, faults: Sequence[Fault], *, save: bool = False) -> None:
        """Cheap when nothing has changed."""
        events = result.events
        if not self._settings.publish_actions:
            events = tuple(event for event in events if event.event_type != "action")
        if not self._settings.publish_presence:
            events = tuple(e for e in events if e.details.get("about") not in ABOUT_HABITS)
        topics, status = self._topics, result.status
        entries = [self._outgoing(event) for event in events]
        topics.update(entries, status, result.t)
        topics.timers_off = result.settings.timers_off
        if events:
            save = save or any({"incident", "question"} & event.details.keys() for event in events)
            self._program.tell(entry.event for entry in entries)
        if not self._settings.publish_presence:
            entries = [each for each in entries if each.event["event_type"] not in BED_ALERTS]
        untold = self._program.owed
        save = self._saver.is_due(status, topics.mode, untold) or save
        shown = topics.gist, tuple(faults)
        if not entries and not save and shown == self._shown:
            return
        self._shown = shown
        state = self._saver.document(topics.notes, topics.mode, untold) if save else None
        retained = {self._topic(leaf): each for leaf, each in topics.payloads(faults).items()}
        self._link.send(entries, retained, state)

    def note_change(self, by: str | None) -> None:
        """Somebody has changed the settings."""
        self._topics.changed_by = by

    def retain(self, leaf: str, document: Mapping[str, Any]) -> None:
        self._link.send(retained={self._topic(leaf): encode(document)})

    def _topic(self, leaf: str) -> str:
        return topic(self._settings.node, leaf)

    def _outgoing(self, event: Event) -> Outgoing:
        stamp = {
            "node": self._settings.node,
            "time": wall_clock.rfc_3339(),
            "time_trusted": clock_is_synchronised(),
        }
        if event.event_type not in ("action", *BED_ALERTS):  # or the log would be a diary
            told = (each for key, each in event.details.items() if key not in _NOT_LOGGED)
            _log.info("%s", " ".join(map(str, [event.event_type, *filter(None, told)])))
        return Outgoing(event.to_json() | stamp, self._thumbnails.draw(event))
