"""The snapshot of `Care` that outlasts a restart.

These classes are a file format, and share nothing with the classes that work from them. A new
field needs a default. Any other change needs a new `version` and a migration. Times are elapsed
durations, so that they mean the same after a reboot with a wrong clock.
"""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from penumbra.common.geometry import Box

FLOOR_BANDS, FLOOR_CELLS = 10, 24
MOST_RESTING_PLACES = 12


class _Saved(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, from_attributes=True)


class SavedBox(_Saved):
    left: float
    top: float
    right: float
    bottom: float

    def box(self) -> Box:
        return Box(self.left, self.top, self.right, self.bottom)


class SavedFall(_Saved):
    track: int
    confidence: float
    start: float
    before: SavedBox
    landing: SavedBox


class SavedIncident(_Saved):
    id: str
    kind: Literal["fall", "inactivity", "help"]
    confirmed: bool = False
    acknowledged: bool = False
    age_s: float = 0.0
    quiet_s: float = 0.0
    fall: SavedFall | None = None
    details: dict[str, str | None] = {}


class SavedPlace(_Saved):
    state: Literal["unknown", "in_room", "resting", "out_of_view", "elsewhere"] = "unknown"
    zone: str | None = None


class SavedPerson(_Saved):
    box: SavedBox
    posture: Literal["standing", "rising", "seated", "lying"]
    stature: float
    at_rest: bool = False


class SavedWait(_Saved):
    place: SavedPlace = SavedPlace()
    last: SavedPerson | None = None
    expected: bool = False
    still_s: float = 0.0
    exposed_s: float = 0.0
    absent: bool = False
    left_bed: str | None = None
    out_of_bed_s: float = 0.0


class SavedSite(_Saved):
    box: SavedBox
    incident: str | None = None
    down_s: float = 0.0
    was_down: bool = False
    dismissed: bool = False


class SavedFloor(_Saved):
    """Bands run from far to near."""

    heights: tuple[float, ...] = Field(
        default=(0.0,) * FLOOR_BANDS, min_length=FLOOR_BANDS, max_length=FLOOR_BANDS
    )
    steps: tuple[NonNegativeInt, ...] = Field(
        default=(0,) * FLOOR_BANDS, min_length=FLOOR_BANDS, max_length=FLOOR_BANDS
    )
    #: Steps on each cell, row by row, as two hexadecimal digits.
    feet: str = Field(default="00" * FLOOR_CELLS**2, pattern=f"^[0-9a-f]{{{2 * FLOOR_CELLS**2}}}$")


class SavedRestingPlace(_Saved):
    box: SavedBox
    times: PositiveInt


class CareState(_Saved):
    version: Literal[1] = 1
    incidents: tuple[SavedIncident, ...] = ()
    wait: SavedWait = SavedWait()
    moved: bool = False
    sites: tuple[SavedSite, ...] = ()
    floor: SavedFloor = SavedFloor()
    resting_places: tuple[SavedRestingPlace, ...] = ()
