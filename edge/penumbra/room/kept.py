"""A small JSON file in the state folder, whose loss does not stop the node."""

import logging
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

_log = logging.getLogger(__name__)
_Model = TypeVar("_Model", bound=BaseModel)


def load(path: Path, model: type[_Model]) -> _Model:
    try:
        return model.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        return model()


def save(path: Path, value: BaseModel) -> None:
    draft = path.with_suffix(".new")
    try:
        draft.write_text(value.model_dump_json(), "utf-8")
        draft.replace(path)
    except OSError as error:
        _log.warning("Cannot store %s: %s", path, error.strerror)
