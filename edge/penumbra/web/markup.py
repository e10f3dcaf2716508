"""Translates a page's own HTML, before any user's text is put into it."""

import html
import re

from penumbra.contract.language import language_in_use, tr

#: What stands between two tags, and the attributes that are read or heard.
_TEXT = re.compile(
    r'(?<=>)[^<>]+(?=<)|(?:(?<= aria-label=")|(?<= placeholder=")|(?<= title=")|(?<= alt="))[^"]+'
)


def texts_in(markup: str) -> list[str]:
    return [_key(each) for each in _TEXT.findall(markup)]


def translated_page(markup: str) -> str:
    def translated(found: re.Match[str]) -> str:
        english = _key(found[0])
        if (text := tr(english)) == english:
            return found[0]
        return found[0].replace(found[0].strip(), html.escape(text))

    return _TEXT.sub(translated, markup).replace('lang="en"', f'lang="{language_in_use()}"', 1)


def _key(markup: str) -> str:
    return html.unescape(" ".join(markup.split()))
