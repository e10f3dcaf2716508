"""Runs the synthesiser and the player, neither of which may hang the speaker."""

import os
import signal
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import BinaryIO

_LONGEST_COMPLAINT = 300
_DIE_WITHIN_S = 2.0


class ProgramError(Exception):
    """A speech or sound program has failed.

    `str()` finishes "The program ...", and holds no path. `complaint` is its standard error.
    """

    def __init__(self, problem: str, complaint: str = "") -> None:
        super().__init__(problem)
        self.complaint = complaint


class Programs:
    """Runs speech and sound programs, one at a time. `close` may come from another thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: subprocess.Popen[bytes] | None = None
        self._closed = False

    def run(
        self, command: Sequence[str], given: bytes, timeout_s: float, **environment: str
    ) -> bytes:
        """Return its standard output. Raises `ProgramError`."""
        # Files in memory, unlike pipes, cannot be held open by a child that it leaves behind.
        with _memory_file() as output, _memory_file() as errors:
            try:
                with self._lock:
                    if self._closed:
                        raise ProgramError("was not started, as the node is stopping")
                    self._running = process = subprocess.Popen(
                        command,
                        stdin=subprocess.PIPE,
                        stdout=output,
                        stderr=errors,
                        env=os.environ | environment,
                        start_new_session=True,  # so that its children can be stopped with it
                    )
                process.communicate(given, timeout_s)
            except OSError as error:
                raise ProgramError(f"cannot be started: {error.strerror}") from None
            except subprocess.TimeoutExpired:
                _kill(process)
                if process.stdin:
                    process.stdin.close()
                raise ProgramError("hung, and was stopped") from None
            finally:
                self._running = None
            if process.returncode:
                errors.seek(max(errors.seek(0, os.SEEK_END) - _LONGEST_COMPLAINT, 0))
                complaint = " ".join(errors.read().decode(errors="replace").split())
                raise ProgramError(f"ended with status {process.returncode}", complaint)
            output.seek(0)
            return output.read()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if process := self._running:
                _kill(process)


def _memory_file() -> BinaryIO:
    return os.fdopen(os.memfd_create("speech"), "w+b")


def _kill(process: "subprocess.Popen[bytes]") -> None:
    # A player that is stuck in a sound driver outlives even this signal.
    with suppress(OSError, subprocess.TimeoutExpired):
        os.killpg(process.pid, signal.SIGKILL)
        process.wait(_DIE_WITHIN_S)
