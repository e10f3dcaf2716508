"""A program on the device that is told of each alert, for when the network cannot be."""

import json
import logging
import os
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
_OPENING = ("fall_confirmed", "inactivity", "help")
_FINISH_WITHIN_S = 5.0


class AlertProgram:
    """Runs it from a thread, for one alert at a time: a modem cannot be shared."""

    def __init__(self, settings: Settings) -> None:
        self.failing = False  #: whether its last run went wrong
        self._command = settings.alert_program
        self._event_types = settings.alert_program_events if self._command else ()
        self._timeout_s = settings.alert_program_timeout_s
        self._waiting: list[Mapping[str, Any]] = []
        self._news = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="alert program", daemon=True)
        self._running: subprocess.Popen[bytes] | None = None
        self._closing = False
        if self._command:
            if not shutil.which(self._command[0]):
                raise InputError(
                    f"alert_program {self._command[0]!r} is missing or may not be run",
                    "Give its full path, and make it executable with chmod +x",
                )
            self._thread.start()

    def tell(self, event: Mapping[str, Any]) -> None:
        """Never waits. If the program cannot keep up, new incidents go first and are kept."""
        if event["event_type"] not in self._event_types:
            return
        with self._news:
            self._waiting.append(event)
            self._waiting.sort(key=lambda each: each["event_type"] not in _OPENING)
            if len(self._waiting) > _MOST_WAITING:
                self._waiting.remove(min(self._waiting, key=lambda e: e["event_type"] in _OPENING))
            self._news.notify()

    def close(self) -> None:
        """Give it a moment for what is waiting, and leave no process behind."""
        if not self._command:
            return
        with self._news:
            self._closing = True
            self._news.notify()
        self._thread.join(_FINISH_WITHIN_S)
        with self._news:
            self._waiting.clear()
        if process := self._running:
            _kill(process)

    def _work(self) -> None:
        while event := self._next():
            problem = self._run(json.dumps(event).encode() + b"\n")
            if problem:
                _log.error("The alert program %s %s", self._command[0], problem)
            self.failing = problem is not None

    def _next(self) -> Mapping[str, Any] | None:
        with self._news:
            self._news.wait_for(lambda: self._waiting or self._closing)
            return self._waiting.pop(0) if self._waiting else None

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
