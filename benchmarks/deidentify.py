"""The speed and memory of `penumbra anonymize` at 320x240, from file to file, on one core."""

import resource
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
from threadpoolctl import threadpool_limits

from penumbra.anonymizer.files import anonymize_file
from penumbra.anonymizer.output import VIDEO_FORMATS, writing
from penumbra.capture.file import VideoFile
from penumbra.deidentify.methods import RECIPES, SALIENCE
from penumbra.deidentify.voxels import colour_of, resized

_SIZE = (320, 240)
_FRAMES = 300


def transcode(source: VideoFile, target: Path, repeats: int = 1) -> int:
    count = 0
    with writing(target, VIDEO_FORMATS[".mp4"], source.rate_hz) as writer:
        for _ in range(repeats):
            for frame in islice(source, _FRAMES):
                writer.write(count / source.rate_hz, resized(colour_of(frame), _SIZE), 1.0)
                count += 1
        writer.finish()
    return count


def peak_memory_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main(source: Path, folder: Path) -> None:
    short, long, out = (folder / f"{name}.mp4" for name in ("short", "long", "out"))
    transcode(VideoFile(source), short)
    start_s = time.process_time()
    frames = transcode(VideoFile(short), out)
    plain_s = time.process_time() - start_s

    print("| Method | Frames a second of CPU time | Times a plain transcode |\n|---|---|---|")
    for method in (SALIENCE, "silhouette", "blur", "lic", "lic-blur"):
        start_s = time.process_time()
        anonymize_file(VideoFile(short), out, RECIPES.get(method))
        spent_s = time.process_time() - start_s
        print(f"| {method} | {frames / spent_s:.0f} | {spent_s / plain_s:.1f} |")

    short_mb = peak_memory_mb()
    transcode(VideoFile(short), long, repeats=8)
    anonymize_file(VideoFile(long), out, RECIPES["lic-blur"])
    print(f"\nPeak memory: {short_mb:.0f} MB, and {peak_memory_mb():.0f} MB for 8 times the length")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with TemporaryDirectory() as scratch, threadpool_limits(1):
        main(Path(sys.argv[1]), Path(scratch))
