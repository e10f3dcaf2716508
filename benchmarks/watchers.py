"""The daemon and its peers, each watching the same RTSP camera at the same time."""

import json
import secrets
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from benchmarks.footage import RATE_HZ, Span
from benchmarks.processes import PROGRAMS, Broker, Process

_Key = TypeVar("_Key")

# It detects, and neither records nor serves. The rest are its defaults.
_MOTION_SETTINGS = """
daemon off
log_level 6
netcam_url {url}
width {width}
height {height}
framerate {rate_hz}
picture_output off
movie_output off
webcontrol_port 0
stream_port 0
target_dir {folder}
"""


@dataclass(frozen=True)
class Cost:
    frame_s: float  #: CPU time for each frame that the camera sent
    peak_mb: float
    own_mb: float


class Daemon(Process):
    def __init__(self, source: object, broker: Broker, folder: Path, *, looks: bool = True) -> None:
        self.node, self._broker, self._looks = secrets.token_hex(4), broker, looks
        config = folder / f"{self.node}.toml"
        config.write_text(f"encoder = {str(looks).lower()}")
        flags = ["--source", source, "--broker", broker.url, "--node", self.node]
        flags += ["--state-dir", folder / self.node, "--config", config]
        super().__init__(sys.executable, "-m", "penumbra", "run", *flags)

    def heard(self, leaf: str) -> list[tuple[float, bytes]]:
        return self._broker.under(self.node, leaf)

    def check_work(self) -> None:
        self.require(self.heard("health"), "sent no health")
        health = json.loads(self.heard("health")[-1][1])
        self.require(health["fps"] > 0.95 * RATE_HZ, f"analysed {health['fps']} frames a second")
        self.require(health["encoder"] == self._looks, "could not use the encoder")
        self.require("second_check" not in health["faults"], "could not use the second check")


class Motion(Process):
    def __init__(self, peers: Path, url: str, size: tuple[int, int], folder: Path) -> None:
        config = folder / f"motion-{secrets.token_hex(4)}.conf"
        config.write_text(
            _MOTION_SETTINGS.format(
                url=url, width=size[0], height=size[1], rate_hz=RATE_HZ, folder=folder
            )
        )
        super().__init__(peers / "motion/usr/bin/motion", "-n", "-c", config)

    def check_work(self) -> None:
        self.require("connected" in self.output, "did not connect to the camera")


def decoder(url: str) -> Process:
    return Process(sys.executable, PROGRAMS / "decode_only.py", url)


def costs(watchers: Mapping[_Key, Process], span: Span) -> dict[_Key, Cost]:
    time.sleep(span.warm_up_s)
    began_at = time.monotonic()
    before_s = {name: watcher.cpu_s for name, watcher in watchers.items()}
    time.sleep(span.measured_s)
    frames = (time.monotonic() - began_at) * RATE_HZ
    found = {
        name: Cost((watcher.cpu_s - before_s[name]) / frames, watcher.peak_mb, watcher.own_mb)
        for name, watcher in watchers.items()
    }
    for watcher in watchers.values():
        watcher.check_work()
    return found
