"""Runs a container's programs, and keeps a note of their health for the container's check.

Docker restarts nothing that merely hangs, and an add-on has one container for the whole home.
"""

import logging
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from penumbra.container.service import Service
from penumbra.container.volume import Volume

_log = logging.getLogger(__name__)

WELL = "All is running."  # container/health-check looks for it
_TURN_S = 0.25
_NOTE_EVERY_S = 15
_OPTIONS_AGAIN_S = 30


class Supervisor:
    """With no names it runs all that has settings, also what `setup` adds later."""

    def __init__(self, volume: Volume, names: Sequence[str], scratch: Path) -> None:
        self._volume = volume
        self._units = [volume.unit_named(name) for name in names]
        self._scratch = scratch
        self._services: dict[str, Service] = {}
        self._options = _Options() if volume.options.exists() else None
        volume.run.mkdir(parents=True, exist_ok=True)

    def attend(self) -> str:
        """Return what is wrong, with a line for each program, or `WELL`."""
        units = self._units or self._volume.configured_units()
        # Until `setup` has run, it waits with the first camera, so that `setup` finds it there.
        units = units or [self._volume.unit_named("main")]
        for unit in units:
            if unit not in self._services:
                self._services[unit] = Service(self._volume, unit, self._scratch)
            self._services[unit].attend()
        for unit in self._services.keys() - units:
            self._services.pop(unit).close()
        troubles = [f"{unit}: {s.trouble}" for unit, s in self._services.items() if s.trouble]
        if self._options and not self._options.attend():
            troubles.append("The add-on's options are not in force yet. See its log.")
        return "\n".join(troubles) or WELL

    def close(self) -> None:
        """The broker goes last, so that the nodes can say goodbye."""
        if self._options:
            self._options.close()
        services = sorted(self._services.values(), key=lambda each: each.unit, reverse=True)
        for service in services[:-1]:
            service.stop()
        for service in services:
            service.close()


class _Options:
    """Applies the add-on's options beside the running cameras, and again until that succeeds."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._start_at = 0.0

    def attend(self) -> bool:
        if self._process and self._process.poll():
            self._process, self._start_at = None, time.monotonic() + _OPTIONS_AGAIN_S
        if not self._process and time.monotonic() >= self._start_at:
            command = [sys.executable, "-m", "penumbra", "container", "--apply-options"]
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL)
        return self._process is not None and self._process.returncode == 0

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


def supervise(volume: Volume, names: Sequence[str]) -> None:
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    note, noted, note_at = Path(tempfile.gettempdir(), "penumbra-health"), "", 0.0
    with tempfile.TemporaryDirectory() as scratch:
        supervisor = Supervisor(volume, names, Path(scratch))
        try:
            while not stopping.is_set():
                health = supervisor.attend()
                if health != noted:
                    _log.info("%s", health.replace("\n", "; "))
                if health != noted or time.monotonic() > note_at:
                    (draft := Path(scratch, "health")).write_text(f"{health}\n")
                    draft.replace(note)
                    noted, note_at = health, time.monotonic() + _NOTE_EVERY_S
                time.sleep(_TURN_S)
        finally:
            note.unlink(missing_ok=True)
            supervisor.close()
