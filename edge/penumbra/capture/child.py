"""Programs that write a camera's bytes to a pipe."""

import fcntl
import os
import re
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from penumbra.capture.live import CameraError

#: In a command, stands for a descriptor of the program's own. Without it, stdout is read.
OWN_DESCRIPTOR = "{fd}"

_PIPE_BYTES = 1 << 20  # holds a whole frame, so that the reader wakes once for each
_CHECK_STOP_S = 0.25
_TERMINATE_S = 1.0


class Child:
    """A running program. Its chatter is drained, and its last words explain its death."""

    def __init__(self, command: Sequence[str], stop: threading.Event) -> None:
        self._name = command[0]
        self._stop = stop
        self._first_words = self._said = b""
        self._data, data_end = os.pipe()
        self._chatter, chatter_end = os.pipe()
        with suppress(OSError):
            fcntl.fcntl(self._data, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        own = any(OWN_DESCRIPTOR in word for word in command)
        try:
            self._process = subprocess.Popen(
                [word.replace(OWN_DESCRIPTOR, str(data_end)) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=chatter_end if own else data_end,
                stderr=chatter_end,
                pass_fds=[data_end] if own else [],
                start_new_session=True,
            )
        except OSError as error:
            os.close(self._data)
            os.close(self._chatter)
            raise CameraError(f"{self._name} cannot be started: {error.strerror}") from None
        finally:
            os.close(data_end)
            os.close(chatter_end)
        self._selector = selectors.PollSelector()
        self._selector.register(self._chatter, selectors.EVENT_READ)
        self._selector.register(self._data, selectors.EVENT_READ)

    def fill(self, buffer: memoryview, timeout_s: float) -> int:
        """Returns the bytes read: fewer than fit if the output ends or the source is closed."""
        deadline = time.monotonic() + timeout_s
        filled = 0
        while filled < len(buffer) and not self._stop.is_set():
            ready = [key.fd for key, _ in self._selector.select(_CHECK_STOP_S)]
            if self._chatter in ready:
                self._listen()
            if self._data in ready:
                count = os.readv(self._data, [buffer[filled:]])
                if not count:
                    break
                filled += count
            if filled < len(buffer) and time.monotonic() > deadline:
                raise CameraError(self.explain("gives no frame"))
        return filled

    @property
    def first_words(self) -> str:
        return self._first_words.decode(errors="replace")

    def explain(self, what_happened: str) -> str:
        """Adds its last error, or else its last line."""
        lines = self._said.decode(errors="replace").strip().splitlines()
        errors = [line for line in lines if "error" in line.lower()] or lines
        if not errors:
            return f"{self._name} {what_happened}"
        plain = re.sub(r"\x1b\[[0-9;]*m|[^ -~]", "", errors[-1])
        return f"{self._name} {what_happened}: {plain[-200:]}"

    def close(self) -> None:
        # With the pipe closed, a program that is stuck writing to it can end in good order.
        os.close(self._data)
        self._signal(signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_TERMINATE_S)
        self._signal(signal.SIGKILL)
        self._process.wait()
        os.close(self._chatter)

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, number)

    def _listen(self) -> None:
        heard = os.read(self._chatter, 1 << 16)
        if not heard:
            self._selector.unregister(self._chatter)
        self._said = (self._said + heard)[-2000:]
        self._first_words += heard[: 4000 - len(self._first_words)]
