"""Changes made through `config/set`, laid over the file's values.

The later change wins. A remote value holds across restarts until the file's value for that key is
edited, or until `reset`.
"""

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from penumbra.settings.problems import describe
from penumbra.settings.schema import RemoteSettings, Settings

_log = logging.getLogger(__name__)


class RefusedError(ValueError):
    """A remote request that changes nothing. Its text goes back to the sender."""


class _Change(BaseModel):
    value: Any
    file_value: Any  #: what the file said at the time


class _Stored(BaseModel):
    version: Literal[1] = 1
    changes: dict[str, _Change] = {}


class RemoteChanges:
    def __init__(self, from_file: RemoteSettings, path: Path) -> None:
        self.in_force = from_file
        self.stored = True  #: whether the last change reached the disk
        self._from_file = from_file.model_dump(mode="json")
        self._path = path
        self._values: dict[str, Any] = {}
        self._load()

    def change(self, values: Mapping[str, Any]) -> None:
        """All or nothing."""
        local = values.keys() & Settings.model_fields.keys() - RemoteSettings.model_fields.keys()
        if local:
            raise RefusedError(f"{', '.join(sorted(local))} can be set only on the device")
        self._adopt({**self._values, **values})
        self._store()

    def reset(self) -> None:
        self._adopt({})
        self._store()

    def _adopt(self, values: dict[str, Any]) -> None:
        try:
            self.in_force = RemoteSettings.model_validate(self._from_file | values)
        except ValidationError as error:
            raise RefusedError(describe(error, RemoteSettings.model_fields)) from None
        self._values = self.in_force.model_dump(mode="json", include=set(values))

    def _load(self) -> None:
        try:
            changes = _Stored.model_validate_json(self._path.read_bytes()).changes
            self._adopt(
                {
                    key: change.value
                    for key, change in changes.items()
                    if key in self._from_file and change.file_value == self._from_file[key]
                }
            )
        except (FileNotFoundError, NotADirectoryError):
            return
        except (OSError, ValueError):
            _log.warning("Cannot read %s; using the settings file's values", self._path)
            return
        if self._values:
            _log.info("Set remotely, over the settings file: %s", ", ".join(self._values))
        if self._values.keys() != changes.keys():
            self._store()

    def _store(self) -> None:
        changes = {
            key: _Change(value=value, file_value=self._from_file[key])
            for key, value in self._values.items()
        }
        draft = self._path.with_suffix(".new")
        try:
            with draft.open("w", encoding="utf-8") as file:
                file.write(_Stored(changes=changes).model_dump_json())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self._path)
            self.stored = True
        except OSError as error:
            if self.stored:
                _log.warning("Cannot store %s: %s", self._path, error.strerror)
            self.stored = False
