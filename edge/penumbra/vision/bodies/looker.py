"""Carries out looks and second checks: at once for a recording, or on threads beside a camera."""

import logging
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

from penumbra.capture.frame import Pixels
from penumbra.common.geometry import Box
from penumbra.vision.bodies.crops import crop_of_mean
from penumbra.vision.bodies.encoder import Encoder
from penumbra.vision.bodies.head import Head
from penumbra.vision.bodies.scene import Look
from penumbra.vision.checks.check import Check
from penumbra.vision.checks.checker import Checker

_log = logging.getLogger(__name__)

_MOST_WAITING = 8
_HUNG_AFTER_S = 60.0

_Answer = TypeVar("_Answer")


class Jobs(Generic[_Answer]):
    """Work for one model, in order. Answers are handed over on the caller's thread."""

    def __init__(self, name: str, *, waits: bool, works: bool = True) -> None:
        self.works = works  #: False once a job has failed or hung
        self._name = name
        self._thread = None if waits else ThreadPoolExecutor(1, name)
        self._waiting: deque[tuple[Future[_Answer], Callable[[_Answer], None], float]] = deque()

    @property
    def is_free(self) -> bool:
        return self.works and all(future.done() for future, _, _ in self._waiting)

    def add(self, t: float, job: Callable[[], _Answer], use: Callable[[_Answer], None]) -> None:
        if len(self._waiting) >= _MOST_WAITING:
            return
        future: Future[_Answer] = self._thread.submit(job) if self._thread else Future()
        if not self._thread:
            future.set_result(job())
        self._waiting.append((future, use, t))

    def collect(self, t: float) -> None:
        while self._waiting and self._waiting[0][0].done():
            future, use, _ = self._waiting.popleft()
            if error := future.exception():
                self._give_up(f"failed ({type(error).__name__})")
            else:
                use(future.result())
        if self.works and self._waiting and t - self._waiting[0][2] > _HUNG_AFTER_S:
            self._give_up("never ended")

    def _give_up(self, why: str) -> None:
        _log.error("A %s %s; watching on without", self._name, why)
        self.works = False


class Looker:
    def __init__(
        self,
        encoder: Encoder,
        head: Head | None = None,
        *,
        checker: Checker | None = None,
        waits: bool = True,
    ) -> None:
        """Unless it `waits`, answers come late, so that none delays a frame."""
        self.looks: Jobs[list[Look]] = Jobs("look", waits=waits)
        self.checks: Jobs[Check] = Jobs("second check", waits=waits, works=checker is not None)
        self._encoder, self._head, self._checker = encoder, head or Head.load(), checker

    @property
    def works(self) -> bool:
        return self.looks.works

    def ask(
        self,
        t: float,
        pictures: Sequence[Pixels],
        square: Box,
        focus: Box | None,
        use: Callable[[list[Look]], None],
    ) -> None:
        """`use` gets the look at `focus` or, without one, a look for each person in the square."""

        def look() -> list[Look]:
            crop, clear = crop_of_mean(pictures, square)
            return self._head.read(self._encoder.tokens(crop), t, square, focus, clear=clear)

        self.looks.add(t, look, use)

    def check(
        self,
        t: float,
        pictures: Sequence[Pixels],
        box: Box | None,
        aspect: float,
        use: Callable[[Check], None],
    ) -> None:
        """`use` gets the second check of a box or, without one, of the whole picture."""
        if checker := self._checker:
            self.checks.add(t, lambda: checker.read(pictures, box, aspect), use)

    def collect(self, t: float) -> None:
        self.looks.collect(t)
        self.checks.collect(t)
