"""Lists the gaps in the table of translations: `python -m tests.support.translations [WORD]`.

With a word, it lists only the lines that hold it, such as those of one folder.
"""

import ast
import json
import re
import sys
from pathlib import Path

import penumbra
from penumbra.contract.language import LANGUAGES, TABLE, places, rows
from penumbra.settings import RemoteSettings
from penumbra.web.markup import texts_in

#: A name that a careless template would fill in, format or take for markup.
HOSTILE = "{who}{name}<b>%s$&\"'\\1 Ёж寝"
SOURCE = Path(penumbra.__file__).parent
#: The shell's reports, which are for whoever tunes the product.
_ENGLISH_ONLY = ("explanation",)
_SAME_EVERYWHERE = ("Penumbra",)
_RECEIVED = rows(TABLE / "received.toml")
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_CALL = re.compile(rf"\btr\(\s*({_STRING}(?:\s*\+\s*{_STRING})*)")


def _in_python(source):
    for node in ast.walk(ast.parse(source)):
        is_call = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("tr", "later")
        if is_call and isinstance(node.args[0], ast.Constant):
            yield node.args[0].value
            if node.func.id == "later" and node.keywords and node.args[0].value not in _RECEIVED:
                yield f"filled in, so it belongs in received.toml: {node.args[0].value}"
        elif is_call and isinstance(node.args[0], ast.JoinedStr | ast.BinOp | ast.IfExp):
            yield f"not a literal: {ast.unparse(node.args[0])}"


def _in_script(source):
    for strings in _CALL.findall(source):
        yield "".join(map(json.loads, re.findall(_STRING, strings)))
    for other in re.findall(r"\btr\(\s*([`'].*)", source):
        yield f"not a literal: {other}"


def _in_page(source):
    yield from _in_script(source)  # a template's calls
    for text in texts_in(re.sub(r"(?s)\{[{%#].*?[}%#]\}|<style.*?</style>", "<>", source)):
        if re.search(r"[A-Za-z]{2}", re.sub(r"\{\w+\}", "", text)):
            yield text


def _is_on_the_page(setting):
    kind = setting.get("anyOf", [setting])[0]
    return kind.get("type") == "number" or kind.get("format") == "time"


def texts_in_use():
    """Each English text, with a file that uses it."""
    shown = [
        each
        for each in RemoteSettings.model_json_schema()["properties"].values()
        if _is_on_the_page(each)
    ]
    return {each[key]: "settings" for each in shown for key in ("title", "description")} | {
        text: file.relative_to(SOURCE)
        for suffix, read in (("py", _in_python), ("js", _in_script), ("html", _in_page))
        for file in sorted(SOURCE.rglob(f"*.{suffix}"))
        if file.relative_to(SOURCE).parts[0] not in _ENGLISH_ONLY
        for text in read(file.read_text("utf-8"))
        if text not in _SAME_EVERYWHERE
    }


def gaps(used, table=TABLE):
    homes = {}
    for file in sorted(table.iterdir()):
        for english, row in rows(file).items():
            if homes.setdefault(english, file.name) != file.name:
                yield f"{file.name}: also in {homes[english]}: {english}"
            if english not in used:
                yield f"{file.name}: unused: {english}"
            for language in sorted({*LANGUAGES, *row} - {"en"}):
                if language not in LANGUAGES or not row.get(language):
                    yield f"{file.name}: check {language}: {english}"
                elif places(row[language]) != places(english):
                    yield f"{file.name}: other names in {language}: {english}"
    yield from (f"{file}: missing: {text}" for text, file in used.items() if text not in homes)


if __name__ == "__main__":
    found = [gap for gap in gaps(texts_in_use()) if "".join(sys.argv[1:]) in gap]
    sys.exit("\n".join(found) or None)
