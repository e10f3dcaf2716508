"""Makes frames of a caller's NumPy arrays."""

from typing import Literal, get_args

import cv2
import numpy as np

from penumbra.capture.decoding import LARGEST_PIXELS, TOO_LARGE
from penumbra.capture.frame import Frame
from penumbra.common.errors import InputError

Channels = Literal["rgb", "bgr"]

_TO_GREY = {"rgb": cv2.COLOR_RGB2GRAY, "bgr": cv2.COLOR_BGR2GRAY}  # both pass over an alpha
_SHORTEST_SIDE = 16


def check_channels(channels: Channels | None) -> None:
    if channels not in (None, *get_args(Channels)):
        raise InputError(f"channels is {channels!r}", "Give 'rgb' or 'bgr', or leave it out")


def frame_of(pixels: object, t: float, channels: Channels | None) -> Frame:
    """Copy the picture's brightness, so that the caller may fill the array again."""
    if not isinstance(pixels, np.ndarray):
        raise InputError(f"The frame is a {type(pixels).__name__}", "Give a NumPy array")
    if pixels.dtype != np.uint8:
        raise InputError(
            f"The frame's dtype is {pixels.dtype}", "Scale it to 0..255, and make it uint8"
        )
    depth = pixels.shape[2] if pixels.ndim == 3 else 1
    if pixels.ndim not in (2, 3) or depth not in (1, 3, 4):
        raise InputError(
            f"The frame's shape is {pixels.shape}",
            "Give (rows, columns) for grey, or (rows, columns, 3) for colour",
        )
    rows, columns = pixels.shape[:2]
    if min(rows, columns) < _SHORTEST_SIDE:
        raise InputError(
            f"The frame's shape is {pixels.shape}",
            f"Give at least {_SHORTEST_SIDE} rows and columns",
        )
    if rows * columns > LARGEST_PIXELS:
        raise InputError(f"The frame is {TOO_LARGE}", "Scale it down")
    if depth == 1:
        return Frame(t, np.array(pixels.reshape(rows, columns), np.uint8, order="C"))
    if channels is None:
        raise InputError(
            "The frame is in colour, and the order of its channels is not stated",
            "Give channels='rgb', or channels='bgr' for frames from OpenCV",
        )
    grey = cv2.cvtColor(np.ascontiguousarray(pixels), _TO_GREY[channels])
    return Frame(t, np.asarray(grey, np.uint8))
