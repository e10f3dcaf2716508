"""Files that are written only once every answer is in, and the restarts that they call for."""

import fcntl
import stat
from dataclasses import dataclass
from pathlib import Path

from penumbra.common.errors import InputError
from penumbra.stored.files import new_draft, put_in_place
from penumbra.wizard.board import BROKER_UNIT, HUB_UNIT, Board

RESTART, RELOAD = "restart", "reload-or-restart"
_SERVICE = "root:penumbra"


@dataclass(frozen=True)
class _File:
    content: bytes
    owner: str
    mode: int
    unit: str | None
    verb: str
    last: bool


class Changes:
    """Collects the files to write, and writes them at the end.

    Files are written in the order given, so give each before the one that names it.
    """

    def __init__(self, board: Board) -> None:
        self.board = board
        self._found: dict[Path, bytes | None] = {}
        self._files: dict[Path, _File] = {}
        self._units: set[str] = set()
        # A restart that is owed outlasts this program, but not a reboot, which settles it.
        self._owed = board.path("/run/penumbra-setup")

    def read(self, path: Path) -> bytes | None:
        """Return what the file will hold."""
        if path in self._files:
            return self._files[path].content
        return self._found.setdefault(path, self._content_of(path))

    def write(
        self,
        path: Path,
        content: bytes,
        unit: str | None = None,
        *,
        verb: str = RESTART,
        owner: str = _SERVICE,
        mode: int = 0o640,
        last: bool = False,
    ) -> None:
        """`unit` gets `verb` if the content is new."""
        if self.read(path) != content:
            self._files[path] = _File(content, owner, mode, unit, verb, last)

    def keep_running(self, unit: str) -> None:
        self._units.add(unit)

    def apply(self) -> list[Path]:
        """Return the files that changed."""
        self._owed.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self._owed / "lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            for path in self._files:
                if self._content_of(path) != self._found[path]:
                    raise InputError(f"Somebody changed {path} meanwhile", "Run this again")
            for unit in sorted(self._units):
                self.board.enable(unit)
            for path, file in sorted(self._files.items(), key=lambda item: item[1].last):
                if file.unit:
                    (self._owed / f"{file.unit} {file.verb}").touch()
                self._put(path, file)
            self.board.reread_units()
            self._start_services()
        written = list(self._files)
        self._files, self._found = {}, {}
        return written

    def _content_of(self, path: Path) -> bytes | None:
        with self.board.rights_for(path):
            return path.read_bytes() if path.exists() else None

    def _put(self, path: Path, file: _File) -> None:
        self._make_folder(path.parent)
        if path.parent == self.board.hub_folder:
            path.parent.chmod(0o2770)  # as the hub's unit does, for the dashboard's edits
        with self.board.rights_for(path):
            self._replace(path.resolve(), file)  # a link stays a link

    def _replace(self, path: Path, file: _File) -> None:
        draft = new_draft(path)
        draft.write_bytes(file.content)
        self.board.give(draft, file.owner)
        # The user may have chosen the mode, but the service must be able to read.
        draft.chmod(file.mode | (stat.S_IMODE(path.stat().st_mode) if path.exists() else 0))
        put_in_place(draft, path)

    def _make_folder(self, folder: Path) -> None:
        if folder.is_dir():
            return
        self._make_folder(folder.parent)
        draft = folder.with_name(f"{folder.name}.part")
        draft.mkdir(exist_ok=True)
        is_private = folder.is_relative_to(self.board.config)
        self.board.give(draft, _SERVICE if is_private else "root:root")
        draft.chmod(0o2750 if is_private else 0o755)
        draft.rename(folder)

    def _start_services(self) -> None:
        owed = [tuple(mark.name.split()) for mark in self._owed.glob("* *")]
        units = self._units | {unit for unit, _ in owed}
        for unit in sorted(units, key=lambda unit: (unit != BROKER_UNIT, unit != HUB_UNIT)):
            verbs = [verb for verb in (RESTART, RELOAD) if (unit, verb) in owed]
            self.board.control(verbs[0] if verbs else "start", unit)
            for verb in verbs:
                (self._owed / f"{unit} {verb}").unlink()
