"""The vital signs that `health` carries and `doctor` judges."""

import os
import shutil
import time
from pathlib import Path
from typing import TypedDict

from penumbra.system import board
from penumbra.system.clock import clock_is_synchronised
from penumbra.system.kernel_files import own_memory_kb
from penumbra.system.secrecy import swap_is_safe
from penumbra.vision.motion.entropy import AVAILABLE_PATHS


class BoardReadings(TypedDict):
    cpu_percent: float  #: of one core, by this process, since the last reading
    memory_mb: float
    temperature_c: float | None
    throttled: bool | None
    under_voltage: bool | None
    disk_free_mb: int | None
    disk_writable: bool
    swap_safe: bool
    clock_synchronised: bool
    kernel_path: str


class BoardMeter:
    """Reads the board's load, heat and disk. It writes nothing, to spare the card."""

    def __init__(self, state_dir: Path) -> None:
        self._state_dir = state_dir.absolute()
        self._last = time.monotonic(), time.process_time()

    def read(self) -> BoardReadings:
        then, cpu_then = self._last
        now, cpu_now = self._last = time.monotonic(), time.process_time()
        # A state folder that is yet to be made is judged by where it will be.
        folder = next(filter(os.path.exists, (self._state_dir, *self._state_dir.parents)))
        return BoardReadings(
            cpu_percent=round(100 * (cpu_now - cpu_then) / max(now - then, 0.01), 1),
            memory_mb=round(own_memory_kb("VmRSS") / 1024, 1),
            temperature_c=board.temperature_c(),
            throttled=board.throttled(),
            under_voltage=board.under_voltage(),
            disk_free_mb=_free_mb(folder),
            disk_writable=folder.is_dir() and os.access(folder, os.W_OK),
            swap_safe=swap_is_safe(),
            clock_synchronised=clock_is_synchronised(),
            kernel_path=AVAILABLE_PATHS[-1],
        )


def _free_mb(folder: Path) -> int | None:
    try:
        return shutil.disk_usage(folder).free >> 20
    except OSError:
        return None
