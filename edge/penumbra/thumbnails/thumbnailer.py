"""The small picture that goes with an alert."""

from collections import deque
from typing import Literal

from penumbra.capture.frame import Frame
from penumbra.thumbnails.person import SketchWorker
from penumbra.thumbnails.strip import (
    FAINTEST_MOTION,
    encode_png,
    moments_of,
    picture_strip,
    salience_strip,
)
from penumbra.vision.motion.salience_map import RATE_HZ, SalienceMap

ThumbnailStyle = Literal["none", "pictogram", "salience", "person"]

_HISTORY_S = 30
_LATEST_MOTION_S = 2.4


class Thumbnailer:
    """Remembers recent motion, and draws it on request. For use from one thread."""

    def __init__(self, style: ThumbnailStyle) -> None:
        self._style = style
        self._recent: deque[SalienceMap] = deque(maxlen=_HISTORY_S * RATE_HZ)
        # Outlasts `_recent`, so that a reminder after long stillness still shows the fall.
        self._before_stillness: list[SalienceMap] = []
        self._sketches: SketchWorker | None = None

    @property
    def takes_batches(self) -> bool:
        """The worker that sketches a person skips the frames that come while it is busy."""
        return self._style != "person"

    def push(self, salience_map: SalienceMap, frame: Frame | None = None) -> None:
        if self._style in ("none", "pictogram"):
            return
        if len(self._recent) == self._recent.maxlen and _moves(self._recent[0]):
            self._before_stillness = _within([*self._before_stillness, self._recent[0]], None)
        self._recent.append(salience_map)
        if self._style == "person" and frame is not None:
            self._sketches = self._sketches or SketchWorker()
            self._sketches.push(frame, salience_map)

    def png(self, event_id: str, span: tuple[float, float] | None = None) -> bytes | None:
        """Show the stream seconds (start, end), or else the latest motion. Never waits.

        None for the styles that show no motion, and before the first map.
        """
        if not self._recent:
            return None
        maps = _within([*self._before_stillness, *self._recent], span)
        pictures = self._sketches and self._sketches.pictures_at(moments_of(maps))
        return encode_png(picture_strip(pictures) if pictures else salience_strip(maps), event_id)

    def catch_up(self) -> None:
        """Wait for the sketch in hand. For callers that push faster than a camera would."""
        if self._sketches:
            self._sketches.catch_up()

    def close(self) -> None:
        """Forget everything. `push` may follow."""
        if self._sketches:
            self._sketches.close()
        self._sketches = None
        self._recent.clear()
        self._before_stillness = []


def _moves(salience_map: SalienceMap) -> bool:
    return not salience_map.unchanged and bool(salience_map.grid.max() >= FAINTEST_MOTION)


def _within(maps: list[SalienceMap], span: tuple[float, float] | None) -> list[SalienceMap]:
    """The maps of `span`; failing that, of the latest motion; failing that, the last ones."""
    if span and (chosen := [each for each in maps if span[0] <= each.t <= span[1]]):
        return chosen
    end = next((each.t for each in reversed(maps) if _moves(each)), maps[-1].t)
    return [each for each in maps if end - _LATEST_MOTION_S <= each.t <= end]
