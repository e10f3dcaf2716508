"""Lessons in one file: a versioned index, and an array of descriptors for each."""

import logging
import os
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from penumbra.learning.lesson import MOST_LESSONS, Kind, Lesson

_log = logging.getLogger(__name__)


class _Entry(BaseModel):
    id: str
    kind: Kind
    time: str
    feature_version: int


class _Index(BaseModel):
    version: Literal[1]
    lessons: list[_Entry] = Field(max_length=MOST_LESSONS)


def read_lessons(path: Path) -> list[Lesson]:
    """A file that cannot be read is no reason not to watch: the node only alarms more."""
    try:
        return _read(path)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        _log.error("Cannot read the lessons in %s: %s", path, error.strerror)
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
        _set_aside(path)
    return []


def write_lessons(path: Path, lessons: Sequence[Lesson]) -> None:
    """The file is replaced only by a whole one."""
    entries = [_Entry.model_validate(lesson, from_attributes=True) for lesson in lessons]
    index = _Index(version=1, lessons=entries).model_dump_json()
    part = path.with_name(f".{path.name}.part")
    with part.open("wb") as file:
        np.savez_compressed(file, *(lesson.quantised for lesson in lessons), index=index)
        file.flush()
        os.fsync(file.fileno())
    part.replace(path)


def _read(path: Path) -> list[Lesson]:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
        index = _Index.model_validate_json(str(arrays["index"]))
        lessons = [
            Lesson(**dict(entry), quantised=arrays[f"arr_{number}"])
            for number, entry in enumerate(index.lessons)
        ]
    for lesson in lessons:
        rows = lesson.quantised
        if rows.dtype != np.int8 or rows.ndim != 2 or not rows.size:
            raise ValueError("not descriptors")
    return lessons


def _set_aside(path: Path) -> None:
    """It may be from a newer release, and the next lesson must not overwrite it."""
    aside = path.with_suffix(".unreadable")
    try:
        path.replace(aside)
    except OSError:
        aside = path
    _log.error("Starting without lessons: %s is damaged, or from a newer release", aside)
