"""A real node that is shown clips back to back, and prints when it began to decode each frame.

Arguments: broker, state folder, then for each clip its path and the seconds to start and end at.
"""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra.daemon.camera import Camera
from penumbra.daemon.node import Node
from penumbra.recognition.model import Model
from penumbra.settings import load_settings
from penumbra.vision.bodies.encoder import Encoder
from penumbra.vision.bodies.looker import Looker
from penumbra.vision.checks.checker import Checker

_PAUSE_S = 0.002  # a camera would leave the link's thread fifty times as long
_BETWEEN_CLIPS_S = 10


class StampedClips:
    live, alive, ended, lag_s, problem = False, True, False, 0.0, None
    has_more = False

    def __init__(self, clips: list[str]) -> None:
        self._frames = self._play(clips)

    def read(self, timeout_s: float) -> Frame | None:
        frame = next(self._frames, None)
        self.ended = frame is None
        return frame

    def close(self) -> None:
        self.ended = True

    def _play(self, clips: list[str]) -> Iterator[Frame]:
        offset_s = 0.0
        for index, path in enumerate(clips[::3]):
            due_s, end_s = map(float, clips[3 * index + 1 :][:2])
            began_at = time.monotonic()
            for frame in VideoFile(path):
                if due_s - 1e-3 <= frame.t <= end_s:
                    due_s += 0.1
                    print("frame", offset_s + frame.t, began_at, index, frame.t)
                    yield replace(frame, t=offset_s + frame.t)
                    time.sleep(_PAUSE_S)
                elif frame.t > end_s:
                    break
                began_at = time.monotonic()
            offset_s += end_s + _BETWEEN_CLIPS_S


url, folder, *arguments = sys.argv[1:]
settings = load_settings(
    None, source=arguments[0], broker=url, node="stamped", state_dir=Path(folder)
)
camera = Camera(lambda _: StampedClips(arguments), live=False)
looker = Looker(Encoder(), checker=Checker(), waits=False)
Node(settings, Model(), camera, settings.resolve_broker(), looker=looker).run()
