"""Copies of files that could not be used. A copy's name says whether a carer has seen its fault.

So the fault outlasts a restart without a record of its own, which could be damaged in turn.
"""

import logging
import secrets
import shutil
import zlib
from contextlib import suppress
from pathlib import Path

from penumbra.contract.faults import Fault

_log = logging.getLogger(__name__)

DAMAGED, NEWER, SEEN = ".damaged", ".newer", ".seen"
_MOST_DAMAGED_COPIES = 5  # of each file, so that a dying card is not filled with them

#: Copies that could not be made. Their originals stay, and so are found again at the next start.
_unmade: set[Path] = set()


def set_aside(path: Path) -> None:
    """Move a damaged file out of the way, and raise its fault."""
    copy = path.with_name(f"{path.name}.{secrets.token_hex(4)}{DAMAGED}")
    _log.error("%s is damaged. Using what can be read, and keeping it as %s", path, copy.name)
    try:
        earlier = path.parent.glob(f"{path.name}.*{DAMAGED}*")
        newest_first = sorted(earlier, key=lambda each: -each.lstat().st_mtime)
        for old in newest_first[_MOST_DAMAGED_COPIES - 1 :]:
            old.unlink()
        path.rename(copy)
    except OSError:
        _unmade.add(copy)


def stand_in_for(path: Path, content: bytes) -> Path:
    """Raise the fault of a newer release's file, and return the path to use in its place.

    The name follows the content, so it changes if the newer release has run again meanwhile.
    """
    mark = f"{zlib.crc32(content):08x}"
    copy = path.with_name(f"{path.name}.{mark}{NEWER}")
    stand_in = path.with_name(f"{path.name}.{mark}.older")
    _log.warning("%s is from a newer release. Leaving it, and using %s", path, stand_in.name)
    try:
        if not _seen(copy).exists():
            shutil.copy(path, copy)
    except OSError:
        _unmade.add(copy)
    return stand_in


def was_set_aside(path: Path) -> bool:
    """Whether a fault about its damage is still to be seen."""
    return any(copy.name.startswith(f"{path.name}.") for copy in _unseen(path.parent, DAMAGED))


def faults_in(folder: Path) -> list[Fault]:
    faults = []
    if names := _originals(folder, DAMAGED):
        reason = f"Stored data was damaged ({names}). Alerts, zones or lessons may have been lost."
        remedy = (
            "Check on the person, look over the zones and settings, and dismiss this. "
            "If it happens again, replace the memory card."
        )
        faults.append(Fault("damaged_state", reason, remedy, dismissible=True))
    if names := _originals(folder, NEWER):
        reason = f"A newer release stored data ({names}) that this one may not have read whole."
        remedy = "Upgrade again, or look over the alerts, zones and settings and dismiss this."
        faults.append(Fault("newer_state", reason, remedy, dismissible=True))
    return faults


def dismiss(folder: Path) -> None:
    """End the faults. The copies stay."""
    for copy in _unseen(folder, DAMAGED) + _unseen(folder, NEWER):
        _unmade.discard(copy)
        with suppress(OSError):
            copy.rename(_seen(copy))


def _seen(copy: Path) -> Path:
    return copy.with_name(copy.name + SEEN)


def _unseen(folder: Path, suffix: str) -> list[Path]:
    copies = {copy for copy in tuple(_unmade) if (copy.parent, copy.suffix) == (folder, suffix)}
    with suppress(OSError):
        copies.update(folder.glob(f"*.*.*{suffix}"))
    return sorted(copies)


def _originals(folder: Path, suffix: str) -> str:
    return ", ".join(sorted({copy.name.partition(".")[0] for copy in _unseen(folder, suffix)}))
