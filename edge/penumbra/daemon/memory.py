"""What a node remembers across a restart."""

import logging
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from penumbra.care.incidents import Incident

_log = logging.getLogger(__name__)


class Notes(BaseModel):
    """What the pipeline, which has no clock and draws nothing, does not know of an incident."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    since: str
    thumbnail: bytes | None = None


class Memory(BaseModel):
    version: Literal[1] = 1
    incidents: tuple[Incident, ...] = ()
    notes: dict[str, Notes] = {}
    moved: bool = False


def recall(document: str | None) -> Memory:
    try:
        return Memory.model_validate_json(document) if document else Memory()
    except ValidationError:
        _log.error("The stored incidents cannot be read; starting without them")
        return Memory()
