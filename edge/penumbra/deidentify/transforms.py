"""The paper's four transforms, at its own scale."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from penumbra.capture.frame import Pixels
from penumbra.deidentify import _kernels
from penumbra.deidentify.voxels import DEPTH, SIDE

#: Gives so many bytes. Only tests pass anything but `os.urandom`.
RandomBytes = Callable[[int], bytes]

_CONTRAST_KEPT, _BOOST = 0.25, 96


def exponential_blur(voxels: Pixels, frames_away: NDArray[np.floating], reach: int) -> Pixels:
    """One frame from the mean colours of the voxels round it (eq. 4, where `reach` is a).

    `voxels` is planes x rows x columns x 3, and `frames_away` how far off each plane's middle is.
    The weights are a Gaussian over a cube, so each axis is done on its own.
    """
    in_time = _weight(frames_away, reach)
    plane = np.tensordot((in_time / in_time.sum()).astype(np.float32), voxels, 1)
    rows, columns = plane.shape[:2]
    channels = _spread(rows, reach) @ plane.transpose(2, 0, 1) @ _spread(columns, reach).T
    return np.ascontiguousarray(np.rint(channels).transpose(1, 2, 0), np.uint8)


def frames_from_planes(frame_in_plane: int, reach: int) -> NDArray[np.floating]:
    """From a frame to the middles of the planes within `reach` of its own."""
    return np.arange(-reach, reach + 1) * DEPTH + (DEPTH - 1) / 2 - frame_in_plane


def line_integral(picture: Pixels, box: tuple[float, float, float, float], length: int) -> Pixels:
    """Average along lines 2 * `length` long, in a saddle laid over (x, y, width, height)."""
    x, y, width, height = box
    saddle = x + width / 2, y + height / 2, width, height
    smeared = _kernels.line_integral(picture.tobytes(), picture.shape[1], saddle, length)
    return np.frombuffer(smeared, np.uint8).reshape(picture.shape)


def compress_intensity(picture: Pixels) -> Pixels:
    """Squeeze skin and clothes of every colour towards one grey."""
    return np.asarray(np.rint(picture * _CONTRAST_KEPT + _BOOST), np.uint8)


def random_low_pass(picture: Pixels, random_bytes: RandomBytes) -> Pixels:
    """A kernel from the pool for each pixel, so that there is no one blur to estimate and undo."""
    rows, columns = picture.shape[:2]
    filtered = _kernels.random_low_pass(
        picture.tobytes(), columns, KERNEL_POOL.tobytes(), random_bytes(rows * columns)
    )
    return np.frombuffer(filtered, np.uint8).reshape(picture.shape)


def _weight(distance: NDArray[np.floating], reach: int) -> NDArray[np.floating]:
    return np.asarray(np.exp(-np.square(distance) / (8 * reach**2)))


def _spread(voxels: int, reach: int) -> NDArray[np.float32]:
    """Pixels x voxels: what each voxel gives to each pixel, along one axis."""
    pixel, voxel = np.arange(voxels * SIDE)[:, None], np.arange(voxels)
    weights = _weight(pixel - (voxel * SIDE + (SIDE - 1) / 2), reach)
    weights *= abs(pixel // SIDE - voxel) <= reach
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def _kernel(sigma_x: float, sigma_y: float, centre_x: float, centre_y: float) -> Pixels:
    y, x = np.mgrid[-2:3, -2:3]
    bell = np.exp(-(((x - centre_x) / sigma_x) ** 2 + ((y - centre_y) / sigma_y) ** 2) / 2)
    taps = np.rint(256 * bell / bell.sum())
    taps[2, 2] += 256 - taps.sum()
    return np.asarray(taps, np.uint8)


#: 16 kernels of 5 x 5 taps in 256ths. They are off centre, or they would agree on smooth pictures.
KERNEL_POOL = np.array(
    [
        _kernel(sigma_x, sigma_y, centre_x, centre_y)
        for sigma_x in (1.0, 1.6)
        for sigma_y in (1.0, 1.6)
        for centre_x in (-0.5, 0.5)
        for centre_y in (-0.5, 0.5)
    ]
)
