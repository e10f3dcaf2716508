"""The camera, and whether this processor can keep up with it."""

import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from penumbra.capture.frame import Frame
from penumbra.capture.frame_rate import FrameGaps, may_be_idling
from penumbra.capture.health import PictureHealth
from penumbra.capture.sources import Source, open_source
from penumbra.doctor.finding import Finding
from penumbra.pipeline import Pipeline
from penumbra.recognition.model import Model
from penumbra.settings import Settings
from penumbra.vision.motion.salience import LiveSalience

_FIRST_FRAME_WITHIN_S = 25.0
_SAMPLE_S = 4.0
_LEAST_HZ, _GOOD_HZ = 4.5, 9.0
_ANALYSED_HZ = 10
_BUSY_FRAMES = 40
_TIGHT_LOAD, _OVERLOAD = 0.6, 0.9  # of one core
_LIGHT_REMEDIES = {
    "dark": "Add a night light, or use a NoIR camera with an infrared illuminator",
    "covered": "Uncover and clean the lens, and point it at the room",
}


@dataclass(frozen=True)
class Sample:
    """What a few seconds of the camera were like. Holds no picture."""

    shape: tuple[int, ...]
    rate_hz: float
    idles: bool  #: it was slow only as a smart codec is, while nothing moved
    sign: str | None
    load: float  #: of one core, for reading and decoding


def sample_camera(settings: Settings) -> Sample | Finding:
    with closing(open_source(settings)) as source:
        deadline = time.monotonic() + _FIRST_FRAME_WITHIN_S
        while not (source.problem or source.ended) and time.monotonic() < deadline:
            if frame := source.read(0.2):
                return _sample(source, frame)
        return Finding(
            "camera",
            "FAIL",
            f"No picture: {source.problem or 'it does not answer'}",
            "Check its cable and power, and the source, name and password in the settings",
        )


def judge_sample(sample: Sample) -> Iterator[Finding]:
    rows, columns = sample.shape
    yield Finding("camera", "ok", f"Gives pictures of {columns}x{rows}")
    yield judge_rate(sample.rate_hz, idles=sample.idles)
    if sample.sign in _LIGHT_REMEDIES:
        observed = f"Nothing can be made out: the picture is {sample.sign}"
        yield Finding("light", "FAIL", observed, _LIGHT_REMEDIES[sample.sign])
    else:
        yield Finding("light", "ok", "The room can be made out. Check again at night")


def judge_rate(rate_hz: float, *, idles: bool) -> Finding:
    observed = f"{rate_hz:.1f} frames a second"
    if rate_hz >= _GOOD_HZ:
        return Finding("frame-rate", "ok", observed)
    if idles:
        remedy = "That is enough if it speeds up for motion: try again while somebody walks about"
        return Finding("frame-rate", "warn", f"{observed} while nothing moves", remedy)
    remedy = "Set the camera to 10 or 15, and give it more light: many slow down in the dark"
    return Finding("frame-rate", "warn" if rate_hz >= _LEAST_HZ else "FAIL", observed, remedy)


def check_cpu(settings: Settings, model: Model, sample: Sample | None) -> Finding:
    """With a figure on the move, since the room may be empty just now."""
    rows, columns = sample.shape if sample else (480, 640)
    pipeline, spent_s = Pipeline(settings.remote, model), 0.0
    random = np.random.default_rng(0)
    room = random.integers(100, 140, (rows, columns), np.uint8)
    figure = random.integers(0, 80, (rows // 2, columns // 8), np.uint8)
    for number in range(_BUSY_FRAMES):
        luma, left = room.copy(), number * columns // (2 * _BUSY_FRAMES)
        luma[rows // 3 :, left:][: figure.shape[0], : figure.shape[1]] = figure
        began_s = time.process_time()
        pipeline.step(Frame(number / _ANALYSED_HZ, luma))
        spent_s += time.process_time() - began_s
    return judge_load(spent_s / _BUSY_FRAMES * _ANALYSED_HZ + (sample.load if sample else 0))


def judge_load(load: float) -> Finding:
    observed = f"A busy room takes {load:.0%} of one core"
    if load < _TIGHT_LOAD:
        return Finding("cpu", "ok", observed)
    remedy = "Use the camera's small stream, about 640x480 at 10 frames a second, or a faster board"
    return Finding("cpu", "warn" if load < _OVERLOAD else "FAIL", observed, remedy)


def _sample(source: Source, first: Frame) -> Sample:
    began_at, began_cpu_s = time.monotonic(), time.process_time()
    health, frames = PictureHealth(live=source.live), _Pace(first)
    health.push(first)
    while not source.ended and time.monotonic() - began_at < _SAMPLE_S:
        if frame := source.read(0.2):
            health.push(frame)
            frames.push(frame)
    elapsed_s = time.monotonic() - began_at
    load = (time.process_time() - began_cpu_s) / elapsed_s
    return Sample(first.luma.shape, frames.count / elapsed_s, frames.idle, health.sign, load)


class _Pace:
    """Counts frames, and judges the gaps between them as a running node does."""

    def __init__(self, first: Frame) -> None:
        self.count = 0
        self._last, self._has_idled = first, False
        self._salience, self._gaps = LiveSalience(), FrameGaps()

    @property
    def idle(self) -> bool:
        return self._has_idled and not self._gaps.any_lost

    def push(self, frame: Frame) -> None:
        last, self._last = self._last, frame
        self.count += 1
        # Only from then on, since the analysis would count as the camera's load.
        if not self._has_idled and may_be_idling(frame.t - last.t):
            self._has_idled = True
            self._salience.push(last)
            self._gaps.count(last.t)
        if self._has_idled and (salience := self._salience.push(frame)):
            self._gaps.count(frame.t, salience.grid)
