"""A file played in place of a camera."""

import time
from collections.abc import Callable

from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra.capture.hold import Hold
from penumbra.common.errors import InputError


class Playback:
    """Hands out every frame, none before its time, so that a slow machine gives the same events."""

    live = False
    alive = True
    problem = None

    def __init__(
        self,
        video: VideoFile,
        upright: Callable[[Frame], Frame],
        hold: Hold,
        *,
        start_s: float = 0.0,
    ) -> None:
        self.ended = False
        self._frames = iter(video)
        self._upright = upright
        self._hold = hold
        self._start_s = start_s
        self._step_s = 1 / video.rate_hz
        self._waiting: Frame | None = None
        self._began_at: float | None = None
        self._last_due_at: float | None = None

    @property
    def lag_s(self) -> float:
        return 0.0 if self._last_due_at is None else max(0.0, time.monotonic() - self._last_due_at)

    @property
    def has_more(self) -> bool:
        return self.lag_s >= self._step_s

    def read(self, timeout_s: float) -> Frame | None:
        try:
            frame = self._waiting or next(self._frames, None)
        except InputError:
            self.close()
            raise
        if frame is None:
            self.close()
            return None
        now = time.monotonic()
        if self._began_at is None:
            self._began_at = now
        due_at = self._began_at + frame.t
        if due_at - now > max(0.0, timeout_s):
            time.sleep(max(0.0, timeout_s))
            self._waiting = frame
            return None
        if due_at > now:
            self._hold.wait_out(due_at, timeout_s)
            time.sleep(max(0.0, due_at - time.monotonic()))
        self._waiting, self._last_due_at = None, due_at
        return self._upright(frame.at(self._start_s + frame.t))

    def close(self) -> None:
        self.ended, self._waiting = True, None
        self._frames.close()
