"""Puts the product's English into the language of the home.

The table is in `translations/`, a file for each subject. Its keys are the English texts.
"""

from functools import cache
from importlib.resources import files
from typing import Literal, get_args

import tomli

Language = Literal["de", "en", "es", "fr", "it", "nl"]
LANGUAGES: tuple[Language, ...] = get_args(Language)

_in_use: Language = "en"


def use_language(language: Language) -> None:
    """Choose the language for the whole program, which serves one home."""
    global _in_use
    _in_use = language


def language_in_use() -> Language:
    return _in_use


@cache
def translations(language: Language) -> dict[str, str]:
    if language == "en":
        return {}
    return {
        english: row[language]
        for file in (files(__package__) / "translations").iterdir()
        for english, row in tomli.loads(file.read_text("utf-8")).items()
    }


def tr(english: str, /, **values: object) -> str:
    """Translate, and fill in the `{names}`. Users' text belongs in `values`, and stays text.

    A text that the table lacks, such as a newer node's, is shown in English.
    """
    text = translations(_in_use).get(english, english)
    return text.format(**values) if values else text
