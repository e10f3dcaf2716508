"""See `firmware/entropy.h` and `firmware/salience.h`. Arrays must be contiguous."""

from cv2.typing import MatLike

SCRATCH_BYTES: int

def path_available(path: int, /) -> bool: ...
def weighted_entropy(
    previous: MatLike, current: MatLike, width: int, path: int, /
) -> bytearray: ...
def resize(luma: MatLike, shape: tuple[int, ...], path: int, /) -> bytearray: ...
def brightness(frame: MatLike, path: int, /) -> tuple[bytearray, int]: ...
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
    bits: bytearray, floor: bytearray, fixed_floor: float, path: int, /
) -> tuple[bytearray, bytearray]: ...
def soften(fine: MatLike, path: int, /) -> bytearray: ...
