"""Serves scripts and styles, and what both pages share from `static`, with the resident's sheet.

`words.js` is made from the contract's table of words.
"""

import json
from importlib.resources import files

from aiohttp import web

from penumbra.contract.language import LANGUAGES, language_in_use, language_of, translations
from penumbra.contract.words import table
from penumbra.web.markup import translated_page

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def read_static(package: str) -> dict[str, str]:
    """Call it once, at the start: an upgrade may replace the files under a running program."""
    return {file.name: file.read_text("utf-8") for file in (files(package) / "static").iterdir()}


def asset_response(texts: dict[str, str], name: str) -> web.Response:
    content_type = _TYPES.get(name.rpartition(".")[2])
    if name not in texts or content_type is None:
        raise web.HTTPNotFound
    return web.Response(text=texts[name], content_type=content_type)


_SHARED = read_static("penumbra.web")


def _words_script() -> str:
    language = language_in_use()
    exports = {
        "words": table(),
        "language": language,
        "languages": LANGUAGES,
        "translations": translations(language),
    }
    return "".join(f"export const {name} = {json.dumps(each)};\n" for name, each in exports.items())


async def shared_file(request: web.Request) -> web.Response:
    name = request.match_info["name"]
    if name == "resident-sheet.html":
        language = language_of(request.query.get("language", language_in_use()))
        return web.Response(text=translated_page(_SHARED[name], language), content_type="text/html")
    return asset_response({name: _words_script()} if name == "words.js" else _SHARED, name)
