"""From PyAV's pictures to frames."""

from typing import Any

import av
import numpy as np

from penumbra.capture.frame import Frame, Pixels

_PLANAR = (
    "gray",
    "nv12",
    "nv21",
    "yuv420p",
    "yuv422p",
    "yuv444p",
    "yuvj420p",
    "yuvj422p",
    "yuvj444p",
)
#: Bytes from one pixel's luma to the next in the first plane. USB cameras send yuyv422.
_LUMA_STEPS = dict.fromkeys(_PLANAR, 1) | {"yuyv422": 2}

LARGEST_PIXELS = 8192 * 4320
TOO_LARGE = "larger than 8K (8192x4320)"
#: Makes a decoder refuse a larger picture before it takes memory for it.
DECODER_LIMITS = {"max_pixels": str(LARGEST_PIXELS + 8192 * 64)}  # decoders pad their rows
#: For `av.open`. Before version 19, which has no such argument, a title in Latin-1 raises.
LENIENT_TITLES: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)


def prepare_decoder(stream: av.VideoStream) -> None:
    stream.codec_context.thread_count = 1
    stream.codec_context.options = dict(DECODER_LIMITS)


def is_too_large(stream: av.VideoStream, error: av.FFmpegError | None = None) -> bool:
    """By its header or, where the limit kept the size from being read, by the decoder's error."""
    pixels = stream.codec_context.width * stream.codec_context.height
    return pixels > LARGEST_PIXELS or (not pixels and isinstance(error, av.ArgumentError))


def to_frame(picture: av.VideoFrame, t: float, pixel_aspect: float = 1.0) -> Frame:
    """Wrap a decoded picture, turned upright by its rotation tag, without copying its luma."""
    turns = round(picture.rotation / 90) % 4
    step = _LUMA_STEPS.get(picture.format.name)
    grey, step = (picture, step) if step else (picture.reformat(format="yuv444p"), 1)
    plane = grey.planes[0]
    rows = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, abs(plane.line_size))
    luma = rows[:: -1 if plane.line_size < 0 else 1, : grey.width * step : step]

    def colour() -> Pixels:
        return np.ascontiguousarray(np.rot90(picture.to_ndarray(format="bgr24"), turns), np.uint8)

    upright = np.rot90(luma, turns) if turns else luma
    return Frame(t, upright, colour, 1 / pixel_aspect if turns % 2 else pixel_aspect)
