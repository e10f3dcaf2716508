"""Programs under measurement, and the loopback servers that they talk to."""

import ctypes
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import TypeVar

from tests.support.broker import Mosquitto, Subscriber

PROGRAMS = Path(__file__).with_name("programs")
PATIENCE_S = 60

_Self = TypeVar("_Self")


class Process:
    """Started at once, and killed at the end of `with`."""

    def __init__(self, *command: object) -> None:
        self._output = TemporaryFile()  # noqa: SIM115 - closed with the process
        self._command = list(map(str, command))
        self.started_at = time.monotonic()
        self._process = subprocess.Popen(self._command, stdout=self._output, stderr=self._output)

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        self._output.close()

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    @property
    def succeeded(self) -> bool:
        return self._process.poll() == 0

    @property
    def output(self) -> str:
        return Path(f"/proc/self/fd/{self._output.fileno()}").read_text(errors="replace")

    @property
    def cpu_s(self) -> float:
        """Of all its threads, in user and kernel mode. /proc would give only hundredths."""
        self.require(self.running, "ended early")
        clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self._process.pid, ctypes.byref(clock))
        return time.clock_gettime(clock.value)

    @property
    def peak_mb(self) -> float:
        """Resident memory, shared libraries included."""
        return self._megabytes("status", "VmHWM:")

    @property
    def resident_mb(self) -> float:
        return self._megabytes("status", "VmRSS:")

    def has_mapped(self, name: str) -> bool:
        return name in Path(f"/proc/{self._process.pid}/maps").read_text()

    def _megabytes(self, file: str, field: str) -> float:
        text = Path(f"/proc/{self._process.pid}/{file}").read_text()
        return int(text.partition(field)[2].split()[0]) * 1024 / 1e6

    @property
    def own_mb(self) -> float:
        """What one more such process would take: memory that no file backs."""
        return self._megabytes("status", "RssAnon:")

    def check_work(self) -> None:
        """Exit unless it did what it was measured for."""
        self.require(self.running, "ended early")

    def require(self, condition: object, otherwise: str) -> None:
        if not condition:
            sys.exit(f"{' '.join(self._command)}\n{otherwise}:\n{self.output[-2000:]}")

    def wait_until(self, condition: Callable[[], object], patience_s: float = PATIENCE_S) -> None:
        deadline = time.monotonic() + patience_s
        while not condition():
            if not self.running or time.monotonic() > deadline:
                self.require(condition(), "did not get there")
            time.sleep(0.02)


class Broker:
    """A Mosquitto, and all that a subscriber hears from it."""

    def __init__(self, url: str, subscriber: Subscriber) -> None:
        self.url, self.subscriber = url, subscriber

    def under(self, node: str, leaf: str) -> list[tuple[float, bytes]]:
        """Each message's monotonic time and payload."""
        return [(each.at, each.payload) for each in self.subscriber.on(f"{node}/{leaf}")]


@contextmanager
def mosquitto(folder: Path) -> Iterator[Broker]:
    with Mosquitto(folder) as server:
        yield Broker(server.url, server.subscribe("penumbra/#"))


@contextmanager
def rtsp_camera(video: Path) -> Iterator[str]:
    """Yields a URL at which each client is played the video from its start, in real time."""
    with Process("/usr/bin/python3", "-I", PROGRAMS / "rtsp_camera.py", video) as server:
        server.wait_until(lambda: "rtsp://" in server.output)
        yield server.output.split()[-1]
