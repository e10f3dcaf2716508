"""Reading a TOML settings file and saying what is wrong in it, for the node and the hub."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import tomli
from pydantic import BaseModel, ValidationError

from penumbra.common.errors import InputError

_LARGEST_FILE_BYTES = 256 * 1024
_MOST_LISTED = 3
_LONGEST_KEY = 60
_Table = TypeVar("_Table", bound=BaseModel)


def at_home(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise InputError(
            f"{path} starts with the home of an unknown user", "Write ~/ or the full path"
        ) from None


def anchored(table: _Table, folder: Path) -> _Table:
    """Make the table's paths mean the same from whatever folder a program is started."""
    paths = {key: folder / at_home(value) for key, value in table if isinstance(value, Path)}
    return table.model_copy(update=paths)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE_BYTES + 1)
        if len(content) > _LARGEST_FILE_BYTES:
            raise InputError(f"{path} is over 256 KB", "Give the settings file")
        return tomli.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}", "Check the path and its permissions"
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text", "Save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        remedy = 'Write one key = value a line, with text in "straight quotes" and numbers like 0.5'
        if "\N{NO-BREAK SPACE}".encode() in content:  # it cannot be seen in an editor
            remedy += ". Retype the no-break spaces, which come with text copied from a web page"
        raise InputError(f"{path} is not valid TOML: {error}", remedy) from None


def describe_problems(
    error: ValidationError, known_keys: Iterable[str], tables: Mapping[str, Iterable[str]]
) -> str:
    """Put pydantic's findings in one line that names the key, and never shows its value.

    `tables` gives the keys of each nested table.
    """
    known = list(known_keys)
    # A misspelt key also shows as a missing one, and a bad item as a list that is too short.
    problems = sorted(
        error.errors(include_input=False),
        key=lambda problem: (problem["type"] != "extra_forbidden", problem["type"] == "too_short"),
    )
    lines = []
    for problem in problems[:_MOST_LISTED]:
        place = problem["loc"]
        key = ".".join(str(part) for part in place)[:_LONGEST_KEY]
        if problem["type"] == "extra_forbidden":
            table = str(place[0])
            candidates = list(tables.get(table, ())) if len(place) > 1 else known
            lines.append(f"unknown key {key!r}{_hint(str(place[-1]), candidates, known, table)}")
        elif problem["type"] != "too_short" or not lines:
            message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
            message = message.replace("tuple", "list").replace("Tuple", "List")
            lines.append(f"{key}: {message}" if key else message)
    return "; ".join(lines)


def _hint(key: str, candidates: list[str], top_level: list[str], table: str) -> str:
    if key in top_level:
        return f" (it belongs at the top, above the first [[{table}]])"
    nearest = difflib.get_close_matches(key[:_LONGEST_KEY].lower(), candidates, n=1, cutoff=0.5)
    return f" (did you mean {nearest[0]!r}?)" if nearest else ""
