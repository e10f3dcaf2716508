"""Where a broker with a `.local` name last answered.

Avahi renames a board when it thinks that its name is taken, and the old name then leads nowhere.
"""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, IPvAnyAddress

from penumbra.stored import json_file


class _Stored(BaseModel):
    version: Literal[1] = 1
    host: str
    address: IPvAnyAddress


class LastAddress:
    def __init__(self, state_folder: Path) -> None:
        self._file = json_file(state_folder / "broker-address.json", _Stored)
        self._known = self._file.load()

    def of(self, host: str) -> str | None:
        return str(self._known.address) if self._known and self._known.host == host else None

    def keep(self, host: str, address: str) -> None:
        if host.rstrip(".").endswith(".local") and address != self.of(host):
            self._known = _Stored.model_validate({"host": host, "address": address})
            self._file.save(self._known)
