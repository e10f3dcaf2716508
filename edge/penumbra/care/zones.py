"""Parts of the picture that mean something: a television, a bed, a door."""

import re
from collections.abc import Iterable
from datetime import time
from typing import Annotated, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from penumbra.contract.beds import names_a_bed
from penumbra.vision.motion.salience_map import GRID

_Fraction = Annotated[float, Field(strict=True, ge=0, le=1, allow_inf_nan=False)]


def time_of_day(value: object) -> time:
    if match := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(:00)?", str(value).strip()):
        return time(int(match[1]), int(match[2]))
    raise ValueError('should be a time on the 24-hour clock, such as "09:30"')


TimeOfDay = Annotated[time, BeforeValidator(time_of_day)]


class Zone(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(
        min_length=1,
        max_length=40,
        description="The name that alerts use. Each zone needs its own.",
    )
    kind: Literal["ignore", "rest", "exit", "front_door"] = Field(
        description="What the zone is for."
    )
    polygon: tuple[tuple[_Fraction, _Fraction], ...] = Field(
        min_length=3,
        max_length=32,
        description="Its corners as `[x, y]`, in order round the edge. `[0, 0]` is the top left "
        "of the upright picture, and `[1, 1]` the bottom right.",
    )
    limit_s: float | None = Field(
        default=None,
        strict=True,
        ge=20,
        le=48 * 3600,
        description="The longest stay in a `rest` zone, or behind an `exit`.",
    )
    night_limit_s: float | None = Field(
        default=None,
        strict=True,
        ge=20,
        le=48 * 3600,
        description="Takes the place of `limit_s` at night.",
    )
    up_by: TimeOfDay | None = Field(
        default=None,
        description="The local time by which whoever spent the night in a `rest` zone should be "
        "up.",
    )
    back_within_s: float | None = Field(
        default=None,
        strict=True,
        ge=20,
        le=12 * 3600,
        description="The time in which whoever leaves a `rest` zone at night should be back in it.",
    )
    on_floor: bool = Field(
        default=False,
        strict=True,
        description="Says that the bed of this `rest` zone is a mattress on the floor.",
    )

    @property
    def is_door(self) -> bool:
        return self.kind in ("exit", "front_door")

    @property
    def is_bed(self) -> bool:
        """By its name, or by a setting that only a bed would have."""
        is_for_nights = bool(self.on_floor or self.up_by or self.back_within_s)
        return self.kind == "rest" and (is_for_nights or names_a_bed(self.name))

    @property
    def is_front_door(self) -> bool:
        """Whoever leaves by it may be out all day."""
        return self.kind == "front_door"

    @model_validator(mode="after")
    def _limits_suit_the_kind(self) -> "Zone":
        for limit in "limit_s", "night_limit_s":
            if getattr(self, limit) is not None and self.kind not in ("rest", "exit"):
                raise ValueError(f"{limit} is for a rest zone or an exit")
        if self.up_by is not None and self.kind != "rest":
            raise ValueError("up_by is for a rest zone")
        if self.on_floor and self.kind != "rest":
            raise ValueError("on_floor is for a rest zone")
        if self.back_within_s is not None and self.kind != "rest":
            raise ValueError("back_within_s is for a rest zone")
        return self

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

    def contains(self, point: tuple[float, float], margin: float = 0.0) -> bool:
        return cv2.pointPolygonTest(np.array(self.polygon, np.float32), point, True) >= -margin


def rest_zone_at(zones: Iterable[Zone], point: tuple[float, float]) -> Zone | None:
    return next((zone for zone in zones if zone.kind == "rest" and zone.contains(point)), None)


def ignored_cells(zones: Iterable[Zone]) -> NDArray[np.bool_] | None:
    """The cells of a salience grid that lie in an `ignore` zone; None if there is no such zone."""
    cells = np.zeros((GRID, GRID), np.uint8)
    for zone in zones:
        if zone.kind == "ignore":
            sixteenths = np.round((np.array(zone.polygon) * GRID - 0.5) * 16).astype(np.int32)
            cv2.fillPoly(cells, [sixteenths], (1,), shift=4)
    return cells.astype(np.bool_) if cells.any() else None
