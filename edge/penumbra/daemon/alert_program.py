"""A program on the device that is told of each alert, for when the network cannot be."""

import json
import logging
import os
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from penumbra.common.errors import InputError
from penumbra.daemon.alert_queue import Alert, AlertQueue
from penumbra.settings import Settings

_log = logging.getLogger(__name__)

_FINISH_WITHIN_S = 5.0


class AlertProgram:
    """Runs the alert program from a thread, for one alert at a time: a modem cannot be shared."""

    def __init__(self, settings: Settings) -> None:
        self.problem: str | None = None  #: what went wrong in its last run
        self._command = settings.alert_program
        self._state_folder = settings.state_folder
        self._timeout_s = settings.alert_program_timeout_s
        self._queue = AlertQueue(settings.alert_program_events if self._command else ())
        self._news = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="alert program", daemon=True)
        self._running: subprocess.Popen[bytes] | None = None
        self._closing = self._closed = False
        if self._command:
            if not shutil.which(self._command[0]):
                raise InputError(
                    f"alert_program {self._command[0]!r} is missing or may not be run",
                    "Give its full path, and make it executable with chmod +x",
                )
            self._thread.start()

    @property
    def owed(self) -> list[dict[str, Any]]:
        """The alerts of open incidents that it has yet to pass on, to be told after a restart."""
        with self._news:
            return self._queue.owed

    def tell(self, events: Iterable[Mapping[str, Any]]) -> None:
        """Give it every event, so that it knows which incidents have ended. Never waits."""
        with self._news:
            for event in events:
                self._queue.add(event)
                self._news.notify()

    def close(self) -> None:
        """Give it a moment for what is due, and leave no process behind."""
        if not self._command:
            return
        with self._news:
            self._closing = True
            self._news.notify()
        self._thread.join(_FINISH_WITHIN_S)
        with self._news:
            self._closed = True
        if process := self._running:
            _kill(process)

    def _work(self) -> None:
        while alert := self._next():
            problem = self._run(json.dumps(alert.event).encode() + b"\n")
            if problem and (problem != self.problem or not alert.failures):
                _log.error("The alert program %s %s", self._command[0], problem)
            self.problem = problem
            with self._news:
                self._queue.report(alert, time.monotonic(), failed=problem is not None)

    def _next(self) -> Alert | None:
        with self._news:
            while not (alert := self._queue.due(time.monotonic())) and not self._closing:
                self._news.wait(self._queue.rest_s(time.monotonic()))
            return None if self._closed else alert

    def _run(self, alert: bytes) -> str | None:
        """Returns what went wrong."""
        try:
            with subprocess.Popen(
                self._command,
                # Libraries such as lgpio write into the working folder.
                cwd=None if os.access(".", os.W_OK) else self._state_folder,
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
