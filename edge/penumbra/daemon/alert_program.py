"""A program on the device that is told of each alert, for when the network cannot be."""

import json
import logging
import os
import queue
import shutil
import signal
import subprocess
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from penumbra.errors import InputError
from penumbra.settings import Settings

_log = logging.getLogger(__name__)

_MOST_WAITING = 20
_FINISH_WITHIN_S = 5.0


class AlertProgram:
    """Runs it from a thread, for one alert at a time: a modem cannot be shared."""

    def __init__(self, settings: Settings) -> None:
        self.failing = False  #: whether its last run went wrong
        self._command = settings.alert_program
        self._event_types = settings.alert_program_events if self._command else ()
        self._timeout_s = settings.alert_program_timeout_s
        self._waiting: queue.Queue[bytes | None] = queue.Queue()
        self._thread = threading.Thread(target=self._work, name="alert program", daemon=True)
        self._running: subprocess.Popen[bytes] | None = None
        self._closed = False
        if self._command:
            if not shutil.which(self._command[0]):
                raise InputError(
                    f"alert_program {self._command[0]!r} is missing or may not be run",
                    "Give its full path, and make it executable with chmod +x",
                )
            self._thread.start()

    def tell(self, event: Mapping[str, Any]) -> None:
        """Never waits. If the program cannot keep up, the oldest alert gives way."""
        if event["event_type"] not in self._event_types:
            return
        if self._waiting.qsize() >= _MOST_WAITING:
            with suppress(queue.Empty):
                self._waiting.get_nowait()
        self._waiting.put(json.dumps(event).encode() + b"\n")

    def close(self) -> None:
        """Give it a moment for what is waiting, and leave no process behind."""
        if not self._command:
            return
        self._waiting.put(None)
        self._thread.join(_FINISH_WITHIN_S)
        self._closed = True
        if process := self._running:
            _kill(process)

    def _work(self) -> None:
        while (alert := self._waiting.get()) and not self._closed:
            problem = self._run(alert)
            if problem:
                _log.error("The alert program %s %s", self._command[0], problem)
            self.failing = problem is not None

    def _run(self, alert: bytes) -> str | None:
        """Returns what went wrong."""
        try:
            with subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                start_new_session=True,  # so that its children can be stopped with it
            ) as process:
                self._running = process
                try:
                    process.communicate(alert, self._timeout_s)
                except subprocess.TimeoutExpired:
                    _kill(process)
                    return f"was stopped after {self._timeout_s:g} s"
                finally:
                    self._running = None
        except OSError as error:
            return f"cannot be started: {error.strerror}"
        return f"ended with status {process.returncode}" if process.returncode else None


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL)
