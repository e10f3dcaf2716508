"""JSON with a version and a checksum, of which as much is read as is valid."""

import re
import zlib
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pydantic_core
from pydantic import BaseModel, ValidationError

from penumbra.stored.files import Reading, StoredFile

Model = TypeVar("Model", bound=BaseModel)

#: The last key, which the first release neither writes nor minds.
_SEAL = re.compile(rb',"crc32":"([^"]*)"\}\s*\Z')
_MOST_REPAIRS = 200


def json_file(path: Path, model: type[Model]) -> StoredFile[Model]:
    """The model has a field `version`, whose default is the newest that this release reads."""
    return StoredFile(path, partial(read_document, model=model), sealed)


def sealed(document: BaseModel) -> bytes:
    """Its JSON with a checksum, without which a changed digit would pass for the truth."""
    content = document.model_dump_json().encode()
    return b'%b,"crc32":"%08x"}' % (content[:-1], zlib.crc32(content))


def read_document(content: bytes, model: type[Model]) -> Reading[Model]:
    fields = parse_object(content)
    if fields is None:
        return Reading(None, "damaged")
    version, known = fields.pop("version", None), model.model_fields["version"].default
    fields.pop("crc32", None)
    value, complete = salvage(fields, model)
    if isinstance(version, int) and version > known:
        return Reading(value, "newer")
    whole = complete and version == known and _fits_its_seal(content)
    return Reading(value, "whole" if whole else "damaged")


def parse_object(content: bytes) -> dict[str, Any] | None:
    try:
        fields = pydantic_core.from_json(content, allow_inf_nan=False)
    except ValueError:
        return None
    return fields if isinstance(fields, dict) else None


def salvage(fields: dict[str, Any], model: type[Model]) -> tuple[Model | None, bool]:
    """Validate, leaving out the smallest parts that are invalid. Also returns if there were none.

    They are taken out of `fields`.
    """
    for repairs in range(_MOST_REPAIRS):
        try:
            return model.model_validate_json(pydantic_core.to_json(fields)), repairs == 0
        except ValidationError as error:
            if not _remove(fields, error.errors()[0]["loc"]):
                break
    return None, False


def _remove(fields: Any, place: tuple[int | str, ...]) -> bool:
    """Remove what is at `place` or, where that is missing, what should have held it."""
    if not place or not isinstance(fields, dict | list):
        return False
    step: Any = place[0]
    if step not in (fields if isinstance(fields, dict) else range(len(fields))):
        return False
    # Without one of its corners a zone would be another zone, so a bare list goes as a whole.
    if isinstance(fields, list) and not any(isinstance(item, dict) for item in fields):
        return False
    if not _remove(fields[step], place[1:]):
        del fields[step]
    return True


def _fits_its_seal(content: bytes) -> bool:
    seal = _SEAL.search(content)
    return not seal or seal[1] == b"%08x" % zlib.crc32(content[: seal.start()] + b"}")
