"""Which events get a thumbnail, and of what moment."""

import logging
from dataclasses import replace

from penumbra.contract.events import Event
from penumbra.contract.language import language_of
from penumbra.daemon.event_pictograms import pictogram_of
from penumbra.pipeline import Pipeline
from penumbra.settings import Settings
from penumbra.thumbnails.pictogram import Pictogram, pictogram_png
from penumbra.thumbnails.thumbnailer import Thumbnailer

_log = logging.getLogger(__name__)

_ILLUSTRATED = ("fall_suspected", "inactivity", "help", "test")
#: Any sender can cause these, so they never show motion, which may be from hours before.
_ON_REQUEST = ("help", "test")
_TEST = Pictogram("test", None, (), 4 / 3)


class EventThumbnails:
    """Draws the PNG of each event that gets one, in the style that is set."""

    def __init__(self, settings: Settings, thumbnailer: Thumbnailer, pipeline: Pipeline) -> None:
        self._style, self._thumbnailer, self._pipeline = (
            settings.thumbnail_style,
            thumbnailer,
            pipeline,
        )
        self._event_types = (
            (*_ILLUSTRATED, "action") if settings.thumbnail_actions else _ILLUSTRATED
        )
        self._voice = settings.voice
        self._fall_spans: dict[str, tuple[float, float] | None] = {}

    def draw(self, event: Event) -> bytes | None:
        """Call it for every event, in order."""
        if self._style == "none":
            return None
        span, incident = event.span, event.details.get("incident", "")
        if event.event_type == "fall_suspected":
            self._fall_spans[incident] = span
        elif event.event_type in ("fall_cancelled", "closed"):
            self._fall_spans.pop(incident, None)
        if event.event_type == "fall_confirmed":
            # After a restart a fall's maps are gone, and its stored thumbnail has to serve.
            if incident not in self._fall_spans and self._style != "pictogram":
                return None
            span = self._fall_spans.pop(incident, None)
        elif event.event_type not in self._event_types:
            return None
        try:
            if self._style == "pictogram" or event.event_type in _ON_REQUEST:
                language = language_of(self._pipeline.latest.settings.language or self._voice)
                return pictogram_png(replace(self._pictogram(event), language=language), event.id)
            return self._thumbnailer.png(event.id, span)
        except Exception as error:
            _log.error("No thumbnail could be drawn (%s); sending the event", type(error).__name__)
            return None

    def _pictogram(self, event: Event) -> Pictogram:
        if event.event_type == "test":
            return _TEST
        return replace(pictogram_of(event, self._pipeline.latest), title=event.details.get("title"))
