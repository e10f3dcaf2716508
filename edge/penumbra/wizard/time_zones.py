"""The board's time zone."""

import difflib
from pathlib import Path

from penumbra.common.errors import InputError
from penumbra.wizard.board import Board

#: The system's own. Python's package of zones has old names that newer systems have no file for.
ZONES = Path("/usr/share/zoneinfo")


def zone_from(text: str) -> str:
    """Take a zone's name, or only its city, in any case. Returns its present name."""
    zones = {row[2] for row in _rows("zone.tab") if (ZONES / row[2]).is_file()}
    renamed = {row[2]: row[1] for row in _rows("tzdata.zi") if row[0] == "L" and row[1] in zones}
    by_name = {name.lower(): zone for name, zone in renamed.items() if "/" in name}
    # Not the likes of US/Pacific, whose last part is no city and is Canada's too.
    areas = {zone.lower().partition("/")[0] for zone in zones}
    by_name |= {zone.lower(): zone for zone in sorted(zones)}
    by_city = {
        name.rpartition("/")[2]: zone
        for name, zone in by_name.items()
        if name.partition("/")[0] in areas
    }
    wanted = "_".join(text.lower().split())
    if zone := (by_city | by_name | {"utc": "UTC", "etc/utc": "UTC"}).get(wanted):
        return zone
    near = difflib.get_close_matches(wanted[:64].rpartition("/")[2], by_city, n=1, cutoff=0.75)
    remedy = f"Try {by_city[near[0]]}" if near else "Give one such as Europe/London, or its city"
    raise InputError("That time zone is not known", remedy)


def _rows(name: str) -> list[list[str]]:
    try:
        lines = (ZONES / name).read_text("utf-8").splitlines()
    except OSError:
        raise InputError("This system has no time zones", "Run 'sudo apt install tzdata'") from None
    return [row for line in lines if len(row := line.split()) > 2 and not line.startswith("#")]


def zone_of(board: Board) -> str:
    link = board.path("/etc/localtime")
    zone = str(link.readlink()).partition("zoneinfo/")[2] if link.is_symlink() else ""
    return zone or "UTC"


def set_zone(board: Board, zone: str) -> None:
    """Do as `timedatectl` does, which cannot be used in an image or without D-Bus."""
    if zone == zone_of(board):
        return
    draft = board.path("/etc/localtime.part")
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    draft.symlink_to(ZONES / zone)
    if (note := board.path("/etc/timezone")).exists():
        note.write_text(f"{zone}\n")
    draft.replace(board.path("/etc/localtime"))
