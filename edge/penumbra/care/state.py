"""The snapshot of `Care` that outlasts a restart.

These classes are a file format, and share nothing with the classes that work from them. A new
field needs a default. Any other change needs a new `version` and a migration. Times are elapsed
durations, so that they mean the same after a reboot with a wrong clock.
"""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, ConfigDict

from penumbra.geometry import Box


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


class SavedWait(_Saved):
    place: SavedPlace = SavedPlace()
    last: SavedPerson | None = None
    expected: bool = False
    still_s: float = 0.0
    exposed_s: float = 0.0


class CareState(_Saved):
    version: Literal[1] = 1
    incidents: tuple[SavedIncident, ...] = ()
    wait: SavedWait = SavedWait()
    moved: bool = False
