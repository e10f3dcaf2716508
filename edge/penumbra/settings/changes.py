"""Changes made through `config/set`, laid over the file's values.

The later change wins. A remote value holds across restarts until the file's value for that key is
edited, or until `reset`.
"""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from penumbra.settings.problems import describe
from penumbra.settings.schema import RemoteSettings, Settings
from penumbra.stored import Reading, StoredFile
from penumbra.stored.documents import read_document, salvage, sealed

_log = logging.getLogger(__name__)


class RefusedError(ValueError):
    """A remote request that changes nothing. Its text goes back to the sender."""


class _Change(BaseModel):
    value: Any
    file_value: Any  #: the file's value or the default at the time
    #: The part of that which was written in the file, under its key. The first release lacks it.
    written: dict[str, Any] | None = None


class _Stored(BaseModel):
    version: Literal[1] = 1
    changes: dict[str, _Change]


class RemoteChanges:
    def __init__(self, from_file: RemoteSettings, path: Path) -> None:
        self.in_force = from_file
        self.file = StoredFile(path, _decode, sealed)
        self._from_file = from_file
        self._values: dict[str, Any] = {}
        self._unknown: dict[str, _Change] = {}  # another release's, kept for its return
        if stored := self.file.load():
            self._resume(stored.changes)

    @property
    def stored(self) -> bool:
        """Whether the last change reached the disk."""
        return self.file.stored

    def change(self, values: Mapping[str, Any]) -> None:
        """All or nothing."""
        local = values.keys() & Settings.model_fields.keys() - RemoteSettings.model_fields.keys()
        if local:
            raise RefusedError(f"{', '.join(sorted(local))} can be set only on the device")
        self._adopt({**self._values, **values})
        self._store()

    def reset(self) -> None:
        self._adopt({})
        self._unknown = {}
        self._store()

    def _adopt(self, values: dict[str, Any]) -> None:
        from_file = self._from_file.model_dump(mode="json")
        try:
            self.in_force = RemoteSettings.model_validate(from_file | values)
        except ValidationError as error:
            raise RefusedError(describe(error, RemoteSettings.model_fields)) from None
        # Without the fields that a zone leaves at their defaults, which an older release refuses.
        brief = self.in_force.model_dump(mode="json", include=set(values), exclude_defaults=True)
        self._values = self.in_force.model_dump(mode="json", include=set(values)) | brief

    def _resume(self, changes: dict[str, _Change]) -> None:
        self._unknown = {
            key: change for key, change in changes.items() if key not in RemoteSettings.model_fields
        }
        known = [key for key in changes if key not in self._unknown]
        kept = {key: changes[key].value for key in known if not self._edited(key, changes[key])}
        try:
            self._adopt(kept)
        except RefusedError as refusal:
            _log.error("What was set remotely does not suit the settings file: %s", refusal)
            return
        if self._values:
            _log.info("Set remotely, over the settings file: %s", ", ".join(self._values))
        if len(kept) < len(known) or any(changes[key].written is None for key in known):
            self._store()

    def _edited(self, key: str, change: _Change) -> bool:
        """Whether somebody has changed the key in the file since. A new default is no edit."""
        if change.written is not None:
            return change.written != self._written(key)
        then, _ = salvage({key: change.file_value}, RemoteSettings)
        return bool(self._written(key)) and getattr(then, key, None) != getattr(
            self._from_file, key
        )

    def _written(self, key: str) -> dict[str, Any]:
        return self._from_file.model_dump(mode="json", include={key}, exclude_unset=True)

    def _store(self) -> None:
        from_file = self._from_file.model_dump(mode="json")
        changes = {
            key: _Change(value=value, file_value=from_file[key], written=self._written(key))
            for key, value in self._values.items()
        }
        self.file.save(_Stored(changes=self._unknown | changes))


def _decode(content: bytes) -> Reading[_Stored]:
    """Leaves out a value, or a zone, that is not valid, and keeps the others."""
    reading = read_document(content, _Stored)
    if reading.value is None:
        return reading
    changes = reading.value.changes
    known = changes.keys() & RemoteSettings.model_fields.keys()
    values = {key: changes[key].value for key in known}
    _, complete = salvage(values, RemoteSettings)
    for key in known - values.keys():
        del changes[key]
    return (
        reading if complete or reading.condition == "newer" else Reading(reading.value, "damaged")
    )
