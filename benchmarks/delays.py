"""How long the node takes to come online, and an alert to reach a subscriber."""

import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.processes import PROGRAMS, Broker, Process
from benchmarks.tables import print_table
from benchmarks.watchers import Daemon

_STARTS = 5
_BEFORE_IMPACT_S, _AFTER_IMPACT_S = 4.0, 3.0


def _start_s(url: str, broker: Broker, folder: Path) -> float:
    with Daemon(url, broker, folder) as daemon:
        daemon.wait_until(lambda: daemon.heard("availability"))
        return daemon.heard("availability")[0][0] - daemon.started_at


def _resolve_incidents(broker: Broker, resolved: set[str]) -> None:
    """A hundred incidents left open would not be like any home."""
    for _, payload in broker.under("stamped", "fall")[-1:]:
        if (incident := json.loads(payload)["incident"]) and incident not in resolved:
            resolved.add(incident)
            command = {"command": "resolve", "incident": incident}
            broker.subscriber.publish("penumbra/stamped/command", command, wait=False)


def _alerts_s(
    falls: Sequence[tuple[Path, float]], broker: Broker, folder: Path
) -> tuple[list[float], list[float]]:
    """Each `fall_suspected` from its deciding frame, and each clip's first from the impact."""
    clips = [
        each
        for path, impact_s in falls
        for each in (path, max(impact_s - _BEFORE_IMPACT_S, 0), impact_s + _AFTER_IMPACT_S)
    ]
    resolved: set[str] = set()
    (state := folder / "stamped").mkdir()
    with Process(sys.executable, PROGRAMS / "stamped_node.py", broker.url, state, *clips) as node:
        while node.running:
            _resolve_incidents(broker, resolved)
            time.sleep(0.05)
        node.require(node.succeeded, "failed")
        lines = (line.split() for line in node.output.splitlines())
        frames = np.array([words[1:] for words in lines if words[:1] == ["frame"]], float)
    from_frame_s: list[float] = []
    from_impact_s: dict[int, float] = {}
    for heard_at, payload in broker.under("stamped", "event"):
        event = json.loads(payload)
        if event["event_type"] == "fall_suspected":
            index = np.abs(frames[:, 0] - event["t"]).argmin()
            _, began_at, clip, clip_t = frames[index]
            from_frame_s.append(heard_at - began_at)
            # A clip that ends too soon is decided by the first frame of the next.
            if index and frames[index - 1, 2] == clip:
                delay_s = clip_t - falls[int(clip)][1] + from_frame_s[-1]
                from_impact_s.setdefault(int(clip), delay_s)
    return from_frame_s, list(from_impact_s.values())


def report(url: str, falls: Sequence[tuple[Path, float]], broker: Broker, folder: Path) -> None:
    starts_s = [_start_s(url, broker, folder) for _ in range(_STARTS)]
    rows = [["Start to `online`", *_spread(starts_s)]]
    if falls:
        from_frame_s, from_impact_s = _alerts_s(falls, broker, folder)
        rows.append(["Deciding frame to subscriber", *_spread(from_frame_s)])
        rows.append(["Impact to subscriber", *_spread(from_impact_s)])
    header = ["Delay", "Samples", "Median, ms", "99th percentile, ms"]
    print_table("Delays", header, rows)


def _spread(seconds: Sequence[float]) -> list[str]:
    return [str(len(seconds)), *(f"{1000 * each:.0f}" for each in np.percentile(seconds, [50, 99]))]
