"""Resident memory of `penumbra run` at rest after a second check, and at its peak."""

import argparse
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.footage import scenes_from
from benchmarks.processes import mosquitto, rtsp_camera
from benchmarks.tables import print_table
from benchmarks.watchers import Daemon
from penumbra.vision.checks.checker import checker_path

_VIDEO_S, _SETTLING_S, _MEASURED_S = 90, 20, 10


def main(data: Path, folder: Path) -> None:
    scenes = scenes_from(data)
    scene = next((each for each in scenes if each.name == "person at rest"), scenes[0])
    with (
        mosquitto(folder) as broker,
        rtsp_camera(scene.encode(folder, _VIDEO_S)) as url,
        Daemon(url, broker, folder) as node,
    ):
        node.wait_until(lambda: node.heard("availability"))
        node.wait_until(lambda: node.has_mapped(checker_path().stem))
        time.sleep(_SETTLING_S)
        samples = []
        for _ in range(_MEASURED_S):
            samples.append(node.resident_mb)
            time.sleep(1)
        row = [scene.name.capitalize(), f"{median(samples):.0f}", f"{node.peak_mb:.0f}"]
    print_table("Memory", ["Scene", "At rest after a second check, MB", "Peak, MB"], [row])


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.memory", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets, or one video")
    with TemporaryDirectory() as scratch:
        main(parser.parse_args().data, Path(scratch))
