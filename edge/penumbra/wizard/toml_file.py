"""Editing a settings file so that its comments and layout stay."""

import re
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT

from penumbra.common.errors import InputError
from penumbra.common.settings_file import read_toml
from penumbra.wizard.changes import Changes

_REMOVED = "penumbra-removes-this-table"


class TomlFile:
    def __init__(self, path: Path, changes: Changes, heading: str) -> None:
        """`heading` starts the file if there is none."""
        self.path = path
        self._changes = changes
        self._found = read_toml(path) if path.exists() else {}
        content = changes.read(path)
        text = heading if content is None else content.decode("utf-8-sig")
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        try:
            self.document: Any = tomlkit.parse(text.replace("\r\n", "\n").rstrip("\n") + "\n")
        except TOMLKitError as error:
            raise InputError(f"Cannot edit {path}: {error}", "Simplify that line") from None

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

    def save(self, unit: str) -> None:
        if self.values != self._found:
            text = self.document.as_string().replace("\n", self._line_end)
            self._changes.write(self.path, text.encode(), unit)

    def _parse(self, text: str) -> None:
        self.document = tomlkit.parse(text)

    def _open_below_example(self, key: str) -> None:
        """Start the key below a line such as `#key = 1`, where its explanation is."""
        text = self.document.as_string()
        if example := re.search(rf"(?m)^# ?{key} *=.*\n", text):
            trial = tomlkit.parse(f"{text[: example.end()]}{key} = []\n{text[example.end() :]}")
            if key in trial:  # and not inside a table or a string
                self.document = trial


def update(table: Any, **values: object) -> None:
    """Leave alone what already has its value. None removes a key."""
    for key, value in values.items():
        if value is None:
            table.pop(key, None)
        elif table.get(key) != value:
            table[key] = value
