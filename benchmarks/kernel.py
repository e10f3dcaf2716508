"""Each path of the entropy kernel against the literal FFT, on real 256x256 frames."""

import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice, pairwise
from pathlib import Path

import cv2
import numpy as np

from benchmarks.footage import Scene, scenes_from
from benchmarks.tables import print_table
from penumbra.capture.frame import Pixels
from penumbra.vision.motion.entropy import AVAILABLE_PATHS, UNITS_PER_BIT, weighted_entropy
from penumbra.vision.motion.reference import reference_entropy
from penumbra.vision.motion.salience_map import SIZE

_TARGET = 150
_FRAMES, _EVERY, _REPEATS = 200, 25, 20

Pair = tuple[Pixels, Pixels]


def grey_frames(scene: Scene, count: int) -> list[Pixels]:
    greys = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in islice(scene.pictures(), count))
    return [np.asarray(cv2.resize(grey, (SIZE, SIZE)), np.uint8) for grey in greys]


def _seconds_each(form: Callable[[Pixels, Pixels], object], pairs: Sequence[Pair]) -> float:
    began_s = time.thread_time()
    for pair in pairs:
        form(*pair)
    return (time.thread_time() - began_s) / len(pairs)


def _measure(pairs: list[Pair]) -> tuple[float, list[float], float]:
    """Seconds for the reference and for each path, and the largest error in bits."""
    errors = (weighted_entropy(*pair) / UNITS_PER_BIT - reference_entropy(*pair) for pair in pairs)
    error_bits = max(np.abs(error).max() for error in errors)
    paths = (partial(weighted_entropy, path=path) for path in AVAILABLE_PATHS)
    paths_s = [_seconds_each(path, pairs * _REPEATS) for path in paths]
    return _seconds_each(reference_entropy, pairs), paths_s, error_bits


def report(scenes: Sequence[Scene]) -> float:
    """Returns the default path's least speed-up on the real frames."""
    noise = np.random.default_rng(0).integers(0, 256, (3, SIZE, SIZE), np.uint8)
    real = {
        scene.name: _measure(list(pairwise(grey_frames(scene, _FRAMES)))[::_EVERY])
        for scene in scenes
    }
    results = real | {"random pixels": _measure(list(pairwise(noise)))}
    print_table(
        "The entropy kernel",
        ["Frames", "FFT, ms", *(f"{path}, ms" for path in AVAILABLE_PATHS), "Largest error, bit"],
        (
            [name, f"{fft_s * 1000:.0f}"]
            + [f"{path_s * 1000:.3f} ({fft_s / path_s:.0f}x)" for path_s in paths_s]
            + [f"{error_bits:.4f}"]
            for name, (fft_s, paths_s, error_bits) in results.items()
        ),
    )
    return min(fft_s / paths_s[-1] for fft_s, paths_s, _ in real.values())


if __name__ == "__main__" and report(scenes_from(Path(sys.argv[1]))) < _TARGET:
    sys.exit(f"The kernel is less than {_TARGET} times as fast as the reference")
