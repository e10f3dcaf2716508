"""The kernel, and the signs that `health` carries."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from penumbra.doctor.finding import Finding
from penumbra.system.board_readings import BoardReadings
from penumbra.vision.motion.entropy import AVAILABLE_PATHS, weighted_entropy

_LEAST_FREE_MB = 50
_WARM_C = 75


def check_kernel() -> Finding:
    previous, current = np.random.default_rng(0).integers(0, 256, (2, 256, 256), np.uint8)
    portable = weighted_entropy(previous, current, path="portable")
    path = AVAILABLE_PATHS[-1]
    if not portable.any() or not np.array_equal(weighted_entropy(previous, current), portable):
        return Finding("kernel", "FAIL", f"The {path} path gives wrong results", "Install again")
    if path == "portable":
        remedy = "It works, but slowly: heed the cpu check"
        return Finding("kernel", "warn", "This processor has neither NEON nor AVX2", remedy)
    return Finding("kernel", "ok", f"The {path} path gives the same bits as the portable one")


def judge_signs(signs: BoardReadings, state_folder: Path) -> Iterator[Finding]:
    yield _throttling(signs)
    if signs["clock_synchronised"]:
        yield Finding("clock", "ok", "Synchronised")
    else:
        observed = "Not synchronised, so alerts may carry a wrong time and TLS may fail"
        yield Finding("clock", "warn", observed, "Run: sudo timedatectl set-ntp true")
    if signs["swap_safe"]:
        yield Finding("swap", "ok", "The node's memory cannot be swapped to a disk")
    else:
        remedy = "Turn swap off, or use the installed service and check it with sudo"
        yield Finding("swap", "FAIL", "Pictures could be swapped to a disk", remedy)
    yield _disk(signs, state_folder)


def _throttling(signs: BoardReadings) -> Finding:
    heat_c = signs["temperature_c"]
    heat = "" if heat_c is None else f" at {heat_c:.0f} C"
    cool_it = "Fit a heat sink, and keep the board out of the sun"
    if signs["under_voltage"]:
        remedy = "Use the board's official power supply, without an extension to its cable"
        return Finding("throttling", "FAIL", "The supply voltage is too low", remedy)
    if signs["throttled"]:
        return Finding("throttling", "FAIL", f"The processor is slowed down{heat}", cool_it)
    if heat_c is not None and heat_c >= _WARM_C:
        return Finding("throttling", "warn", f"Close to being slowed down{heat}", cool_it)
    if signs["throttled"] is None:
        return Finding("throttling", "skip", "This machine does not report it")
    return Finding("throttling", "ok", f"Full speed{heat}")


def _disk(signs: BoardReadings, folder: Path) -> Finding:
    free_mb = signs["disk_free_mb"] or 0
    if not signs["disk_writable"]:
        observed = f"{folder} cannot be written, so alerts would not outlast a restart"
        remedy = "Check its owner. A card that has turned read-only must be replaced"
        return Finding("disk", "FAIL", observed, remedy)
    if free_mb < _LEAST_FREE_MB:
        remedy = "Make room, for one with: sudo journalctl --vacuum-size=50M"
        return Finding("disk", "FAIL", f"Only {free_mb} MB are free for {folder}", remedy)
    return Finding("disk", "ok", f"{free_mb} MB are free for {folder}")
