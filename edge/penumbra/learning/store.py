"""Lessons in one file: a versioned index, and an array of descriptors for each."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from penumbra.common.geometry import Box
from penumbra.learning.lesson import MOST_LESSONS, Kind, Lesson
from penumbra.stored import StoredFile


class _Entry(BaseModel):
    id: str
    kind: Kind
    time: str
    feature_version: int
    place: tuple[float, float, float, float] | None = None  #: left, top, right, bottom
    on_floor: bool = False


class _Index(BaseModel):
    version: Literal[1] = 1
    lessons: list[_Entry] = Field(max_length=MOST_LESSONS)


def lessons_file(path: Path) -> StoredFile[Sequence[Lesson]]:
    return StoredFile(path, _decode, _encode)


def _encode(lessons: Sequence[Lesson]) -> bytes:
    entries = [
        _Entry.model_validate(vars(each) | {"place": each.place and each.place.edges})
        for each in lessons
    ]
    index = _Index(lessons=entries).model_dump_json()
    file = io.BytesIO()
    np.savez_compressed(file, *(lesson.quantised for lesson in lessons), index=index)
    return file.getvalue()


def _decode(content: bytes) -> Sequence[Lesson]:
    index = _Index.model_validate_json(str(_array(content, "index")))
    lessons = []
    for number, entry in enumerate(index.lessons):
        rows = _array(content, f"arr_{number}")
        if rows.dtype != np.int8 or rows.ndim != 2 or not rows.shape[1]:
            raise ValueError("these are no descriptors")
        place = Box(*entry.place) if entry.place else None
        lessons.append(Lesson(**entry.model_dump(exclude={"place"}), quantised=rows, place=place))
    return lessons


def _array(content: bytes, name: str) -> NDArray[Any]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # Read to its end first: only then is its checksum compared.
            return np.asarray(np.load(io.BytesIO(archive.read(f"{name}.npy"))))
    except Exception as error:  # zipfile, its codecs and NumPy share no narrower base
        raise ValueError(f"{name} cannot be read") from error
