"""The installed hub's settings file."""

from penumbra.hub.settings import load_hub_settings
from penumbra.hub.settings_editor import SettingsEditor, names_a_room
from penumbra.system import installation
from penumbra.wizard.board import HUB_UNIT, Board
from penumbra.wizard.changes import Changes
from penumbra.wizard.toml_file import TomlFile

_HEADING = "# The hub, which rings the contacts in this order. 'penumbra setup' keeps your edits.\n"


class HubFile(TomlFile, SettingsEditor):
    def __init__(self, board: Board, changes: Changes) -> None:
        path = board.path(installation.HUB_CONFIG)
        with board.rights_for(path):
            if path.exists():
                load_hub_settings(path)  # so that the rest can rely on its shape
            super().__init__(path, changes, _HEADING)
        self.is_new = not self._found
        self.notes: list[str] = []  #: what the user should know once it is saved

    def save(self, unit: str = HUB_UNIT) -> None:
        self.point_dead_mans_switch()
        settings = self.check()
        if "dead_mans_switch" in self._found and not settings.dead_mans_switch:
            self.notes.append("No contact uses ntfy now, so nobody is told if the hub itself dies.")
        self.notes += [
            f"{contact.name} is rung for {each!r}, which is no node, room, person or group that "
            f"the hub lists.\nUnless it is a node's name, correct it in {self.path}."
            for contact in settings.contacts
            for each in contact.rooms
            if not names_a_room(settings, each)
        ]
        super().save(unit)
        self._changes.keep_running(unit)
