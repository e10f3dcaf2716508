"""Pydantic's findings as one line that names the key, and never shows its value."""

import difflib
from collections.abc import Iterable

from pydantic import ValidationError

from penumbra.care.zones import Zone

_MOST_LISTED = 3
_LONGEST_KEY = 60


def describe(error: ValidationError, known_keys: Iterable[str]) -> str:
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
            candidates = list(Zone.model_fields) if len(place) > 1 else known
            lines.append(f"unknown key {key!r}{_hint(str(place[-1]), candidates, known)}")
        elif problem["type"] != "too_short" or not lines:
            message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
            message = message.replace("tuple", "list").replace("Tuple", "List")
            lines.append(f"{key}: {message}" if key else message)
    return "; ".join(lines)


def _hint(key: str, candidates: list[str], top_level: list[str]) -> str:
    if key in top_level:
        return " (it belongs at the top, above the first [[zones]])"
    nearest = difflib.get_close_matches(key[:_LONGEST_KEY].lower(), candidates, n=1, cutoff=0.5)
    return f" (did you mean {nearest[0]!r}?)" if nearest else ""
