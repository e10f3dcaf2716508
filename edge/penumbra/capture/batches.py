"""Holds a camera's frames back for a moment, so that several are decoded and analysed in one go.

A processor that wakes for each frame spends much of its time on refilling its caches.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

from penumbra.capture.hold import Hold

Item = TypeVar("Item")

#: Of what waits undecoded. The rest stays with the camera's driver, or in the socket.
MOST_BYTES, MOST_ITEMS = 4 << 20, 64
_OVERDUE_S = 0.15
#: Left in a socket, on average. Linux takes in more than this before the sender has to wait.
SOCKET_BYTES = 48 << 10
_BLOCKED_S = 0.004


class Held(NamedTuple):
    """One item's place in its batch."""

    arrived_at: float  #: by the monotonic clock
    first: bool
    last: bool


def in_batches(
    items: Iterable[Item],
    size_of: Callable[[Item], int],
    hold: Hold,
    stamp_of: Callable[[Item], float] = lambda _: math.nan,
) -> Generator[tuple[Item, Held], None, None]:
    """Yield all the items in order, and then raise what they raised.

    A thread reads them, so that a stall strands none. Those that come over TCP with the camera's
    own time, given by `stamp_of`, may do their waiting in the socket.
    """
    queue = _Queue(size_of, hold)
    reader = threading.Thread(
        target=queue.fill, args=(iter(items), stamp_of), name="packets", daemon=True
    )
    reader.start()
    try:
        while batch := queue.take():
            for index, (item, arrived_at) in enumerate(batch):
                yield item, Held(arrived_at, index == 0, index == len(batch) - 1)
    finally:
        queue.close()
        reader.join()  # the caller is about to close what it reads from


class _Queue(Generic[Item]):
    def __init__(self, size_of: Callable[[Item], int], hold: Hold) -> None:
        self._size_of, self._hold = size_of, hold
        self._changed = threading.Condition(threading.Lock())
        self._open: list[tuple[Item, float]] = []
        self._ready: deque[list[tuple[Item, float]]] = deque()
        self._bytes = self._count = 0
        self._ended = False
        self._error: Exception | None = None

    def fill(self, items: Iterator[Item], stamp_of: Callable[[Item], float]) -> None:
        before = asked_at = time.monotonic()
        stamp, slept, usual_bytes = math.nan, False, float(SOCKET_BYTES)
        try:
            for item in items:
                now, earlier, stamp = time.monotonic(), stamp, stamp_of(item)
                step_s, fresh = stamp - earlier, now - asked_at > _BLOCKED_S
                # What lay in the socket is taken to have come at the camera's pace.
                slept = slept and not fresh and step_s >= 0
                arrived_at = min(before + step_s, now) if slept else now
                gap_s, before = arrived_at - before, arrived_at
                first_at = self._add(item, arrived_at, gap_s, more_wait=slept)
                if self._ended:
                    return
                usual_bytes += 0.1 * (self._size_of(item) - usual_bytes)
                if fresh and abs(gap_s - step_s) < step_s / 2:
                    # Up in time for the last of the batch, whose arrival is then exact.
                    fitting = SOCKET_BYTES // (usual_bytes + 1)
                    self._hold.wait_out(first_at - 1.25 * step_s, (fitting - 0.5) * step_s)
                    slept = time.monotonic() - now > step_s
                asked_at = time.monotonic()
        except Exception as error:
            self._error = error
        finally:
            self.close()

    def take(self) -> list[tuple[Item, float]]:
        """Wait for a batch. An empty one is the end."""
        with self._changed:
            while not self._ready:
                if self._ended and not self._open:
                    error, self._error = self._error, None
                    if error:
                        raise error
                    return []
                if self._ended or not self._changed.wait(self._hold.seconds + _OVERDUE_S):
                    self._release()
            batch = self._ready.popleft()
            self._bytes -= sum(self._size_of(item) for item, _ in batch)
            self._count -= len(batch)
            self._changed.notify_all()
            return batch

    def close(self) -> None:
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def _add(self, item: Item, arrived_at: float, gap_s: float, *, more_wait: bool) -> float:
        """Returns when the first of the batch that is now open came, or will come."""
        with self._changed:
            self._open.append((item, arrived_at))
            self._bytes, self._count = self._bytes + self._size_of(item), self._count + 1
            # Waiting for the next one would keep the first too long.
            due = arrived_at + gap_s - self._open[0][1] >= self._hold.seconds
            if not (self._is_full() or (due and not more_wait)):
                return self._open[0][1]
            self._release()
            self._changed.wait_for(lambda: self._ended or not self._is_full())
            return arrived_at + gap_s

    def _is_full(self) -> bool:
        return self._bytes >= MOST_BYTES or self._count >= MOST_ITEMS

    def _release(self) -> None:
        if self._open:
            self._ready.append(self._open)
            self._open = []
            self._changed.notify_all()
