"""A settings file that is written with the rest of the changes."""

from pathlib import Path

from penumbra.common.settings_file import read_toml
from penumbra.common.toml_editor import TomlEditor
from penumbra.wizard.changes import Changes


class TomlFile(TomlEditor):
    def __init__(self, path: Path, changes: Changes, heading: str) -> None:
        """`heading` starts the file if there is none."""
        if path.exists():
            read_toml(path)  # which says best what is wrong with it
        self._changes = changes
        content = changes.read(path)
        super().__init__(path, heading.encode() if content is None else content)

    def save(self, unit: str) -> None:
        if self.values != self._found:
            self._changes.write(self.path, self.content, unit)
