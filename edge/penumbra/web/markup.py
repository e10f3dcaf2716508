"""Translates a page's own HTML, before any user's text is put into it."""

import html
import re

from penumbra.contract.language import Language, language_in_use, tr_in

#: What stands between two tags, and the attributes that are read or heard.
_TEXT = re.compile(
    r'(?<=>)[^<>]+(?=<)|(?:(?<= aria-label=")|(?<= placeholder=")|(?<= title=")|(?<= alt="))[^"]+'
)


def texts_in(markup: str) -> list[str]:
    return [_key(each) for each in _TEXT.findall(markup)]


def translated_page(markup: str, language: Language | None = None) -> str:
    chosen = language or language_in_use()

    def translated(found: re.Match[str]) -> str:
        english = _key(found[0])
        if (text := tr_in(chosen, english)) == english:
            return found[0]
        return found[0].replace(found[0].strip(), html.escape(text))

    return _TEXT.sub(translated, markup).replace('lang="en"', f'lang="{chosen}"', 1)


def _key(markup: str) -> str:
    return html.unescape(" ".join(markup.split()))
