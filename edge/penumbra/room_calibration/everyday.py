"""Where somebody went during calibration, and how tall they looked there."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from penumbra.care.person_size import PersonSize
from penumbra.common.geometry import Box
from penumbra.recognition.observation import Detection, Observation
from penumbra.room_calibration.empty_room import MOTION_BITS
from penumbra.room_calibration.outlines import Cells
from penumbra.vision.motion.salience_map import GRID, RATE_HZ

_WALK = "walk"
_MOST_SIGHTINGS = 6000
_LEAST_SIGHTINGS = 30
_EDGE = 1 / GRID
_BANDS = 8
_LEAST_DEPTH = 0.05  # of the picture, between the furthest and the nearest feet
#: A person's height over the camera's. This one is for a camera at eye level: from any higher,
#: people shrink less with distance, so nobody far away is taken for a pet.
_SAFE_SLOPE = 1.0
_STEEPEST_SLOPE = 2.5
_TOUCHING_SHARE = 0.1
_MOST_OF_A_BODY = 0.6
_LEAST_VISITS = 5
_LEAST_SECONDS_ALONE = 3
_ALONE_SHARE = 0.3


class EverydayMotion:
    def __init__(self) -> None:
        self.alarms = 0  #: how often it was taken for a fall
        self._sightings: deque[Detection] = deque(maxlen=_MOST_SIGHTINGS)
        #: For each map in which somebody walked: their boxes, and the cells that stirred.
        self._walks: deque[tuple[list[Box], Cells]] = deque(maxlen=_MOST_SIGHTINGS // 5)

    def push(self, observation: Observation, excess_bits: NDArray[np.float32] | None) -> None:
        walkers = [each.box for each in observation.detections if each.label == _WALK]
        if walkers and excess_bits is not None:
            self._walks.append((walkers, excess_bits > MOTION_BITS))
        self.alarms += len(observation.falls)
        self._sightings.extend(each for each in observation.detections if each.label)

    def person_size(self, apart_from: Cells) -> PersonSize | None:
        """None if too little walking was seen from head to foot."""
        boxes = [
            box
            for box in (each.box for each in self._sightings if each.label == _WALK)
            if box.top >= _EDGE and _share_within(box, apart_from) < _TOUCHING_SHARE
        ]
        return _fit(boxes) if len(boxes) >= _LEAST_SIGHTINGS else None

    def kept_moving(self, cells: Cells) -> bool:
        """Whether these cells went on stirring while somebody walked elsewhere."""
        stirred = [
            bool(moving[cells].any())
            for walkers, moving in self._walks
            if any(not _share_within(box, cells) for box in walkers)
        ]
        by_second = [any(stirred[at : at + RATE_HZ]) for at in range(0, len(stirred), RATE_HZ)]
        return sum(by_second) >= max(_LEAST_SECONDS_ALONE, _ALONE_SHARE * len(by_second))

    def happened_in(self, cells: Cells) -> bool:
        """Whether feet, or most of a body, were there. People on a television never leave it."""
        outsiders = {each.track for each in self._sightings if not _share_within(each.box, cells)}
        visits = sum(
            bool(cells[_cell(each.box.bottom - _EDGE), _cell(each.box.centre[0])])
            or _share_within(each.box, cells) > _MOST_OF_A_BODY
            for each in self._sightings
            if each.track in outsiders
        )
        return visits >= _LEAST_VISITS


def _fit(boxes: Sequence[Box]) -> PersonSize:
    """A line by medians, since a box often misses a head or takes in a shadow."""
    by_row = np.array(sorted((box.bottom, box.height) for box in boxes))
    rows, heights = np.array([np.median(band, 0) for band in np.array_split(by_row, _BANDS)]).T
    far, near = np.triu_indices(_BANDS, 1)
    apart = rows[near] - rows[far] >= _LEAST_DEPTH
    slope = _SAFE_SLOPE
    if apart.any():
        slopes = (heights[near] - heights[far])[apart] / (rows[near] - rows[far])[apart]
        slope = float(np.clip(np.median(slopes), 0, _STEEPEST_SLOPE))
    base = float(np.median(by_row[:, 1] - slope * by_row[:, 0]))
    near_row = max(float(rows[-1]), _LEAST_DEPTH)
    far_row = min(float(rows[0]), near_row - _LEAST_DEPTH)
    return PersonSize(
        far_row=_fraction(far_row),
        far_height=_fraction(base + slope * far_row),
        near_row=_fraction(near_row),
        near_height=_fraction(base + slope * near_row),
    )


def _fraction(value: float) -> float:
    return round(min(max(value, 0.0), 1.0), 3)


def _cell(fraction: float) -> int:
    return min(max(int(fraction * GRID), 0), GRID - 1)


def _share_within(box: Box, cells: Cells) -> float:
    left, top, right, bottom = (round(edge * GRID) for edge in box.edges)
    within = cells[max(top, 0) : bottom, max(left, 0) : right]
    return float(within.mean()) if within.size else 0.0
