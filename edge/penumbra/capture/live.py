"""The one way in which every live camera is read, lost and found again."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace

from penumbra.capture.frame import Frame
from penumbra.capture.frame_limits import CATCH_UP_S, SILENCE_S, STOPPED_AFTER_S
from penumbra.capture.timing import StreamClock, Timed
from penumbra.common.backoff import Backoff

log = logging.getLogger(__name__)


class CameraError(Exception):
    """A connection is over. The message is safe to log."""


@dataclass(frozen=True)
class Timeouts:
    open_s: float = 10.0  #: for a camera to answer, or a program to give its first frame
    silence_s: float = SILENCE_S  #: for the next bytes
    picture_s: float = 20.0  #: for a picture, while bytes come: key frames can be far apart
    hang_s: float = 45.0  #: for a call that ignores its own time-out
    first_retry_s: float = 0.5
    longest_retry_s: float = 5.0
    log_every_s: float = 900.0


@dataclass(frozen=True)
class Arrival:
    frame: Frame  #: its `t` is the camera's own stamp, or NaN
    backlog_s: float = 0.0  #: how long it queued before it was decoded
    #: Its place among the frames that were held back together. Both, if it came alone.
    first: bool = True
    last: bool = True


#: One connection: yields until the event is set, or raises `CameraError`.
Connect = Callable[[Timeouts, threading.Event], Generator[Arrival, None, None]]

_MOST_HUNG_READERS = 3
_CLOSE_WAIT_S = 1.5
#: Frames that wait: two, or as many small ones as a batch has.
_FEWEST_WAITING, _MOST_WAITING, _WAITING_PIXELS = 2, 12, 12 * 640 * 480


class LiveSource:
    """Reads a live camera, and reconnects.

    A thread connects, decodes and reconnects. Of frames that come alone, only the newest waits.

    A batch, or a stall's backlog, is handed over whole, as fast as it is read.
    """

    live = True

    def __init__(
        self,
        name: str,
        connect: Connect,
        upright: Callable[[Frame], Frame],
        *,
        start_s: float = 0.0,
        timeouts: Timeouts | None = None,
    ) -> None:
        self.ended = False
        self.problem: str | None = None
        self._name = name
        self._connect = connect
        self._upright = upright
        self._timeouts = timeouts or Timeouts()
        self._origin = time.monotonic() - start_s
        self._clock: StreamClock[Frame] = StreamClock()
        self._arrived = threading.Condition()
        self._waiting: deque[Timed[Frame]] = deque()
        self._arrived_at = -math.inf
        self._mid_batch = self._woken = False
        self._taken_at: float | None = None
        self._hung: list[threading.Thread] = []
        self._loss_logged_at = -math.inf
        self._owes_good_news = False
        self._start_reader()

    @property
    def alive(self) -> bool:
        return sum(thread.is_alive() for thread in self._hung) < _MOST_HUNG_READERS

    @property
    def lag_s(self) -> float:
        if self._taken_at is None or self.problem:
            return 0.0
        return time.monotonic() - self._taken_at

    @property
    def has_more(self) -> bool:
        return bool(self._waiting) or self._mid_batch

    @property
    def may_catch_up(self) -> bool:
        """Whether frames of the time since the last one may still come."""
        return not self.problem and time.monotonic() - self._arrived_at < CATCH_UP_S

    def read(self, timeout_s: float) -> Frame | None:
        with self._arrived:
            self._arrived.wait_for(lambda: self._waiting or self._woken, max(0.0, timeout_s))
            self._woken = False
            timed = self._waiting.popleft() if self._waiting else None
            self._arrived.notify_all()
        if timed is None:
            self._replace_hung_reader()
            return None
        self._taken_at = self._origin + min(timed.t, timed.arrival_s)
        return self._upright(timed.item.at(timed.t))

    def wake(self) -> None:
        """End the present or the next `read` at once. For any thread."""
        with self._arrived:
            self._woken = True
            self._arrived.notify_all()

    def close(self) -> None:
        self.ended = True
        with self._arrived:
            self._stop.set()
            self._waiting.clear()
            self._arrived.notify_all()
        # A reader that waits on a silent socket lets go of it at its own time-out.
        self._reader.join(_CLOSE_WAIT_S)

    def _start_reader(self) -> None:
        self._stop = threading.Event()
        self._progress_at = time.monotonic()
        self._reader = threading.Thread(
            target=self._keep_connected, args=(self._stop,), name="camera", daemon=True
        )
        self._reader.start()

    def _replace_hung_reader(self) -> None:
        """A thread cannot be killed. It is left behind, until there are too many."""
        waited_s = time.monotonic() - self._progress_at
        if self.ended or waited_s < self._timeouts.hang_s or not self.alive:
            return
        self._stop.set()
        self._hung = [thread for thread in (*self._hung, self._reader) if thread.is_alive()]
        self._lost("a read hangs")
        self._start_reader()

    def _keep_connected(self, stop: threading.Event) -> None:
        waits = Backoff(self._timeouts.first_retry_s, self._timeouts.longest_retry_s)
        while not stop.is_set():
            self._progress_at = connected_at = time.monotonic()
            problem = self._read_connection(stop)
            if stop.is_set():
                return
            self._lost(problem)
            if self._progress_at - connected_at > self._timeouts.longest_retry_s:
                waits.reset()
            self._progress_at = time.monotonic()
            stop.wait(waits.next_s())

    def _read_connection(self, stop: threading.Event) -> str:
        """Returns why it ended."""
        with self._arrived:
            self._clock.restart()
        try:
            with closing(self._connect(self._timeouts, stop)) as arrivals:
                for arrival in arrivals:
                    self._offer(arrival, stop)
        except CameraError as error:
            return str(error)
        except Exception as error:
            # Only the type: a library's message may quote the URL and its password.
            return f"reading it raised {type(error).__name__}"
        return "the stream ended"

    def _offer(self, arrival: Arrival, stop: threading.Event) -> None:
        with self._arrived:
            if stop.is_set():
                return
            self._progress_at = self._arrived_at = time.monotonic()
            self.problem, self._mid_batch = None, not arrival.last
            taken_s = self._progress_at - arrival.backlog_s - self._origin
            alone = arrival.first and arrival.last
            fit = _WAITING_PIXELS // arrival.frame.luma.size
            most = min(max(fit, _FEWEST_WAITING), _MOST_WAITING)
            enough = _FEWEST_WAITING if alone else most
            for timed in self._clock.push(arrival.frame, arrival.frame.t, taken_s):
                if alone and self._waiting and not self._waiting[-1].late:
                    self._waiting.pop()
                if len(self._waiting) >= enough:
                    # While this waits, the rest of a backlog stays compressed.
                    self._arrived.notify_all()
                    self._arrived.wait_for(
                        lambda: len(self._waiting) < enough or stop.is_set(), STOPPED_AFTER_S
                    )
                if stop.is_set():
                    return
                self._waiting.append(timed if alone else replace(timed, late=True))
                if len(self._waiting) > most:
                    self._waiting.popleft()
            if arrival.last:
                self._arrived.notify_all()
        if self._owes_good_news:
            self._owes_good_news = False
            log.info("Camera %s gives pictures again", self._name)

    def _lost(self, problem: str) -> None:
        self.problem = problem
        if time.monotonic() - self._loss_logged_at >= self._timeouts.log_every_s:
            self._loss_logged_at, self._owes_good_news = time.monotonic(), True
            log.warning("Camera %s gives no picture: %s. Still trying", self._name, problem)
