"""Does each video ring alike when looks and second checks come late, as they do in `run`?

A simulation: frames come in the node's batches, and each model takes a set time for an answer.
"""

import argparse
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from tqdm import tqdm

from penumbra.capture.frame import Frame
from penumbra.contract.event_types import STARTS_RINGING
from penumbra.pipeline import Pipeline
from penumbra.recognition.model import Model
from penumbra.settings import RemoteSettings
from penumbra.vision.bodies.looker import Looker
from penumbra.vision.checks.checker import Checker
from penumbra_calibration.evaluation.ringing import HOLD_S, RememberingEncoder
from penumbra_calibration.evaluation.trials import Trial, held, trials_in

#: A look as estimated for a Pi 4, and a guess at a second check there.
LOOK_S, CHECK_S = 0.5, 3.0


class SlowThread(ThreadPoolExecutor):
    """Does one job after another, by a clock that it is told."""

    def __init__(self, takes_s: float) -> None:
        self._takes_s, self._now, self._free_at = takes_s, 0.0, 0.0
        self._jobs: deque[tuple[float, Future[Any], Callable[..., Any]]] = deque()

    def submit(self, job: Callable[..., Any], /, *_: Any, **__: Any) -> Future[Any]:
        self._free_at = max(self._free_at, self._now) + self._takes_s
        self._jobs.append((self._free_at, Future(), job))
        return self._jobs[-1][1]

    def reach(self, now: float) -> None:
        self._now = now
        while self._jobs and self._jobs[0][0] <= now:
            _, future, job = self._jobs.popleft()
            future.set_result(job())


def _frames(trial: Trial) -> Iterator[Frame]:
    for frame in trial.frames():
        yield frame
    yield from held(frame, HOLD_S)


def rings(trial: Trial, model: Model, new_looker: Callable[[], Looker]) -> tuple[bool, bool]:
    """With answers at once, and with late ones."""
    late, threads = new_looker(), (SlowThread(LOOK_S), SlowThread(CHECK_S))
    late.looks._thread, late.checks._thread = threads
    nodes = [Pipeline(RemoteSettings(), model, looker=each) for each in (new_looker(), late)]
    rang, batch_ends_t = [False, False], -1.0
    for frame in _frames(trial):
        if frame.t > batch_ends_t:
            batch_ends_t = frame.t + nodes[1].latest.hold_s
            for thread in threads:
                thread.reach(batch_ends_t)
        for index, node in enumerate(nodes):
            if not rang[index]:
                rang[index] = any(e.event_type in STARTS_RINGING for e in node.step(frame).events)
        if all(rang):
            break
    return rang[0], rang[1]


def main(folder: Path) -> None:
    model, encoder, checker = Model(), RememberingEncoder(), Checker(keep=True)
    trials, differ = trials_in(folder), 0
    for trial in tqdm(trials, unit="video", leave=False):
        at_once, late = rings(trial, model, lambda: Looker(encoder, checker=checker))
        if at_once != late:
            differ += 1
            tqdm.write(f"{trial.name} rings only with {'late' if late else 'prompt'} answers")
    print(f"{differ} of {len(trials)} videos differ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.late_answers", description=__doc__)
    parser.add_argument("folder", type=Path, help="of videos")
    main(parser.parse_args().folder)
