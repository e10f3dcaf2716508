"""Parts of the picture that mean something: a television, a bed, a door."""

from collections.abc import Iterable
from typing import Annotated, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, field_validator

from penumbra.privacy.salience_map import GRID

_Fraction = Annotated[float, Field(strict=True, ge=0, le=1, allow_inf_nan=False)]


class Zone(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(min_length=1, max_length=40)
    kind: Literal["ignore", "rest", "exit"]
    polygon: tuple[tuple[_Fraction, _Fraction], ...] = Field(
        min_length=3,
        max_length=32,
        description="Corners as [x, y], in fractions of the picture from its top left.",
    )

    @field_validator("polygon")
    @classmethod
    def _encloses_something(
        cls, polygon: tuple[tuple[float, float], ...]
    ) -> tuple[tuple[float, float], ...]:
        corners = np.array(polygon, np.float32)
        # A rectangle typed row by row is a bow tie, whose halves cancel out.
        if cv2.contourArea(corners) <= 0.05 * cv2.contourArea(cv2.convexHull(corners)) + 1e-6:
            raise ValueError("encloses nothing; list the corners in order round the edge")
        return polygon

    def contains(self, point: tuple[float, float]) -> bool:
        return cv2.pointPolygonTest(np.array(self.polygon, np.float32), point, False) >= 0


def ignored_cells(zones: Iterable[Zone]) -> NDArray[np.bool_] | None:
    """The cells of a salience grid that lie in an `ignore` zone; None if there is no such zone."""
    cells = np.zeros((GRID, GRID), np.uint8)
    for zone in zones:
        if zone.kind == "ignore":
            sixteenths = np.round((np.array(zone.polygon) * GRID - 0.5) * 16).astype(np.int32)
            cv2.fillPoly(cells, [sixteenths], (1,), shift=4)
    return cells.astype(np.bool_) if cells.any() else None
