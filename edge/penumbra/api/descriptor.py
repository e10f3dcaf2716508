"""`penumbra.hogs`: the descriptor as it was published."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from penumbra.api.options import FilePath
from penumbra.capture.arrays import Channels, check_channels, frame_of
from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra.common.errors import InputError
from penumbra.vision.motion.paper_hogs import clip_hogs

_MOST_FRAMES = 5000  # of 92 KB each


def hogs(
    source: FilePath | Iterable[NDArray[np.uint8]], *, channels: Channels | None = None
) -> NDArray[np.float32]:
    """Return HOG-S of a video file or of frames: 23,040 values for each frame after the second."""
    check_channels(channels)
    if isinstance(source, str | os.PathLike):
        return clip_hogs(_checked(VideoFile(os.fspath(source))))
    return clip_hogs(_checked(frame_of(each, 0, channels) for each in source))


def _checked(frames: Iterable[Frame]) -> Iterator[Frame]:
    stream, shapes = iter(frames), set()
    for frame in islice(stream, _MOST_FRAMES):
        shapes.add(frame.luma.shape)
        if len(shapes) > 1:
            raise InputError("The frames change their size", "Give frames of one size")
        yield frame
    if next(stream, None):
        raise InputError(
            f"The clip has over {_MOST_FRAMES} frames", "Cut it into clips of one action each"
        )
