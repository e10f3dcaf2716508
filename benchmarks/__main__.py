"""Prints the tables of docs/internals/performance.md."""

import argparse
import compileall
import os
import platform
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

import penumbra
from benchmarks import delays, growth, kernel, peers, stages
from benchmarks.footage import SHORT, falls, scenes_from
from benchmarks.processes import mosquitto, rtsp_camera


def main(data: Path, peers_folder: Path, folder: Path, *, only_motion: bool) -> None:
    scenes = scenes_from(data)
    usual = next(scene for scene in scenes if scene.span == SHORT)
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"load {os.getloadavg()[0]:.1f} at the start",
        flush=True,
    )
    compileall.compile_dir(penumbra.__path__[0], quiet=1)  # as an installation would have
    with mosquitto(folder) as broker:
        peers.report(scenes, peers_folder, broker, folder, with_pose=not only_motion)
        if only_motion:
            return
        with rtsp_camera(usual.video(folder)) as url:
            delays.report(url, falls(data) if data.is_dir() else [], broker, folder)
        stages.report(scenes, folder)
        growth.report(usual, broker, folder)
    kernel.report(scenes)


parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("data", type=Path, help="the folder of data sets, or one video")
parser.add_argument("peers", type=Path, help="the folder with Motion and MediaPipe")
parser.add_argument("--only-motion", action="store_true", help="only compare with Motion")
arguments = parser.parse_args()
cv2.setNumThreads(0)  # as in the daemon
with TemporaryDirectory() as scratch:
    main(arguments.data, arguments.peers, Path(scratch), only_motion=arguments.only_motion)
