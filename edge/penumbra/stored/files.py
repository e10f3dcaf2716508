"""A small file that is written whole, and twice."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal, TypeVar

from penumbra.stored import notices

_log = logging.getLogger(__name__)

Value = TypeVar("Value")
Condition = Literal["whole", "damaged", "newer"]

DRAFT = ".part"


@dataclass(frozen=True)
class Reading(Generic[Value]):
    value: Value | None  #: as much as could be read
    condition: Condition


class StoredFile(Generic[Value]):
    """Loads and saves one file, and survives its damage.

    No method raises for what is on the disk, or for what the disk refuses.
    """

    def __init__(
        self,
        path: Path,
        decode: Callable[[bytes], Reading[Value]],
        encode: Callable[[Value], bytes],
    ) -> None:
        self.stored = True  #: whether the last change reached the disk
        self._path = path
        self._decode = decode
        self._encode = encode
        self._unsaved: bytes | None = None

    def load(self) -> Value | None:
        """Read it, and mend it if need be. None if there is no file, or nothing in it of use."""
        content = read_if_there(self._path)
        spare = read_if_there(self._spare)
        if content is None and not (spare and notices.was_set_aside(self._path)):
            return None
        reading = self._decode(content or b"")
        value = reading.value
        if reading.condition == "newer":
            self._path = notices.stand_in_for(self._path, content or b"")
            if (own := self.load()) is not None:
                return own
        elif reading.condition == "damaged":
            if content is not None:
                notices.set_aside(self._path)
            if (second := self._decode(spare or b"")).condition == "whole":
                value = second.value
        if value is not None and (reading.condition != "whole" or spare != content):
            self.save(value)
        return value

    def peek(self) -> Value | None:
        """Read it as it is, for a program other than the node. Raises `OSError`."""
        return self._decode(self._path.read_bytes()).value

    def save(self, value: Value) -> bool:
        """Returns whether it reached the disk."""
        self._unsaved = self._encode(value)
        self.try_again()
        return self.stored

    def try_again(self) -> None:
        """Write what the disk refused before, if anything."""
        if self._unsaved is None:
            return
        try:
            for path in (self._path, self._spare):
                _write_whole(path, self._unsaved)
        except OSError as error:
            if self.stored:
                _log.warning("Cannot store %s: %s", self._path, error.strerror)
            self.stored = False
        else:
            self.stored, self._unsaved = True, None

    @property
    def _spare(self) -> Path:
        return self._path.with_name(f"{self._path.name}.spare")


def read_if_there(path: Path) -> bytes | None:
    """A file that may not or cannot be read counts as an empty one, and so as damaged."""
    try:
        return path.read_bytes()
    except OSError:
        return b"" if os.path.lexists(path) else None


def put_in_place(draft: Path, path: Path) -> None:
    """Rename, so that a power cut finds one whole file or the other."""
    sync(draft)
    draft.replace(path)
    sync(path.parent)


def new_draft(path: Path) -> Path:
    """An empty, private file beside `path`."""
    draft = path.with_name(path.name + DRAFT)
    draft.unlink(missing_ok=True)
    draft.touch(0o600)
    return draft


def _write_whole(path: Path, content: bytes) -> None:
    draft = new_draft(path)
    draft.write_bytes(content)
    put_in_place(draft, path)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
