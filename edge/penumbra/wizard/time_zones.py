"""The board's time zone."""

import difflib
import zoneinfo

from penumbra.common.errors import InputError
from penumbra.wizard.board import Board


def zone_from(text: str) -> str:
    """Take a zone's name, or only its city, in any case."""
    zones = sorted(zoneinfo.available_timezones() - {"localtime"})
    wanted = "_".join(text.lower().split())
    by_name = {zone.lower(): zone for zone in zones}
    by_city = {zone.lower().rpartition("/")[2]: zone for zone in zones if "/" in zone}
    if "/" in wanted or wanted == "utc":
        matches = [by_name[wanted]] if wanted in by_name else []
    else:
        # Not the likes of EST or GMT+2, which know no summer time or count the other way.
        by_city = {city: zone for city, zone in by_city.items() if not zone.startswith("Etc/")}
        matches = [by_city[wanted]] if wanted in by_city else []
    if matches:
        return matches[0]
    near = difflib.get_close_matches(wanted[:64].rpartition("/")[2], by_city, n=1, cutoff=0.75)
    remedy = f"Try {by_city[near[0]]}" if near else "Give one such as Europe/London, or its city"
    raise InputError("That time zone is not known", remedy)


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
    draft.symlink_to(f"/usr/share/zoneinfo/{zone}")
    if (note := board.path("/etc/timezone")).exists():
        note.write_text(f"{zone}\n")
    draft.replace(board.path("/etc/localtime"))
