"""From PyAV's pictures to frames."""

import av
import numpy as np

from penumbra.capture.frame import Frame, Pixels

_LUMA_FIRST = frozenset(
    {"gray", "nv12", "nv21", "yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj422p", "yuvj444p"}
)

_LARGEST_PIXELS = 8192 * 4320
TOO_LARGE = "larger than 8K (8192x4320)"
#: Makes a decoder refuse a larger picture before it takes memory for it.
DECODER_LIMITS = {"max_pixels": str(_LARGEST_PIXELS + 8192 * 64)}  # decoders pad their rows


def is_too_large(width: int, height: int) -> bool:
    return width * height > _LARGEST_PIXELS


def to_frame(picture: av.VideoFrame, t: float, pixel_aspect: float = 1.0) -> Frame:
    """Wrap a decoded picture, turned upright by its rotation tag, without copying its luma."""
    turns = round(picture.rotation / 90) % 4
    grey = picture if picture.format.name in _LUMA_FIRST else picture.reformat(format="yuv444p")
    plane = grey.planes[0]
    rows = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, abs(plane.line_size))
    luma = rows[:: -1 if plane.line_size < 0 else 1, : plane.width]

    def colour() -> Pixels:
        return np.ascontiguousarray(np.rot90(picture.to_ndarray(format="bgr24"), turns), np.uint8)

    return Frame(t, np.rot90(luma, turns), colour, 1 / pixel_aspect if turns % 2 else pixel_aspect)
