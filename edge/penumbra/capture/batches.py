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
#: Left in a socket, on average. Linux takes in more than this before the sender has to wait.
SOCKET_BYTES = 48 << 10
_OVERDUE_S = 0.15  # after which a batch goes without the item that should have ended it
_BLOCKED_S = 0.004  # a read that takes longer has waited for the camera


class Held(NamedTuple):
    """One item's place in its batch."""

    #: By the monotonic clock. Only the hold is taken off: what waited for a slow consumer came
    #: late, as it would from a socket.
    arrived_at: float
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
        self._ready: deque[tuple[list[tuple[Item, float]], float]] = deque()  # and since when
        self._bytes = self._count = 0
        self._ended = False
        self._error: Exception | None = None

    def fill(self, items: Iterator[Item], stamp_of: Callable[[Item], float]) -> None:
        """Read until the items end.

        While stamped items come on time, it sleeps through most of each batch. What it then finds
        in the socket is taken to have come at the camera's pace. It wakes before the last of the
        batch, so that one's arrival is exact and no error adds up.
        """
        last_at = asked_at = time.monotonic()
        stamp, catching_up, usual_bytes = math.nan, False, float(SOCKET_BYTES)
        try:
            for item in items:
                now, last_stamp, stamp = time.monotonic(), stamp, stamp_of(item)
                step_s, just_came = stamp - last_stamp, now - asked_at > _BLOCKED_S
                catching_up = catching_up and not just_came and step_s >= 0
                arrived_at = min(last_at + step_s, now) if catching_up else now
                gap_s, last_at = arrived_at - last_at, arrived_at
                first_at = self._add(item, arrived_at, gap_s, more_follow=catching_up)
                if self._ended:
                    return
                usual_bytes += 0.1 * (self._size_of(item) - usual_bytes)
                if just_came and abs(gap_s - step_s) < step_s / 2:
                    fitting = SOCKET_BYTES // (usual_bytes + 1)
                    self._hold.wait_out(first_at - 1.25 * step_s, (fitting - 0.5) * step_s)
                    catching_up = time.monotonic() - now > step_s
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
                waited_s = time.monotonic() - self._open[0][1] if self._open else 0.0
                left_s = self._hold.seconds + _OVERDUE_S - waited_s
                if self._ended or left_s <= 0:
                    self._release()
                else:
                    self._changed.wait(left_s)
            batch, ready_at = self._ready.popleft()
            self._bytes -= sum(self._size_of(item) for item, _ in batch)
            self._count -= len(batch)
            self._changed.notify_all()
        late_s = time.monotonic() - ready_at
        return [(item, arrived_at + late_s) for item, arrived_at in batch]

    def close(self) -> None:
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def _add(self, item: Item, arrived_at: float, gap_s: float, *, more_follow: bool) -> float:
        """Returns when the first of the batch that is now open came, or will come."""
        with self._changed:
            self._open.append((item, arrived_at))
            self._bytes, self._count = self._bytes + self._size_of(item), self._count + 1
            # Waiting for the next one would keep the first too long.
            due = arrived_at + gap_s - self._open[0][1] >= self._hold.seconds
            if not (self._is_full() or (due and not more_follow)):
                return self._open[0][1]
            self._release()
            self._changed.wait_for(lambda: self._ended or not self._is_full())
            return arrived_at + gap_s

    def _is_full(self) -> bool:
        return self._bytes >= MOST_BYTES or self._count >= MOST_ITEMS

    def _release(self) -> None:
        if self._open:
            self._ready.append((self._open, time.monotonic()))
            self._open = []
            self._changed.notify_all()
