"""JSON with a checksum, without which a changed digit would pass for the truth."""

import re
import zlib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from penumbra.stored.files import StoredFile

Model = TypeVar("Model", bound=BaseModel)

_SEALED = re.compile(rb'\{"version":2,"crc32":"(\w{8})","document":(.*)\}\s*', re.DOTALL)
#: A bare document, with or without a checksum as its last key.
_VERSION_1 = re.compile(rb'(\{"version": ?1,(?!"crc32").*?)(?:,"crc32":"([^"]*)")?\}\s*', re.DOTALL)


def json_file(path: Path, model: type[Model]) -> StoredFile[Model]:
    """The model's first field is its `version`, and it migrates its own earlier ones."""
    return StoredFile(path, lambda content: model.model_validate_json(unsealed(content)), sealed)


def sealed(document: BaseModel) -> bytes:
    content = document.model_dump_json().encode()
    return b'{"version":2,"crc32":"%b","document":%b}' % (_checksum(content), content)


def unsealed(content: bytes) -> bytes:
    """Return the document inside. Raises `ValueError` if it is damaged."""
    if match := _SEALED.fullmatch(content):
        checksum, document = match.groups()
    elif match := _VERSION_1.fullmatch(content):
        checksum, document = match[2], match[1] + b"}"
    if not match or checksum not in (None, _checksum(document)):
        raise ValueError("it does not fit its checksum")
    return document


def _checksum(content: bytes) -> bytes:
    return b"%08x" % zlib.crc32(content)
