"""A setting that names a program and its arguments."""

import shlex
from typing import Annotated

from pydantic import BeforeValidator, Field

_SHELL_OPERATORS = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}


def _split_into_words(command: object) -> object:
    if not isinstance(command, str):
        return command
    words = shlex.split(command)
    if _SHELL_OPERATORS.intersection(words):
        raise ValueError("is run without a shell; put pipes and redirections in a script")
    return words


Program = Annotated[
    tuple[Annotated[str, Field(pattern=r"^[^\x00]*$")], ...], BeforeValidator(_split_into_words)
]
