"""The grid of 4 x 4 pixels x 2 frames that all the work is done on."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from penumbra.capture.frame import Frame, Pixels
from penumbra.common.geometry import Box

SIDE = 4  #: pixels
DEPTH = 2  #: frames; together they are one plane of voxels
Mask = NDArray[np.bool_]

_MOST_WORKING_PIXELS = 480 * 272
_FEWEST_VOXELS, _MOST_VOXELS = 8, 256  # along one side


def colour_of(frame: Frame) -> Pixels:
    return frame.colour() if frame.colour else np.repeat(frame.luma[..., None], 3, axis=2)


def working_size(frame: Frame, most_pixels: int = _MOST_WORKING_PIXELS) -> tuple[int, int]:
    """(width, height) in square pixels and whole voxels; large frames are worked on shrunken."""
    height = min(frame.luma.shape[0], math.sqrt(most_pixels / frame.aspect))
    columns, rows = (
        min(max(round(side / SIDE), _FEWEST_VOXELS), _MOST_VOXELS)
        for side in (height * frame.aspect, height)
    )
    return columns * SIDE, rows * SIDE


def resized(picture: Pixels, size: tuple[int, int]) -> Pixels:
    """To (width, height): by averaging when it shrinks."""
    how = cv2.INTER_AREA if size[0] < picture.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(picture, size, interpolation=how), np.uint8)


def shrunk(picture: Pixels, factor: int) -> Pixels:
    """The mean colour of each square of `factor` pixels."""
    return resized(picture, (picture.shape[1] // factor, picture.shape[0] // factor))


def grey(picture: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), np.uint8)


def voxels_touching(pixels: Mask) -> Mask:
    return shrunk(pixels.astype(np.uint8) * 255, SIDE) > 0


def shifted(picture: Pixels, dx: float, dy: float) -> Pixels:
    shift = np.array([[1, 0, dx], [0, 1, dy]])
    moved = cv2.warpAffine(picture, shift, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(moved, np.uint8)


def stretched(mask: Mask, shape: tuple[int, ...]) -> Mask:
    """A mask at the size of a picture."""
    size = (shape[1], shape[0])
    return cv2.resize(mask.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT) > 0


def slices(box: Box, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The rows and columns of an array that `box` touches."""
    rows, columns = shape[:2]
    return (
        slice(*np.clip([math.floor(box.top * rows), math.ceil(box.bottom * rows)], 0, rows)),
        slice(
            *np.clip([math.floor(box.left * columns), math.ceil(box.right * columns)], 0, columns)
        ),
    )


def box_of(x: float, y: float, width: float, height: float, shape: tuple[int, ...]) -> Box:
    """From a rectangle in the rows and columns of an array."""
    rows, columns = shape[:2]
    return Box(x / columns, y / rows, (x + width) / columns, (y + height) / rows)
