"""A node's settings and state in one zip file. Neither holds a frame."""

import os
import shutil
import socket
import sqlite3
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath

import tomli
from pydantic import BaseModel

from penumbra.common.errors import InputError
from penumbra.stored.files import DRAFT, sync
from penumbra.stored.notices import DAMAGED, SEEN
from penumbra.system.locks import is_locked

_FORMAT = 1
_MANIFEST = "penumbra-backup.json"
_LARGEST_MB = 256
_MOST_FILES = 10_000
_SQLITE_HEADER = b"SQLite format 3\0"
_TRANSIENT = ("-journal", "-wal", "-shm", DRAFT)
_LOCKED_FOR_GOOD_S = 10.0
REPLACED = ".before-restore"


class Manifest(BaseModel):
    format: int
    host: str
    modes: dict[str, int] = {}  #: by each file's name in the archive; earlier releases noted none


def write_backup(archive: Path, folders: Mapping[str, Path]) -> int:
    """Safe while the node runs. Returns the number of files."""
    files = {
        f"{part}/{path.relative_to(folder)}": path
        for part, folder in folders.items()
        for path in _files_in(folder)
        if path.resolve() != archive.resolve()
    }
    if not files:
        places = " or ".join(map(str, folders.values()))
        raise InputError(f"There is nothing in {places}", "Name the node's folders")
    _check_size([path.stat().st_size for path in files.values()], "The node's folders hold")
    if not archive.parent.is_dir():
        raise InputError(f"There is no folder {archive.parent}", "Check the path")
    if archive.exists() and not _is_backup(archive):
        raise InputError(f"{archive} exists and is not a backup", "Choose another name")
    modes = {name: _mode_of(path, folders[name.partition("/")[0]]) for name, path in files.items()}
    manifest = Manifest(format=_FORMAT, host=socket.gethostname(), modes=modes)
    with tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
        draft = Path(scratch, "backup")
        draft.touch(0o600)  # it holds passwords
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as zipped:
            zipped.writestr(_MANIFEST, manifest.model_dump_json())
            for name, path in files.items():
                zipped.writestr(name, _snapshot(path, Path(scratch, "database")))
        sync(draft)
        draft.replace(archive)
    return len(files)


def restore_backup(archive: Path, folders: Mapping[str, Path]) -> Manifest:
    """Checks all of it first. What it replaces is kept in each folder, under `REPLACED`."""
    manifest, contents = _read(archive, folders)
    for folder in folders.values():
        found = list(_files_in(folder))
        if lock := next(filter(is_locked, {*found, *(each.parent for each in found)}), None):
            raise InputError(
                f"Penumbra is running in {lock if lock.is_dir() else lock.parent}",
                "Stop it: sudo systemctl stop 'penumbra*'",
            )
    for part, folder in folders.items():
        if files := {name: data for (where, name), data in contents.items() if where == part}:
            modes = {name: _mode_for(f"{part}/{name}", manifest) for name in files}
            _replace_contents(folder, files, modes)
    return manifest


def replaced_copies(state_folder: Path) -> list[Path]:
    """The earlier forms of a node's or the hub's state folder that restores have kept."""
    within = state_folder.glob(f"{REPLACED}-*")
    beside = (each / state_folder.name for each in state_folder.parent.glob(f"{REPLACED}-*"))
    return sorted(filter(Path.is_dir, [*within, *beside]))


def files_left_out(folders: Mapping[str, Path]) -> list[Path]:
    """Passwords, certificates, models and state that the settings name, but that lie elsewhere."""
    saved = [path.absolute() for path in _files_in(folders["config"])]
    named = set()
    for config in (path for path in saved if path.suffix == ".toml"):
        with suppress(
            ValueError, RuntimeError
        ):  # a file with a mistake in it is still worth saving
            for text in _paths_in(tomli.loads(config.read_text("utf-8-sig"))):
                named.add(Path(os.path.normpath(config.parent / Path(text).expanduser())))
    return sorted(
        path
        for path in named - set(saved)
        if not any(path.resolve().is_relative_to(each.resolve()) for each in folders.values())
    )


def _paths_in(value: object, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _paths_in(each, name)
    elif isinstance(value, list):
        for each in value:
            yield from _paths_in(each)
    elif isinstance(value, str) and (key == "model" or key.endswith(("_file", "_folder", "_dir"))):
        yield value


def _mode_of(path: Path, folder: Path) -> int:
    """A restored file goes to its folder's owner. Any other owner then reads it by the group."""
    found = path.stat()
    is_given_away = found.st_uid != folder.stat().st_uid
    return (found.st_mode | found.st_mode >> 3 & 0o050 * is_given_away) & 0o777


def _mode_for(name: str, manifest: Manifest) -> int:
    is_private = name.startswith(("state/", "config/broker/"))
    mode = manifest.modes.get(name, 0o600 if is_private else 0o640)
    return (mode | mode << 3 & 0o050) & 0o750  # the group reads what all could, and nobody else


def _files_in(folder: Path) -> Iterator[Path]:
    # Unlike a glob, this fails on a folder that may not be read.
    for path in sorted(folder.iterdir()) if folder.exists() else ():
        if path.is_symlink() and path.lstat().st_uid not in (0, os.geteuid()):
            continue  # the service could have root read any file through it
        if path.is_dir() and not path.is_symlink() and not path.name.startswith(REPLACED):
            yield from _files_in(path)
        elif path.is_file() and not path.name.endswith(_TRANSIENT):
            yield path


def _snapshot(path: Path, scratch: Path) -> bytes:
    """A database that is damaged, or that stays locked, is saved as it lies."""
    content = path.read_bytes()
    if not content.startswith(_SQLITE_HEADER) or path.suffix in (DAMAGED, SEEN):
        return content
    scratch.unlink(missing_ok=True)
    deadline = time.monotonic() + _LOCKED_FOR_GOOD_S

    def give_up_in_time(*_: int) -> None:
        if time.monotonic() > deadline:
            raise TimeoutError

    try:
        with (
            closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as live,
            closing(sqlite3.connect(scratch)) as copy,
        ):
            live.backup(copy, progress=give_up_in_time)
    except (sqlite3.Error, TimeoutError):
        return path.read_bytes()
    return scratch.read_bytes()


def _is_backup(archive: Path) -> bool:
    return zipfile.is_zipfile(archive) and zipfile.Path(archive, _MANIFEST).exists()


def _check_size(sizes: list[int], subject: str) -> None:
    if sum(sizes) > _LARGEST_MB << 20 or len(sizes) > _MOST_FILES:
        raise InputError(
            f"{subject} over {_LARGEST_MB} MB or {_MOST_FILES} files", "Check the paths"
        )


def _read(
    archive: Path, folders: Mapping[str, Path]
) -> tuple[Manifest, dict[tuple[str, PurePosixPath], bytes]]:
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = [member for member in zipped.infolist() if not member.is_dir()]
            _check_size([member.file_size for member in members], f"{archive} unpacks to")
            manifest = Manifest.model_validate_json(zipped.read(_MANIFEST))
            if manifest.format > _FORMAT:
                raise InputError(f"{archive} is from a newer Penumbra", "Upgrade this one first")
            contents = {}
            for member in members:
                part, *path = member.filename.split("/")
                if part in folders and path and not {"", ".", ".."} & set(path):
                    contents[part, PurePosixPath(*path)] = zipped.read(member)
                elif member.filename != _MANIFEST:
                    raise ValueError("a file that belongs in neither folder")
            if any(
                (part, folder) in contents for part, path in contents for folder in path.parents
            ):
                raise ValueError("a file inside a file")
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError):
        raise InputError(
            f"{archive} is damaged or is not a backup", "Give a file made by 'penumbra backup'"
        ) from None
    return manifest, contents


def _replace_contents(
    folder: Path, files: Mapping[PurePosixPath, bytes], modes: Mapping[PurePosixPath, int]
) -> None:
    folder.mkdir(mode=0o750, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=REPLACED) as scratch:
        draft = Path(scratch)
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
            sync(draft / name)
        for path in draft.rglob("*"):
            # A subfolder keeps the set-group-id bit, by which the service reads a new password.
            mode = modes.get(PurePosixPath(path.relative_to(draft)), folder.stat().st_mode & 0o2750)
            _hand_over(path, folder, mode)
        if old := [path for path in folder.iterdir() if not path.name.startswith(REPLACED)]:
            aside = Path(tempfile.mkdtemp(dir=folder, prefix=f"{REPLACED}-"))
            for path in old:
                shutil.move(path, aside)
            _hand_over(aside, folder, 0o700)  # so that the hub can erase in it
        for path in draft.iterdir():
            path.rename(folder / path.name)
    sync(folder)


def _hand_over(path: Path, folder: Path, mode: int) -> None:
    """User numbers differ from card to card, so files go to whoever owns the folder here."""
    if os.geteuid() == 0:
        os.chown(path, folder.stat().st_uid, folder.stat().st_gid)
    path.chmod(mode)
