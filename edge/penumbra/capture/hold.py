"""How long frames may be held back. The node sets it, and its source obeys."""

import threading
import time


class Hold:
    """Safe to use from any thread."""

    def __init__(self) -> None:
        self._seconds, self._hurried = 0.0, False
        self._shortened = threading.Condition()  # reentrant, for a signal handler

    @property
    def seconds(self) -> float:
        return 0.0 if self._hurried else self._seconds

    def allow(self, seconds: float) -> None:
        with self._shortened:
            if seconds < self._seconds:
                self._shortened.notify_all()
            self._seconds = seconds

    def hurry(self) -> None:
        """Hold nothing until `relax`: something waits for the node's attention."""
        with self._shortened:
            self._hurried = True
            self._shortened.notify_all()

    def relax(self) -> None:
        self._hurried = False

    def wait_out(self, since: float, at_most_s: float) -> None:
        """Sleep while a frame that came at the monotonic time `since` may be held."""
        limit = time.monotonic() + at_most_s
        with self._shortened:
            while self.seconds:
                if (left_s := min(since + self.seconds, limit) - time.monotonic()) <= 0:
                    return
                self._shortened.wait(left_s)
