"""The small picture that goes with an alert."""

from collections import deque
from typing import Literal

from penumbra.capture.frame import Frame
from penumbra.privacy.salience_map import RATE_HZ, SalienceMap
from penumbra.privacy.thumbnail_strip import encode_png, salience_strip

ThumbnailStyle = Literal["none", "salience", "person"]

_HISTORY_S = 30
_LATEST_MOTION_S = 2.4
_FAINTEST_MOTION = 16


class Thumbnailer:
    """Remembers recent motion, and draws it on request. For use from one thread."""

    def __init__(self, style: ThumbnailStyle = "salience") -> None:
        self._style = style
        self._recent: deque[SalienceMap] = deque(maxlen=_HISTORY_S * RATE_HZ)
        # Outlasts `_recent`, so that a reminder after long stillness still shows the fall.
        self._before_stillness: list[SalienceMap] = []

    def push(self, salience_map: SalienceMap, frame: Frame | None = None) -> None:
        if self._style == "none":
            return
        if len(self._recent) == self._recent.maxlen and _moves(self._recent[0]):
            self._before_stillness = _within([*self._before_stillness, self._recent[0]], None)
        self._recent.append(salience_map)

    def png(self, event_id: str, span: tuple[float, float] | None = None) -> bytes | None:
        """Show the stream seconds (start, end), or else the latest motion. Never waits.

        None for the style `none`, and before the first map.
        """
        if not self._recent:
            return None
        known = [*self._before_stillness, *self._recent]
        return encode_png(salience_strip(_within(known, span)), event_id)

    def close(self) -> None:
        self._recent.clear()
        self._before_stillness = []


def _moves(salience_map: SalienceMap) -> bool:
    return bool(salience_map.grid.max() >= _FAINTEST_MOTION)


def _within(maps: list[SalienceMap], span: tuple[float, float] | None) -> list[SalienceMap]:
    """The maps of `span`; failing that, of the latest motion; failing that, the last ones."""
    if span and (chosen := [each for each in maps if span[0] <= each.t <= span[1]]):
        return chosen
    end = next((each.t for each in reversed(maps) if _moves(each)), maps[-1].t)
    return [each for each in maps if end - _LATEST_MOTION_S <= each.t <= end]
