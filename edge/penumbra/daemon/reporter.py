"""Hands the pipeline's events and state to the link, so that they are stored and sent together."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from penumbra.daemon import wall_clock
from penumbra.daemon.alert_program import AlertProgram
from penumbra.daemon.illustrator import Illustrator
from penumbra.daemon.keeper import Keeper
from penumbra.daemon.memory import Memory
from penumbra.daemon.notice_board import NoticeBoard
from penumbra.events import Event
from penumbra.faults import Fault
from penumbra.link.outbox import Outgoing
from penumbra.link.session import Link
from penumbra.link.topics import encode, topic
from penumbra.pipeline import Pipeline
from penumbra.privacy.thumbnail import Thumbnailer
from penumbra.settings import Settings
from penumbra.system.clock import clock_is_synchronised

_log = logging.getLogger(__name__)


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
        self._link = link
        self._program = program
        program.tell(memory.untold)
        self._illustrator = Illustrator(thumbnailer, actions=settings.thumbnail_actions)
        self._keeper = Keeper(pipeline, memory)
        self._board = NoticeBoard(settings, pipeline, memory)
        self._shown: tuple[object, ...] | None = None

    def report(
        self, events: Sequence[Event], faults: Sequence[Fault], *, save: bool = False
    ) -> None:
        """Cheap when nothing has changed."""
        if not self._settings.publish_actions:
            events = [event for event in events if event.event_type != "action"]
        board, entries = self._board, [self._outgoing(event) for event in events]
        board.update(entries)
        save = save or any("incident" in event.details for event in events)
        self._program.tell(entry.event for entry in entries)
        untold = self._program.owed
        save = self._keeper.is_due(board.mode, untold) or save
        shown = board.gist, tuple(faults)
        if not entries and not save and shown == self._shown:
            return
        self._shown = shown
        state = self._keeper.document(board.notes, board.mode, untold) if save else None
        retained = {self._topic(leaf): each for leaf, each in board.payloads(faults).items()}
        self._link.send(entries, retained, state)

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
        if event.event_type != "action":
            # A carer's words are theirs, and could forge a line.
            told = (each for key, each in event.details.items() if key not in ("by", "note"))
            _log.info("%s", " ".join(map(str, [event.event_type, *filter(None, told)])))
        return Outgoing(event.to_json() | stamp, self._illustrator.draw(event))
