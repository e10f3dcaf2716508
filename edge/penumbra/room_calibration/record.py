"""What each calibration changed, kept so that it can be shown and undone as one."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from penumbra.care.zones import Zone
from penumbra.contract.errors import RequestError
from penumbra.contract.language import later
from penumbra.pipeline import Pipeline
from penumbra.pipeline.inputs import Forget
from penumbra.settings.changes import RefusedError
from penumbra.stored import json_file

RECORD_FILE = "calibration.json"
_MOST_KEPT = 8

Change = Callable[[dict[str, Any]], object]  #: takes values as `config/set` does


class Applied(BaseModel):
    """One calibration that was carried out."""

    id: str
    time: str
    changes: list[str]  #: in words
    before: dict[str, Any] = {}  #: the settings that it changed, apart from the zones
    after: dict[str, Any] = {}
    zones: list[Zone] = []  #: those that it added
    lesson: str | None = None

    def undo(self, pipeline: Pipeline, change: Change) -> list[str]:
        """Take back what is still as it was left, and return the names of what is not."""
        settings = pipeline.latest.settings
        in_force = settings.model_dump(mode="json")
        before = {key: old for key, old in self.before.items() if key in in_force}
        values = {key: old for key, old in before.items() if in_force[key] == self.after.get(key)}
        fields = type(settings).model_fields
        kept = [fields[key].title or key.replace("_", " ") for key in before if key not in values]
        zones = [zone for zone in settings.zones if zone not in self.zones]
        kept += [
            zone.name
            for zone in zones
            if any(zone.name == each.name or zone.polygon == each.polygon for each in self.zones)
        ]
        if len(zones) < len(settings.zones):
            values["zones"] = [zone.model_dump(mode="json") for zone in zones]
        if values:
            change(values)
        if self.lesson:
            with suppress(RequestError):  # it has been forgotten already
                pipeline.step(Forget(self.lesson))
        return kept


class _Stored(BaseModel):
    version: Literal[1] = 1
    under_way: bool = False
    applied: list[Applied] = []  #: oldest first


class CalibrationRecord:
    def __init__(self, state_folder: Path) -> None:
        self._file = json_file(state_folder / RECORD_FILE, _Stored)
        self._kept = self._file.load() or _Stored()

    @property
    def under_way(self) -> bool:
        """True at a start if the last run ended in the middle of a calibration."""
        return self._kept.under_way

    @property
    def latest(self) -> Applied | None:
        return next(reversed(self._kept.applied), None)

    def mark(self, *, under_way: bool) -> None:
        if under_way != self.under_way:
            self._keep(_Stored(under_way=under_way, applied=self._kept.applied))

    def add(self, applied: Applied) -> None:
        self._keep(_Stored(applied=[*self._kept.applied, applied][-_MOST_KEPT:]))

    def undo(self, name: str, pipeline: Pipeline, change: Change) -> list[str]:
        """Undo the latest calibration, which must be the one named. See `Applied.undo`."""
        if not self.latest or self.latest.id != name:
            raise RefusedError(
                later("that calibration has been undone, or another has followed it")
            )
        kept = self.latest.undo(pipeline, change)
        self._keep(_Stored(under_way=self.under_way, applied=self._kept.applied[:-1]))
        return kept

    def _keep(self, kept: _Stored) -> None:
        self._kept = kept
        self._file.save(kept)
