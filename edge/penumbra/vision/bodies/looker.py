"""Carries out looks: at once for a recording, or on a thread of its own beside a camera."""

import logging
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from penumbra.capture.frame import Pixels
from penumbra.common.geometry import Box
from penumbra.vision.bodies.crops import crop_of_mean
from penumbra.vision.bodies.encoder import Encoder
from penumbra.vision.bodies.head import Head
from penumbra.vision.bodies.scene import Look

_log = logging.getLogger(__name__)

_MOST_WAITING = 8
_HUNG_AFTER_S = 60.0

Hear = Callable[[list[Look]], None]


class Looker:
    def __init__(self, encoder: Encoder, head: Head | None = None, *, waits: bool = True) -> None:
        """Unless it `waits`, answers come late, so that no look delays a frame."""
        self.works = True  #: False once a look has failed or hung
        self._encoder, self._head = encoder, head or Head.load()
        self._thread = None if waits else ThreadPoolExecutor(1, "looks")
        self._waiting: deque[tuple[Future[list[Look]], Hear, float]] = deque()

    @property
    def busy(self) -> bool:
        return any(not future.done() for future, _, _ in self._waiting)

    def ask(
        self, t: float, pictures: Sequence[Pixels], square: Box, focus: Box | None, hear: Hear
    ) -> None:
        """`hear` gets the look at `focus` or, without one, a look for each person in the square."""
        if len(self._waiting) >= _MOST_WAITING:
            return
        if self._thread:
            future = self._thread.submit(self._look, t, pictures, square, focus)
        else:
            future = Future()
            future.set_result(self._look(t, pictures, square, focus))
        self._waiting.append((future, hear, t))

    def collect(self, t: float) -> None:
        """Hand over the looks that are done, on the caller's thread."""
        while self._waiting and self._waiting[0][0].done():
            future, hear, _ = self._waiting.popleft()
            if error := future.exception():
                _log.error("A look failed (%s); watching on without", type(error).__name__)
                self.works = False
            else:
                hear(future.result())
        if self._waiting and t - self._waiting[0][2] > _HUNG_AFTER_S:
            _log.error("A look never ended; watching on without")
            self.works = False

    def _look(
        self, t: float, pictures: Sequence[Pixels], square: Box, focus: Box | None
    ) -> list[Look]:
        crop, clear = crop_of_mean(pictures, square)
        return self._head.read(self._encoder.tokens(crop), t, square, focus, clear=clear)
