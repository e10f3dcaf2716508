"""Editing a settings file so that its comments and layout stay."""

import re
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, Comment, Table, Whitespace

from penumbra.common.errors import InputError

_REMOVED = "penumbra-removes-this-table"
_LOOSE = r"(?:[ \t]*(?:#.*)?\n)"  # a line that is empty, or only a comment


class TomlEditor:
    def __init__(self, path: Path, content: bytes) -> None:
        self.path = path
        text = content.decode("utf-8-sig")
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        try:
            self._parse(text.replace("\r\n", "\n").rstrip("\n") + "\n")
        except TOMLKitError as error:
            raise InputError(f"Cannot edit {path}: {error}", "Simplify that line") from None
        self._found = self.values

    @property
    def content(self) -> bytes:
        return str(self.document.as_string()).replace("\n", self._line_end).encode()

    @property
    def values(self) -> dict[str, Any]:
        return dict(self.document.unwrap())

    def set(self, **values: object) -> None:
        """Set keys at the top of the file. None removes one."""
        for key, value in values.items():
            if value is not None and key not in self.document:
                self._open_below_example(key)
            update(self.document, **{key: value})

    def tables(self, key: str) -> list[Any]:
        return list(self.document.get(key, ()))

    def add_table(self, key: str, **values: object) -> Any:
        if isinstance(self.document.get(key, tomlkit.aot()), AoT):
            # As text, so that it goes below all that is there, comments included.
            self._parse(f"{self.document.as_string().rstrip()}\n\n[[{key}]]\n")
        else:
            self.document[key].append(tomlkit.inline_table())
        update(table := self.document[key][-1], **values)
        return table

    def remove_table(self, key: str, index: int) -> None:
        if not isinstance(self.document[key], AoT):
            del self.document[key][index]
            return
        # tomlkit would take along the comments below it, which belong to the next table.
        table = self.document[key][index]
        for name in list(table):
            del table[name]
        table[_REMOVED] = 0
        above, _, below = self.document.as_string().partition(f"{_REMOVED} = 0\n")
        heading = list(re.finditer(r"(?m)^[ \t]*\[\[.*\n", above))[-1]
        self._parse(above[: heading.start()] + above[heading.end() :] + below)

    def swap_tables(self, key: str, first: int, second: int) -> None:
        tables, wanted = self.document[key], self.values
        wanted[key][first], wanted[key][second] = wanted[key][second], wanted[key][first]
        if not isinstance(tables, AoT):
            tables[first], tables[second] = tables[second], tables[first]
            return
        text = self.document.as_string()
        blocks = _blocks(text, key)
        if len(blocks) == len(tables):
            a, b = (blocks[index] for index in sorted((first, second)))
            between = text[a.end() : b.start()]
            with suppress(TOMLKitError):
                self._parse(text[: a.start()] + b[0] + between + a[0] + text[b.end() :])
        if self.values != wanted:
            raise InputError(f"Cannot reorder [[{key}]] in {self.path}", "Move them by hand")

    def _parse(self, text: str) -> None:
        self.document: Any = tomlkit.parse(text)
        # tomlkit gathers tables of one name that stand apart, but leaves their comments behind.
        for key in (key for key, each in self.document.items() if isinstance(each, AoT)):
            text = _gathered(text, key)
        with suppress(TOMLKitError):
            if (gathered := tomlkit.parse(text)).unwrap() == self.values:
                self.document = gathered

    def _open_below_example(self, key: str) -> None:
        """Start the key below a line such as `#key = 1`, where its explanation is."""
        text = self.document.as_string()
        if example := re.search(rf"(?m)^# ?{key} *=.*\n", text):
            trial = tomlkit.parse(f"{text[: example.end()]}{key} = []\n{text[example.end() :]}")
            if key in trial:  # and not inside a table or a string
                self.document = trial


def _blocks(text: str, key: str) -> list[re.Match[str]]:
    """Find each `[[key]]`, with its subtables and the comments that stand directly above it.

    A subtable that stands apart from its table is a block of its own.
    """
    subtable = rf"\[{re.escape(key)}\."
    heading = rf"(?:^[ \t]*#.*\n)*^[ \t]*(?:\[\[ *{re.escape(key)} *\]\]|{subtable}).*\n"
    line = rf"{_LOOSE}*[ \t]*(?:[^\s#\[]|{subtable}).*\n"
    return list(re.finditer(rf"(?m){heading}(?:{line})*", text))


def _gathered(text: str, key: str) -> str:
    for above, block in pairwise(_blocks(text, key)):
        between = text[above.end() : block.start()]
        if re.search(r"(?m)^[ \t]*\[", between):
            moved = f"\n{block[0]}{between.rstrip()}\n"
            return _gathered(text[: above.end()] + moved + text[block.end() :], key)
    return text


def update(table: Any, **values: object) -> None:
    """Leave alone what already has its value. None removes a key."""
    for key, value in values.items():
        if value is None:
            table.pop(key, None)
        elif table.get(key) != value:
            if isinstance(table.get(key), Table):
                del table[key]
            # The comments at a table's end belong to the next one, so a new key goes above them.
            body = table.value.body if isinstance(table, Table) else []
            below: list[Any] = []
            while body and isinstance(body[-1][1], Comment | Whitespace):
                below.insert(0, body.pop())
            table[key] = _inline(value) if isinstance(value, dict) else value
            body += below


def _inline(values: dict[str, object]) -> object:
    table = tomlkit.inline_table()
    table.update(values)
    return table
