"""Prints the tables of docs/performance.md. Arguments: the video, and the peers' folder."""

import compileall
import os
import platform
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

import penumbra
from benchmarks import delays, growth, kernel, peers, stages
from benchmarks.footage import falls, scenes_from
from benchmarks.processes import mosquitto, rtsp_camera


def main(data: Path, peers_folder: Path, folder: Path) -> None:
    scenes = scenes_from(data)
    usual = scenes[len(scenes) // 2]
    print(
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"load {os.getloadavg()[0]:.1f} at the start",
        flush=True,
    )
    compileall.compile_dir(penumbra.__path__[0], quiet=1)  # as an installation would have
    videos = {scene.name: scene.encode(folder, peers.VIDEO_S) for scene in scenes}
    with mosquitto(folder) as broker:
        peers.report(videos, peers_folder, broker, folder)
        with rtsp_camera(videos[usual.name]) as url:
            delays.report(url, falls(data) if data.is_dir() else [], broker, folder)
        stages.report(videos)
        growth.report(usual, broker, folder)
    kernel.report(scenes)


cv2.setNumThreads(1)  # as in the daemon
with TemporaryDirectory() as scratch:
    main(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))
