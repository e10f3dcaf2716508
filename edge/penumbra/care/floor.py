"""The stored model of the floor: where feet walk, and how tall a person looks there."""

from collections.abc import Callable
from functools import partial

from penumbra.care.person_size import PersonSize
from penumbra.care.state import FLOOR_BANDS, FLOOR_CELLS, SavedFloor
from penumbra.care.tuning import ASSUMED_STATURE, SMALLEST
from penumbra.common.geometry import Box

_FEWEST_STEPS, _MOST_STEPS = 10, 200
_SEED_STEPS = 20  # how many steps calibration counts for
_EDGE = 0.97
_TRODDEN_STEPS, _FULL_CELL = 2, 255
_UNTRODDEN = bytes(range(_TRODDEN_STEPS))


class Floor:
    """Learns the floor from walks, starting from what calibration measured."""

    def __init__(self, saved: SavedFloor | None = None) -> None:
        self.seed: PersonSize | None = None
        saved = saved or SavedFloor()
        self._heights, self._steps = list(saved.heights), list(saved.steps)
        self._feet = bytearray.fromhex(saved.feet)  # steps on each cell, row by row

    def saved(self) -> SavedFloor:
        feet = self._feet.hex()
        return SavedFloor(heights=tuple(self._heights), steps=tuple(self._steps), feet=feet)

    def cells_later(self) -> Callable[[], list[tuple[int, int]]]:
        """Gives the column and row of each cell on which feet have been until now."""
        return partial(_trodden, bytes(self._feet))

    def measure(self, walker: Box) -> None:
        if walker.bottom > _EDGE:
            return  # the feet are out of the picture
        band = _index(walker.bottom, FLOOR_BANDS)
        self._steps[band] = steps = min(self._steps[band] + 1, _MOST_STEPS)
        self._heights[band] += (walker.height - self._heights[band]) / steps
        stature = self.stature_at(walker.bottom) or walker.height
        # Behind a bed or a table, the lowest part that shows is no foot.
        if walker.height >= 0.85 * stature and walker.height > 2 * walker.width:
            row = _index(walker.bottom - 0.04 * walker.height, FLOOR_CELLS)
            cell = row * FLOOR_CELLS + _index(walker.centre[0], FLOOR_CELLS)
            self._feet[cell] = min(self._feet[cell] + 1, _FULL_CELL)

    def stature_at(self, row: float) -> float | None:
        """None where nobody has walked as far off: a person might look any size there."""
        seeded = self.seed.height_at(row) if self.seed else None
        for band in range(_index(row, FLOOR_BANDS), -1, -1):
            if (steps := self._steps[band]) >= _FEWEST_STEPS:
                height = self._heights[band]
                weight = _SEED_STEPS / (_SEED_STEPS + steps)
                return height if seeded is None else height + weight * (seeded - height)
        return seeded

    def fits_person(self, length: float, row: float) -> bool:
        """Whether something so long, in picture heights, with its foot at `row`, may be one."""
        stature = self.stature_at(row)
        if stature is None:
            walked = zip(self._heights, self._steps, strict=True)
            stature = min([ASSUMED_STATURE, *(h for h, steps in walked if steps >= _FEWEST_STEPS)])
        # Whoever reaches out of the top of the picture may be of any height.
        return length >= SMALLEST * min(stature, max(row, ASSUMED_STATURE))

    def is_under(self, box: Box) -> bool:
        """Whether feet have been where the middle of the box is. Its foot may be before a chair."""
        left, right = box.left + 0.1 * box.width, box.right - 0.1 * box.width
        edges = (left, box.top + 0.3 * box.height, right, box.bottom - 0.35 * box.height)
        first, top, last, bottom = [_index(edge, FLOOR_CELLS) for edge in edges]
        rows = range(top * FLOOR_CELLS, (bottom + 1) * FLOOR_CELLS, FLOOR_CELLS)
        feet = b"".join([self._feet[row + first : row + last + 1] for row in rows])
        return bool(feet.translate(None, _UNTRODDEN))


def _trodden(feet: bytes) -> list[tuple[int, int]]:
    cells = (cell for cell, steps in enumerate(feet) if steps >= _TRODDEN_STEPS)
    return [(cell % FLOOR_CELLS, cell // FLOOR_CELLS) for cell in cells]


def _index(fraction: float, count: int) -> int:
    return min(max(int(fraction * count), 0), count - 1)
