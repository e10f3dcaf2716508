"""CPU time of each stage of the pipeline, at the camera's pace.

Pace matters: between frames the caches grow cold, and a frame costs far more than at full speed.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from unittest.mock import patch

from benchmarks.footage import RATE_HZ, Scene
from benchmarks.tables import ms, print_table
from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra.pipeline import Pipeline
from penumbra.recognition.model import Model
from penumbra.settings import RemoteSettings
from penumbra.vision.bodies.encoder import Encoder
from penumbra.vision.bodies.looker import Looker
from penumbra.vision.checks.checker import Checker

_FRAMES = 20 * RATE_HZ  # from one look at a person on the floor to the next

DECODING = "Decoding"
_TIMED = {
    "Picture health": "penumbra.capture.health.PictureHealth.push",
    "Salience": "penumbra.vision.motion.salience.LiveSalience.push",
    "Tracks": "penumbra.recognition.tracks.Tracker.step",
    "HOG-S and shape": "penumbra.recognition.windows.describe",
    "Model": "penumbra.recognition.model.Model.classify",
    "Still body": "penumbra.vision.bodies.still_bodies.StillBodies.push",
    "Looks": "penumbra.vision.bodies.looker.Looker.ask",
    "Second checks": "penumbra.vision.bodies.looker.Looker.check",
    "Decisions and care": "penumbra.pipeline.Pipeline.step",
}
STAGES = (DECODING, *_TIMED)


class _Stopwatch:
    """Each stage's own time, without that of the stages that it calls."""

    def __init__(self) -> None:
        self.spent_s: dict[str, float] = defaultdict(float)
        self._inner_s = 0.0

    def timed(self, stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*arguments: object, **options: object) -> Any:
            earlier_s, began_s = self._inner_s, time.thread_time()
            result = function(*arguments, **options)
            whole_s = time.thread_time() - began_s
            self.spent_s[stage] += whole_s - (self._inner_s - earlier_s)
            self._inner_s = earlier_s + whole_s
            return result

        return wrapper


def stage_seconds(video: Path, skipped: int, count: int) -> dict[str, float]:
    """For each of `count` frames, after `skipped` at full speed."""
    looker = Looker(Encoder(), checker=Checker(threads=1))  # so that this thread's time is all
    pipeline = Pipeline(RemoteSettings(), Model(), live=True, looker=looker)
    watch = _Stopwatch()
    frames: Iterator[Frame] = iter(VideoFile(video))
    for _ in range(skipped):
        pipeline.step(next(frames))
    with ExitStack() as stack:
        for stage, name in _TIMED.items():
            stack.enter_context(patch(name, watch.timed(stage, resolve_name(name))))
        for _ in range(count):
            time.sleep(1 / RATE_HZ)
            pipeline.step(watch.timed(DECODING, next)(frames))
    return {stage: watch.spent_s[stage] / count for stage in STAGES}


def report(scenes: Sequence[Scene], folder: Path) -> None:
    spent = [
        stage_seconds(each.video(folder), each.span.warm_up_s * RATE_HZ, _FRAMES) for each in scenes
    ]
    rows = ([stage, *(ms(each[stage]) for each in spent)] for stage in STAGES)
    print_table("Stages", ["CPU a frame, ms", *(each.name.capitalize() for each in scenes)], rows)
