"""Worse cameras, imitated on the frames of a good one."""

import math
from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np

from penumbra.capture.frame import Frame


def at_rate(frames: Iterable[Frame], rate_hz: float) -> Iterator[Frame]:
    last_slot = -1
    for frame in frames:
        slot = math.floor(frame.t * rate_hz + 1e-3)
        if slot > last_slot:
            last_slot = slot
            yield frame


def dimmed(frames: Iterable[Frame], brightness: float) -> Iterator[Frame]:
    for frame in frames:
        yield Frame(
            frame.t, np.asarray(cv2.convertScaleAbs(frame.luma, alpha=brightness), np.uint8)
        )


def padded(frames: Iterable[Frame], width: int, height: int) -> Iterator[Frame]:
    """Scaled to fit, between black bars."""
    for frame in frames:
        columns = min(width, round(height * frame.aspect))
        rows = min(height, round(width / frame.aspect))
        top, left = (height - rows) // 2, (width - columns) // 2
        canvas = np.full((height, width), 16, np.uint8)
        canvas[top : top + rows, left : left + columns] = cv2.resize(frame.luma, (columns, rows))
        yield Frame(frame.t, canvas)


CONDITIONS: dict[str, Callable[[Iterable[Frame]], Iterator[Frame]]] = {
    "5 fps": lambda frames: at_rate(frames, 5),
    "40% brightness": lambda frames: dimmed(frames, 0.4),
    "padded to 16:9 at 720p": lambda frames: padded(frames, 1280, 720),
}
