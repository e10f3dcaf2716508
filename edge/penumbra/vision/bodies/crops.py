"""Cuts the grey squares that the encoder is shown. Training and the node share it."""

from collections.abc import Sequence

import cv2
import numpy as np

from penumbra.capture.frame import Frame, Pixels
from penumbra.common.geometry import Box
from penumbra.vision.bodies.encoder import SIDE

_SHORTER_SIDE = 240  # pixels that looks are cut from
_CONTEXT = 1.6  # a body alone does not show what it lies on
_LEAST_SIDE = 0.4  # of the picture's shorter side
_LEAST_RANGE = 24.0  # grey levels; less is not stretched to full range, since it is mostly noise
_LEAST_BRIGHTNESS = 45
_LEAST_CLARITY = 12  # range over grain


def picture_of(frame: Frame) -> Pixels:
    """With square pixels, and of one size whatever the camera gives."""
    rows = round(_SHORTER_SIDE / min(frame.aspect, 1))
    size, luma = (round(rows * frame.aspect), rows), frame.luma
    while luma.shape[0] >= 2 * rows:  # exact halving costs far less than a general area filter
        luma = np.asarray(cv2.resize(luma, None, fx=0.5, fy=0.5), np.uint8)
    if luma is not frame.luma and luma.shape == size[::-1]:
        return luma
    return np.asarray(cv2.resize(luma, size), np.uint8)


def square_around(box: Box, aspect: float, context: float = _CONTEXT) -> Box:
    """Square on the screen, and inside the picture as far as it fits."""
    length = max(box.width * aspect, box.height)
    shorter = min(aspect, 1)
    side = max(min(max(context * length, _LEAST_SIDE * shorter), shorter), min(1.05 * length, 1.4))
    (x, y), width = box.centre, side / aspect
    left, top = _inside(x - width / 2, width), _inside(y - side / 2, side)
    return Box(left, top, left + width, top + side)


def cut(picture: Pixels, square: Box, outside: float = 0) -> Pixels:
    rows, columns = picture.shape
    left, top, right, bottom = np.multiply(square.edges, (columns, rows, columns, rows))
    scale = SIDE / (bottom - top)
    if scale < 0.75:
        picture = np.asarray(cv2.GaussianBlur(picture, (0, 0), 0.35 / scale), np.uint8)
    across = SIDE / (right - left)
    warp = np.array(
        [[across, 0, (0.5 - left) * across - 0.5], [0, scale, (0.5 - top) * scale - 0.5]]
    )
    return np.asarray(cv2.warpAffine(picture, warp, (SIDE, SIDE), borderValue=(outside,)), np.uint8)


def crop(picture: Pixels, square: Box) -> Pixels:
    """Stretched to full range, with its shadows lifted if most of it is dark."""
    return _stretched(_part(picture, square))


def crop_of_mean(pictures: Sequence[Pixels], square: Box) -> tuple[Pixels, bool]:
    """The `crop` of their mean, and whether a person would show in it."""
    total = np.add.reduce(pictures, dtype=np.uint16)
    part = _part(np.asarray(cv2.convertScaleAbs(total, alpha=1 / len(pictures)), np.uint8), square)
    return _stretched(part), _is_clear(part)


def _part(picture: Pixels, square: Box) -> Pixels:
    inside = min(square.left, square.top) > 0.02 and max(square.right, square.bottom) < 0.98
    return cut(picture, square, 0 if inside else float(np.median(picture[::8, ::8])))


def _stretched(part: Pixels) -> Pixels:
    darkest, middle, brightest = np.percentile(part[::2, ::2], (0.5, 50, 98))
    span = max(brightest - darkest, _LEAST_RANGE)
    gamma = np.log(0.45) / np.log(np.clip((middle - darkest) / span, 0.2, 0.45))
    tones = 10 + 225 * np.clip((np.arange(256) - darkest) / span, 0, 1.08) ** gamma
    return np.asarray(cv2.LUT(part, tones.astype(np.uint8)), np.uint8)


def _inside(start: float, length: float) -> float:
    return min(max(start, min(0, 1 - length)), max(0, 1 - length))


def is_clear(picture: Pixels, square: Box) -> bool:
    """Whether there is light and contrast enough that a person would show."""
    return _is_clear(_part(picture, square))


def _is_clear(whole: Pixels) -> bool:
    part = whole[::2, ::2]
    smooth = np.asarray(cv2.blur(part, (3, 3)), np.float32)
    darkest, brightest = np.percentile(smooth, (2, 98))
    grain = np.median(np.abs(part - smooth))
    return bool(brightest >= _LEAST_BRIGHTNESS and brightest - darkest >= _LEAST_CLARITY * grain)
