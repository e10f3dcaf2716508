"""Puts the product's English into the language of the home.

The table is in `translations/`, a file for each subject. Its keys are the English texts, and its
translations are model-made. Whatever is missing or damaged there is shown in English, so that no
mistake in it can stop an alert.
"""

import logging
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

import tomli

_log = logging.getLogger(__name__)

Language = Literal["de", "en", "es", "fr", "it", "nl"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
TABLE = Path(__file__).with_name("translations")

PLACE = re.compile(r"\{(\w+)(?::([^{}]*))?\}")  # a name, and perhaps its format

_in_use: Language = "en"


def use_language(language: Language) -> None:
    """Choose the language for the whole program, which serves one home."""
    global _in_use
    _in_use = language
    translations(language)  # now, since an upgrade may replace the files under a running program


def language_in_use() -> Language:
    return _in_use


def language_of(code: str | None) -> Language:
    """Return the language of a code such as de-AT, or English if the table does not have it."""
    return next((each for each in LANGUAGES if each == (code or "").partition("-")[0]), "en")


def tr(english: str, /, **values: object) -> str:
    """Translate, and fill in the `{names}`. Users' text belongs in `values`, and stays text."""
    return tr_in(_in_use, english, **values)


def tr_in(language: Language, english: str, /, **values: object) -> str:
    return _filled(translations(language).get(english, english), values, language)


def later(english: str, /, **values: object) -> str:
    """Mark a text that stays English here, and that is translated where it is shown."""
    return _filled(english, values, "en")


def places(text: str) -> set[str]:
    return {place[0] for place in PLACE.finditer(text)}


def rows(file: Path) -> dict[str, Any]:
    return tomli.loads(file.read_text("utf-8"))


@cache
def translations(language: Language) -> dict[str, str]:
    return {} if language == "en" else dict(_usable(language))


def _usable(language: Language) -> Iterator[tuple[str, str]]:
    for file in sorted(TABLE.glob("*.toml")):
        try:
            for english, row in rows(file).items():
                text = row.get(language) if isinstance(row, dict) else None
                if isinstance(text, str) and text.strip() and places(text) == places(english):
                    yield english, text
        except (OSError, ValueError) as error:
            _log.error("The texts of %s are shown in English: %s", file.name, error)


def _filled(text: str, values: Mapping[str, object], language: Language) -> str:
    def fill(place: re.Match[str]) -> str:
        if place[1] not in values:
            return place[0]
        written = format(value := values[place[1]], place[2] or "")
        has_comma = isinstance(value, float) and language != "en"
        return written.replace(".", ",") if has_comma else written

    return PLACE.sub(fill, text)
