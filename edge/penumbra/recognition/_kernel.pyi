import numpy as np
from numpy.typing import NDArray

_Map = NDArray[np.uint8]
_Edges = tuple[float, float, float, float]

CELLS: int
BINS: int
HOGS_PER_SLICE: int
HISTORY_STEPS: int
WINDOW_STEPS: int
LAG_STEPS: int
COURSE_LENGTH: int

def extend_trail(earlier: _Map, grid: _Map, /) -> bytearray: ...
def blobs(trail: _Map, aspect: float, /) -> list[tuple[_Edges, float, bytearray]]: ...
def cut_out(grid: _Map, cells: NDArray[np.bool_], /) -> tuple[bytearray, tuple[float, ...]]: ...
def course(
    shapes: bytes, aspect: float, /
) -> tuple[float, _Edges, tuple[_Edges, _Edges, _Edges], bytes] | None: ...
def hogs(maps: tuple[_Map, ...], slice_lengths: bytes, box: _Edges, /) -> bytearray: ...
