"""Which events get a thumbnail, and of what moment."""

import logging

from penumbra.events import Event
from penumbra.privacy.thumbnail import Thumbnailer

_log = logging.getLogger(__name__)

_ILLUSTRATED = ("fall_suspected", "inactivity", "help", "test")


class EventThumbnails:
    def __init__(self, thumbnailer: Thumbnailer, *, actions: bool) -> None:
        self._thumbnailer = thumbnailer
        self._event_types = (*_ILLUSTRATED, "action") if actions else _ILLUSTRATED
        self._fall_spans: dict[str, tuple[float, float] | None] = {}

    def draw(self, event: Event) -> bytes | None:
        """Call it for every event, in order."""
        span, incident = event.span, event.details.get("incident", "")
        if event.event_type == "fall_suspected":
            self._fall_spans[incident] = span
        elif event.event_type in ("fall_cancelled", "closed"):
            self._fall_spans.pop(incident, None)
        # After a restart a fall's maps are gone, and its stored thumbnail has to serve.
        if event.event_type == "fall_confirmed" and incident in self._fall_spans:
            span = self._fall_spans.pop(incident)
        elif event.event_type not in self._event_types:
            return None
        try:
            return self._thumbnailer.png(event.id, span)
        except Exception as error:
            _log.error("No thumbnail could be drawn (%s); sending the event", type(error).__name__)
            return None
