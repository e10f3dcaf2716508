"""`penumbra.salience`: the anonymous maps of motion in a video."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from penumbra.api.options import FilePath, settings_from
from penumbra.api.stream import Stream
from penumbra.capture.arrays import Channels
from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra.capture.health import PictureHealth
from penumbra.capture.orientation import orient
from penumbra.common.errors import InputError
from penumbra.deidentify.featureless import featureless
from penumbra.settings import Settings
from penumbra.vision.motion.salience import LiveSalience


@dataclass(frozen=True, eq=False)
class Salience:
    """The motion at one moment, as the set-up page shows it."""

    t: float
    grid: NDArray[np.uint8] = field(repr=False)  #: 64 x 64, on a fixed scale; 0 is still
    aspect: float  #: the picture's width over its height
    disturbed: bool  #: the whole picture changed, as under a lamp, so `grid` is blank


def salience(
    source: FilePath | Iterable[tuple[NDArray[np.uint8], float]],
    *,
    channels: Channels | None = None,
    config: FilePath | None = None,
    **settings: object,
) -> Iterator[Salience]:
    """Yield about ten maps a second, of a video file or of pairs of a frame and its time."""
    chosen, stream = settings_from(config, settings), Stream(channels)
    if isinstance(source, str | os.PathLike):
        return _maps(VideoFile(os.fspath(source)), stream, chosen)
    return _maps(_frames(source, stream), stream, chosen)


def _frames(pairs: Iterable[tuple[NDArray[np.uint8], float]], stream: Stream) -> Iterator[Frame]:
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError("A frame came without its time", "Give pairs of (frame, seconds)")
        yield stream.frame(*pair)


def _maps(frames: Iterable[Frame], stream: Stream, settings: Settings) -> Iterator[Salience]:
    picture, live = PictureHealth(live=False), LiveSalience(settings.motion_sensitivity)
    for frame in (orient(each, settings) for each in frames):
        picture.push(frame)
        if found := live.push(frame, turning=picture.aim.turning):
            t = round(found.t + stream.origin_s, 6)
            yield Salience(t, featureless(found.grid), found.aspect, found.disturbed)
