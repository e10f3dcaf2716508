"""Trusts the certificate that a camera showed first, and another only once a carer accepts it."""

import base64
import threading
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from penumbra.stored import json_file

PIN_FILE = "camera-certificate.json"


class _Stored(BaseModel):
    version: Literal[1] = 1
    certificates: dict[str, str] = {}  #: DER in base 64, by host and port


class CertificatePin:
    """For any thread."""

    def __init__(self, path: Path | None, *, saves: bool = False) -> None:
        """Only the node `saves`. Other commands obey its file, and may run as another user."""
        self._file = json_file(path, _Stored) if path else None
        self._saves = saves
        self._lock = threading.Lock()
        self._refused: dict[str, str] = {}
        self._trusted: dict[str, str] = {}
        with suppress(OSError):
            if self._file and (stored := self._file.load() if saves else self._file.peek()):
                self._trusted = stored.certificates

    @property
    def changed(self) -> bool:
        """The camera's latest certificate was refused."""
        return bool(self._refused)

    def admits(self, place: str, certificate: bytes) -> bool:
        shown = {place: base64.b64encode(certificate).decode()}
        with self._lock:
            if place not in self._trusted:
                self._trust(shown)
            elif self._file:
                self._file.try_again()
            self._refused = {} if self._trusted[place] == shown[place] else shown
            return not self._refused

    def accept(self) -> bool:
        """Trust the refused certificate in place of the old one. False if there is none."""
        with self._lock:
            refused, self._refused = self._refused, {}
            if refused:
                self._trust(refused)
            return bool(refused)

    def _trust(self, certificates: dict[str, str]) -> None:
        self._trusted |= certificates
        if self._file and self._saves:
            self._file.save(_Stored(certificates=self._trusted))
