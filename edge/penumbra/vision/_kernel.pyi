"""See `entropy.h`, `salience.h` and `room.h` in `firmware/`. Arrays must be contiguous."""

import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

_Levels = NDArray[np.float32]
_Mask = NDArray[np.bool_]

SCRATCH_BYTES: int

def path_available(path: int, /) -> bool: ...
def weighted_entropy(
    previous: MatLike, current: MatLike, width: int, path: int, /
) -> bytearray: ...
def sample(
    luma: MatLike, shape: tuple[int, ...], doubled: bool, path: int, /
) -> tuple[bytearray, bytearray, int, float]: ...
def strong_steps(
    previous_coarse: MatLike, current_coarse: MatLike, logarithms: _Levels, step: float, /
) -> int: ...
def light_changed(previous_coarse: MatLike, current_coarse: MatLike, /) -> bool: ...
def background(
    current: MatLike, lowest: MatLike, highest: MatLike, coarse: MatLike, path: int, /
) -> tuple[float, float]: ...
def motion(
    current: MatLike,
    lowest: MatLike,
    highest: MatLike,
    least: float,
    per_edge: float,
    gain: float,
    scratch: bytearray,
    path: int,
    /,
) -> bytearray: ...
def above_floor(
    bits: bytearray, floor: bytearray, fixed_floor: float, maps: int, path: int, /
) -> tuple[bytearray, bytearray]: ...
def soften(fine: MatLike, path: int, /) -> bytearray: ...
def room_compare(
    room: bytearray,
    levels: _Levels,
    taken: _Mask,
    margin: float,
    least: float,
    most: float,
    path: int,
    /,
) -> tuple[bytearray, bytearray, float, float, int, int]: ...
def room_learn(
    room: bytearray,
    step: _Levels,
    differs: _Mask,
    held: _Mask,
    differing_rate: float,
    rate: float,
    path: int,
    /,
) -> None: ...
def room_outline(
    cells: _Mask, levels: _Levels, room: _Levels, step: _Levels, /
) -> tuple[float, float, float, float]: ...
def room_changed(levels: _Levels, earlier: _Levels, cells: _Mask, threshold: float, /) -> float: ...
