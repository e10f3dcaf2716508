"""Programs under measurement, and the loopback servers that they talk to."""

import ctypes
import getpass
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryFile
from typing import TypeVar

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion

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

    def __init__(self, port: int) -> None:
        self.client = mqtt.Client(CallbackAPIVersion.VERSION2)
        self.url = f"mqtt://127.0.0.1:{port}"
        self.heard: list[tuple[float, str, bytes]] = []  #: monotonic time, topic, payload

    def under(self, node: str, leaf: str) -> list[tuple[float, bytes]]:
        wanted = f"penumbra/{node}/{leaf}"
        return [(at, payload) for at, topic, payload in list(self.heard) if topic == wanted]


@contextmanager
def mosquitto(folder: Path) -> Iterator[Broker]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    config = folder / "mosquitto.conf"
    config.write_text(
        f"user {getpass.getuser()}\nlistener {port} 127.0.0.1\nallow_anonymous true\n"
        "set_tcp_nodelay true\n"
    )
    broker, subscribed = Broker(port), SimpleQueue[bool]()
    client = broker.client
    client.on_subscribe = lambda *_: subscribed.put(True)
    client.on_message = lambda _client, _data, message: broker.heard.append(
        (time.monotonic(), message.topic, bytes(message.payload))
    )
    with Process("mosquitto", "-c", config) as server:
        server.wait_until(lambda: " running" in server.output)
        client.connect("127.0.0.1", port)
        client.subscribe("penumbra/#", qos=1)
        client.loop_start()
        subscribed.get(timeout=PATIENCE_S)
        try:
            yield broker
        finally:
            client.disconnect()
            client.loop_stop()


@contextmanager
def rtsp_camera(video: Path) -> Iterator[str]:
    """Yields a URL at which each client is played the video from its start, in real time."""
    with Process("/usr/bin/python3", "-I", PROGRAMS / "rtsp_camera.py", video) as server:
        server.wait_until(lambda: "rtsp://" in server.output)
        yield server.output.split()[-1]
