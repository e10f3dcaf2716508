"""The whole daemon against Motion and MediaPipe Pose, on the same video."""

from collections.abc import Mapping
from pathlib import Path

from benchmarks.footage import VGA
from benchmarks.processes import PROGRAMS, Broker, Process, rtsp_camera
from benchmarks.tables import ms, print_table
from benchmarks.watchers import WARM_UP_S, Cost, Daemon, Motion, costs, decoder

_SECONDS = 30
VIDEO_S = WARM_UP_S + _SECONDS + 3

_OURS, _MOTION, _DECODER = "Penumbra", "Motion", "Python that only decodes"
_POSE = "MediaPipe Pose, without decoding"


def _watch(video: Path, peers: Path, broker: Broker, folder: Path) -> dict[str, Cost]:
    with (
        rtsp_camera(video) as url,
        Daemon(url, broker, folder) as ours,
        Motion(peers, url, VGA, folder) as motion,
        decoder(url) as bare,
    ):
        found = costs({_OURS: ours, _MOTION: motion, _DECODER: bare}, _SECONDS)
    with Process(peers / "pose/bin/python", "-I", PROGRAMS / "pose.py", video) as pose:
        pose.wait_until(lambda: "result" in pose.output)
        frame_s = float(pose.output.partition("result")[2].split()[0])
        return found | {_POSE: Cost(frame_s, pose.peak_mb, pose.own_mb)}


def report(videos: Mapping[str, Path], peers: Path, broker: Broker, folder: Path) -> None:
    scenes = [_watch(video, peers, broker, folder) for video in videos.values()]
    by_program = {name: [each[name] for each in scenes] for name in scenes[0]}
    rows = [
        [name, *(ms(cost.frame_s) for cost in found), f"{max(c.peak_mb for c in found):.0f}"]
        for name, found in by_program.items()
    ]
    to_motion = [each[_OURS].frame_s / each[_MOTION].frame_s for each in scenes]
    to_pose = [
        each[_POSE].frame_s / (each[_OURS].frame_s - each[_DECODER].frame_s) for each in scenes
    ]
    rows.append(["**Penumbra over Motion**", *(f"{each:.2f}" for each in to_motion), ""])
    rows.append(
        ["**Penumbra after decoding, over Pose**", *(f"1/{each:.0f}" for each in to_pose), ""]
    )
    header = ["CPU a frame, ms", *map(str.capitalize, videos), "Peak memory, MB"]
    print_table("Against Motion and MediaPipe Pose", header, rows)
