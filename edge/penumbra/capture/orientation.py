"""Cameras that are mounted on their side, upside down or behind a mirror."""

from dataclasses import replace

import numpy as np

from penumbra.capture.frame import Frame, Pixels
from penumbra.capture.settings import CameraSettings


def orient(frame: Frame, settings: CameraSettings) -> Frame:
    """Turn, then flip, without copying the luma."""
    if not (settings.rotation or settings.flip_horizontal or settings.flip_vertical):
        return frame

    def upright(pixels: Pixels) -> Pixels:
        turned = np.rot90(pixels, -settings.rotation // 90)
        return turned[
            :: -1 if settings.flip_vertical else 1, :: -1 if settings.flip_horizontal else 1
        ]

    colour = frame.colour
    return replace(
        frame,
        luma=upright(frame.luma),
        colour=None if colour is None else lambda: np.ascontiguousarray(upright(colour())),
        pixel_aspect=1 / frame.pixel_aspect if settings.rotation % 180 else frame.pixel_aspect,
    )
