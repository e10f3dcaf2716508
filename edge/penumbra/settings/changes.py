"""Changes made through `config/set`, laid over the file's values.

The later change wins. A remote value holds across restarts until the file's value for that key is
edited, or until `reset`.
"""

import logging
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError, model_validator

from penumbra.settings.problems import describe
from penumbra.settings.schema import RemoteSettings, Settings
from penumbra.stored import json_file

_log = logging.getLogger(__name__)


class RefusedError(ValueError):
    """A remote request that changes nothing. Its text goes back to the sender."""


class _Change(BaseModel):
    value: Any
    #: What the settings file had under its key at the time. The first release did not note it.
    written: dict[str, Any] | None = None


class _Signature(BaseModel):
    by: str
    checksum: int  #: of the settings in force then, so that nobody is named for a later edit


class _Stored(BaseModel):
    version: Literal[1] = 1
    changes: dict[str, _Change]
    signature: _Signature | None = None

    @model_validator(mode="after")
    def _values_are_settings(self) -> "_Stored":
        RemoteSettings.model_validate({key: each.value for key, each in self.changes.items()})
        return self


class RemoteChanges:
    def __init__(self, from_file: RemoteSettings, path: Path) -> None:
        self.in_force = from_file
        self.changed_by: str | None = None  #: who made them what they are
        self.file = json_file(path, _Stored)
        self._from_file = from_file
        self._values: dict[str, Any] = {}
        if stored := self.file.load():
            self._resume(stored.changes)
            if stored.signature and stored.signature.checksum == self._checksum():
                self.changed_by = stored.signature.by

    @property
    def stored(self) -> bool:
        """Whether the last change reached the disk."""
        return self.file.stored

    def change(self, values: Mapping[str, Any], by: str | None = None) -> None:
        """All or nothing."""
        local = values.keys() & Settings.model_fields.keys() - RemoteSettings.model_fields.keys()
        if local:
            raise RefusedError(f"{', '.join(sorted(local))} can be set only on the device")
        try:
            self.in_force.changed(values)
        except ValidationError as error:
            raise RefusedError(describe(error, RemoteSettings.model_fields)) from None
        self._adopt({**self._values, **values})
        self._store(by)

    def reset(self, by: str | None = None) -> None:
        self._adopt({})
        self._store(by)

    def _adopt(self, values: dict[str, Any]) -> None:
        from_file = self._from_file.model_dump(mode="json")
        try:
            self.in_force = RemoteSettings.model_validate(from_file | values)
        except ValidationError as error:
            raise RefusedError(describe(error, RemoteSettings.model_fields)) from None
        self._values = self.in_force.model_dump(mode="json", include=set(values))

    def _resume(self, changes: dict[str, _Change]) -> None:
        # Only what was written in the file is compared, so a new default is no edit.
        kept = {
            key: change.value
            for key, change in changes.items()
            if change.written in (None, self._written(key))
        }
        try:
            self._adopt(kept)
        except RefusedError as refusal:
            _log.error("What was set remotely does not suit the settings file: %s", refusal)
            return
        if self._values:
            _log.info("Set remotely, over the settings file: %s", ", ".join(self._values))
        if len(kept) < len(changes) or any(each.written is None for each in changes.values()):
            self._store()

    def _written(self, key: str) -> dict[str, Any]:
        return self._from_file.model_dump(mode="json", include={key}, exclude_unset=True)

    def _checksum(self) -> int:
        return zlib.crc32(self.in_force.model_dump_json().encode())

    def _store(self, by: str | None = None) -> None:
        self.changed_by = by
        signature = _Signature(by=by, checksum=self._checksum()) if by else None
        changes = {
            key: _Change(value=value, written=self._written(key))
            for key, value in self._values.items()
        }
        self.file.save(_Stored(changes=changes, signature=signature))
