"""Translates what was written in English for MQTT, a log or a stored record.

A text that has its `{names}` filled in is recognised by the keys of `translations/received.toml`.
Its values stay as they are, except that `{terms}` holds words of the product's own.
"""

import re
from functools import cache

from penumbra.contract.language import PLACE, TABLE, language_in_use, rows, tr, translations

_LONGEST = 1000
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z“])")
_VALUE = r"(?:(?!\. [A-Z]).){0,200}?"  # it does not run on into the next sentence
_NUMBER = r"[-+0-9.e%]{1,12}"
_TERM = re.compile(r"[a-z][a-z' ]*[a-z]")


def tr_received(english: str) -> str:
    """A sentence that the table lacks, such as a newer node's, stays English."""
    if language_in_use() == "en" or len(english) > _LONGEST:
        return english
    left, done = _SENTENCE_END.split(english), []
    while left:
        runs = ((count, _known(" ".join(left[:count]))) for count in range(len(left), 0, -1))
        count, text = next((run for run in runs if run[1]), (1, None))
        done.append(text or left[0])
        del left[:count]
    return " ".join(done)


def _known(english: str) -> str | None:
    """A key may lack the full stop that was put after it."""
    if english.endswith(".") and not _translated(english) and (text := _translated(english[:-1])):
        return f"{text}."
    return _translated(english)


def _translated(english: str) -> str | None:
    table = translations(language_in_use())
    if english in table:
        return table[english]
    for key, pattern in _patterns().items():
        if key in table and (found := pattern.fullmatch(english)):
            return _refilled(table[key], found.groupdict())
    return None


def _refilled(text: str, values: dict[str, str]) -> str:
    def fill(place: re.Match[str]) -> str:
        value = values[place[1]]
        if place[1] == "terms":
            return _TERM.sub(lambda term: tr(term[0]), value)
        return value.replace(".", ",") if place[2] else value

    return PLACE.sub(fill, text)


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    """The longest first, since a shorter key may fit the same text."""
    try:
        keys = sorted(filter(PLACE.search, rows(TABLE / "received.toml")), key=len, reverse=True)
        return {key: re.compile(_pattern(key)) for key in keys}
    except (OSError, ValueError, re.error):
        return {}


def _pattern(key: str) -> str:
    first, *parts = PLACE.split(key)
    return re.escape(first) + "".join(
        f"(?P<{name}>{_NUMBER if form else _VALUE}){re.escape(after)}"
        for name, form, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    )
