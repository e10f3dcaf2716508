"""The snapshot of `Care` that outlasts a restart.

These classes are a file format, and share nothing with the classes that work from them. A new
field needs a default. Any other change needs a new `version` and a migration. Times are elapsed
durations, so that they mean the same after a reboot with a wrong clock.
"""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from penumbra.care.migration import from_version_1
from penumbra.common.geometry import Box

FLOOR_BANDS, FLOOR_CELLS = 10, 24
MOST_PLACES = 16

PlaceKind = Literal["seat", "bed", "door", "screen", "rest"]
About = Literal["all_well", "back", "bed", "seat", "door"]


class _Saved(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, from_attributes=True)


class SavedBox(_Saved):
    left: float
    top: float
    right: float
    bottom: float

    def box(self) -> Box:
        return Box(self.left, self.top, self.right, self.bottom)


class SavedIncident(_Saved):
    id: str
    kind: Literal["fall", "inactivity", "help"]
    confirmed: bool = False
    acknowledged: bool = False
    age_s: float = 0.0
    quiet_s: float = 0.0
    details: dict[str, str | None] = {}


class SavedPlace(_Saved):
    state: Literal["unknown", "in_room", "resting", "out_of_view", "elsewhere"] = "unknown"
    zone: str | None = None


class SavedReading(_Saved):
    person: float
    floor: float
    upright: float = 0.0
    bed: float | None = None
    screen: float = 0.0


class SavedEvidence(_Saved):
    mover: float = 0.0
    walked: bool = False
    fall: float = 0.0
    look: SavedReading | None = None
    check: SavedReading | None = None
    empty: bool = False
    was_down: bool = False


class SavedPerson(_Saved):
    box: SavedBox | None = None
    evidence: SavedEvidence = SavedEvidence()
    place: SavedPlace = SavedPlace()
    counted: bool = False
    rested: bool = False
    apart: bool = False
    astray: bool = False
    floor_incident: str | None = None
    wait_incident: str | None = None
    asked: bool = False
    denials: NonNegativeInt = 0
    still_s: float = 0.0
    exposed_s: float = 0.0
    rest_s: float = 0.0
    down_s: float = 0.0
    company_s: float = 0.0


class SavedNight(_Saved):
    left_bed: str | None = None
    out_of_bed_s: float = 0.0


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


class SavedUsualPlace(_Saved):
    kind: PlaceKind = "seat"
    box: SavedBox
    times: PositiveInt
    asked_s: float | None = None  #: the `watched_s` at which a carer was asked about it
    confirmed: bool | None = None  #: their answer


class SavedQuestion(_Saved):
    id: str
    about: About
    left_s: float
    box: SavedBox | None = None


class SavedVisit(_Saved):
    away_s: float = 0.0  #: since the absence began
    stay_s: float = 0.0  #: that somebody has stayed; below 0 after a carer's no
    empty_s: float | None = None  #: since the last sign of them; None between visits
    back: Literal["asked", "yes", "no"] | None = None  #: how "Is the resident back?" stands
    back_age_s: float = 0.0
    back_is_ours: bool = False  #: this node asked it


class CareState(_Saved):
    """A new node expects somebody to be at home."""

    version: Literal[2] = 2
    incidents: tuple[SavedIncident, ...] = ()
    people: tuple[SavedPerson, ...] = (SavedPerson(counted=True),)
    left_by: str | None = None
    night: SavedNight = SavedNight()
    watched_s: float = 0.0
    moved: bool = False
    floor: SavedFloor = SavedFloor()
    usual_places: tuple[SavedUsualPlace, ...] = ()
    questions: tuple[SavedQuestion, ...] = ()
    away: bool = False
    visit: SavedVisit = SavedVisit()

    @model_validator(mode="before")
    @classmethod
    def _migrated(cls, stored: Any) -> Any:
        is_old = isinstance(stored, dict) and stored.get("version") == 1
        return from_version_1(stored) if is_old else stored
