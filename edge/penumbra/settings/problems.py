"""Pydantic's findings on a node's settings and commands, as one line."""

from collections.abc import Iterable

from pydantic import ValidationError

from penumbra.care.zones import Zone
from penumbra.common.settings_file import describe_problems


def describe(error: ValidationError, known_keys: Iterable[str]) -> str:
    return describe_problems(error, known_keys, {"zones": Zone.model_fields})
