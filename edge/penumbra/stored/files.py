"""A small file that is written whole, and twice."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from penumbra.stored import notices

_log = logging.getLogger(__name__)

Value = TypeVar("Value")

DRAFT = ".part"


class StoredFile(Generic[Value]):
    """Loads and saves one file, and survives its damage.

    `decode` raises `ValueError` for a copy that is not whole. Loading and saving never raise.
    """

    def __init__(
        self,
        path: Path,
        decode: Callable[[bytes], Value],
        encode: Callable[[Value], bytes],
    ) -> None:
        self.stored = True  #: whether the last change reached the disk
        self._path = path
        self._decode = decode
        self._encode = encode
        self._unsaved: bytes | None = None

    def load(self) -> Value | None:
        """Read it, and repair either copy from the other. None if neither is of use."""
        paths = self._path, spare_of(self._path)
        contents = [read_if_there(path) for path in paths]
        if contents[0] is None and not notices.was_set_aside(self._path):
            return None  # new, or deleted so as to start afresh
        values = []
        for path, content in zip(paths, contents, strict=True):
            try:
                if content is not None:
                    values.append(self._decode(content))
            except ValueError:
                notices.set_aside(path)
        if values and contents[0] != contents[1]:
            self.save(values[0])
        return values[0] if values else None

    def peek(self) -> Value:
        """Read it for a program other than the node. Raises `OSError` or `ValueError`."""
        return self._decode(self._path.read_bytes())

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
            for path in (self._path, spare_of(self._path)):
                _write_whole(path, self._unsaved)
        except OSError as error:
            if self.stored:
                _log.warning("Cannot store %s: %s", self._path, error.strerror)
            self.stored = False
        else:
            self.stored, self._unsaved = True, None


def spare_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.spare")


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
