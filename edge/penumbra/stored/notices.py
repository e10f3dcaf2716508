"""Copies of files that could not be used. A copy's name says whether a carer has seen its fault.

So the fault outlasts a restart without a record of its own, which could be damaged in turn.
"""

import logging
import os
import secrets
from contextlib import suppress
from pathlib import Path

from penumbra.contract.faults import Fault
from penumbra.contract.language import later

_log = logging.getLogger(__name__)

DAMAGED, _LOST, SEEN = ".damaged", ".lost", ".seen"
_MOST_DAMAGED_COPIES = 5  # of each file, so that a dying card is not filled with them
_LOST_STATE = Fault(
    "lost_state",
    later(
        "Please check on the person. The camera has lost what it knew, so it may have "
        "forgotten a fall."
    ),
    later("Once somebody has checked, dismiss this and replace the memory card."),
    dismissible=True,
)

#: Copies that could not be made. Their originals stay, and so are found again at the next start.
_unmade: set[Path] = set()


def set_aside(path: Path) -> None:
    """Move a damaged file out of the way, and raise its fault. A missing one is only noted."""
    copy = path.with_name(f"{path.name}.{secrets.token_hex(4)}{DAMAGED}")
    _log.error("%s is damaged, or from a newer release. Keeping it as %s", path, copy.name)
    try:
        earlier = path.parent.glob(f"{path.name}.*{DAMAGED}*")
        newest_first = sorted(earlier, key=lambda each: -each.lstat().st_mtime)
        for old in newest_first[_MOST_DAMAGED_COPIES - 1 :]:
            old.unlink()
        if os.path.lexists(path):
            path.rename(copy)
        else:
            copy.touch(0o600)
    except OSError:
        _unmade.add(copy)


def note_lost_state(path: Path) -> None:
    """Ask for a carer, because no copy is left of the file that held the incidents."""
    mark = path.with_name(f"{path.name}.state{_LOST}")
    try:
        mark.touch(0o600)
    except OSError:
        _unmade.add(mark)


def was_set_aside(path: Path) -> bool:
    """Whether a fault about its damage is still to be seen."""
    return any(copy.name.startswith(f"{path.name}.") for copy in _unseen(path.parent, DAMAGED))


def faults_in(folder: Path) -> list[Fault]:
    faults = [_LOST_STATE] if _unseen(folder, _LOST) else []
    if names := sorted({copy.name.partition(".")[0] for copy in _unseen(folder, DAMAGED)}):
        reason = later(
            "Stored data was damaged ({names}). The camera has used its spare copy, if that "
            "was whole.",
            names=", ".join(names),
        )
        remedy = later(
            "Look over the zones and settings, and dismiss this. If it happens again, replace "
            "the memory card."
        )
        faults.append(Fault("damaged_state", reason, remedy, dismissible=True))
    return faults


def dismiss(folder: Path) -> None:
    """End the faults. The copies stay."""
    for copy in _unseen(folder, DAMAGED) + _unseen(folder, _LOST):
        _unmade.discard(copy)
        with suppress(OSError):
            copy.rename(copy.with_name(copy.name + SEEN))


def _unseen(folder: Path, suffix: str) -> list[Path]:
    copies = {copy for copy in tuple(_unmade) if (copy.parent, copy.suffix) == (folder, suffix)}
    with suppress(OSError):
        copies.update(folder.glob(f"*.*.*{suffix}"))
    return sorted(copies)
