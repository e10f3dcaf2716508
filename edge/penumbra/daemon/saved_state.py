"""What a node remembers across a restart."""

from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

from penumbra.care import CareState
from penumbra.care.modes import Mode, ModeName

BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


class IncidentExtras(BaseModel):
    """What the pipeline, which has no clock and draws nothing, does not know of an incident."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    since: str
    time_trusted: bool = False
    thumbnail: bytes | None = None


class DatedMode(BaseModel):
    name: ModeName = "watching"
    until: AwareDatetime | None = None
    duration_s: float = 0.0
    by: str | None = None
    then: "DatedMode | None" = None  #: the absence that a pause interrupts

    def resumed(self) -> Mode:
        """However wrong the clock is, it lasts no longer than was asked for."""
        if self.until is None:
            return Mode(self.name, by=self.by)
        then = self.then.resumed() if self.then else None
        left_s = min((self.until - datetime.now(timezone.utc)).total_seconds(), self.duration_s)
        return Mode(self.name, left_s, self.by, then) if left_s > 0 else then or Mode()


class SavedState(CareState):
    """The snapshot of `Care`, with the dates and pictures that it does not know."""

    notes: dict[str, IncidentExtras] = Field(default_factory=dict)
    mode: DatedMode = DatedMode()
    boot_id: str | None = None  #: tells a power cut from a restart of the node alone
    untold: list[dict[str, Any]] = Field(default_factory=list)  #: owed to the alert program

    @model_validator(mode="after")
    def _notes_absence(self) -> "SavedState":
        """Earlier releases kept it only in the mode, which may be over by the next start."""
        self.away = (self.mode.then or self.mode).name == "away"
        return self


def this_boot() -> str | None:
    try:
        return BOOT_ID.read_text().strip()
    except OSError:
        return None
