"""The whole daemon against Motion and MediaPipe Pose, on the same video."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.footage import LONG, VGA, Scene
from benchmarks.processes import PROGRAMS, Broker, Process, rtsp_camera
from benchmarks.tables import ms, print_table
from benchmarks.watchers import Cost, Daemon, Motion, costs, decoder

_OURS, _WITHOUT_ENCODER = "Penumbra", "Penumbra without the encoder"
_MOTION, _DECODER = "Motion", "Python that only decodes"
_POSE = "MediaPipe Pose, without decoding"

#: By program and scene.
_Costs = dict[tuple[str, str], Cost]


def _watch(scenes: Sequence[Scene], peers: Path, broker: Broker, folder: Path) -> _Costs:
    """All programs watch at once, and so meet the same load. The scenes have one span."""
    with ExitStack() as stack:
        urls = {each.name: stack.enter_context(rtsp_camera(each.video(folder))) for each in scenes}
        watchers: dict[tuple[str, str], Process] = {}
        for scene, url in urls.items():
            for name, looks in (_OURS, True), (_WITHOUT_ENCODER, False):
                daemon = Daemon(url, broker, folder, looks=looks)
                watchers[name, scene] = stack.enter_context(daemon)
            watchers[_MOTION, scene] = stack.enter_context(Motion(peers, url, VGA, folder))
            watchers[_DECODER, scene] = stack.enter_context(decoder(url))
        return costs(watchers, scenes[0].span)


def _pose(video: Path, peers: Path) -> Cost:
    with Process(peers / "pose/bin/python", "-I", PROGRAMS / "pose.py", video) as pose:
        pose.wait_until(lambda: "result" in pose.output)
        frame_s = float(pose.output.partition("result")[2].split()[0])
        return Cost(frame_s, pose.peak_mb, pose.own_mb)


def report(
    scenes: Sequence[Scene], peers: Path, broker: Broker, folder: Path, *, with_pose: bool
) -> None:
    # The long scenes are cheap ones, and share their five minutes.
    long = [scene for scene in scenes if scene.span == LONG]
    found = _watch(long, peers, broker, folder) if long else {}
    for scene in scenes:
        if scene not in long:
            found |= _watch([scene], peers, broker, folder)
        if with_pose:
            found[_POSE, scene.name] = _pose(scene.video(folder), peers)

    rows, spent_s = [], {}
    for program in dict.fromkeys(program for program, _ in found):
        own = [found[program, scene.name] for scene in scenes]
        spent_s[program] = np.array([cost.frame_s for cost in own])
        peak_mb = max(cost.peak_mb for cost in own)
        rows.append([program, *map(ms, spent_s[program]), f"{peak_mb:.0f}"])
    to_motion = spent_s[_OURS] / spent_s[_MOTION]
    rows.append(["**Penumbra over Motion**", *(f"{each:.2f}" for each in to_motion), ""])
    if with_pose:
        to_pose = spent_s[_POSE] / (spent_s[_OURS] - spent_s[_DECODER])
        title = "**Penumbra after decoding, over Pose**"
        rows.append([title, *(f"1/{each:.0f}" for each in to_pose), ""])
    header = ["CPU a frame, ms", *(scene.name.capitalize() for scene in scenes), "Peak memory, MB"]
    print_table(
        "Against Motion and MediaPipe Pose" if with_pose else "Against Motion", header, rows
    )
