"""Finding the board's cameras, and choosing one."""

import re
import subprocess
from contextlib import suppress
from pathlib import Path

from penumbra.capture.address import NetworkAddress, parse_source
from penumbra.capture.settings import CameraSettings
from penumbra.capture.sources import check_source
from penumbra.common.errors import InputError
from penumbra.common.settings_file import read_toml
from penumbra.system.kernel_files import text_of
from penumbra.wizard.board import Board
from penumbra.wizard.dialogue import Dialogue

# A board's codecs, picture processors and ribbon-cable ports look like cameras too.
_NOT_A_CAMERA = re.compile(r"bcm2835|rpivid|rpi-hevc|pisp|unicam|rp1-cfe|vi-output", re.IGNORECASE)


def find_cameras(board: Board) -> dict[str, str]:
    """Return a description of each, by its `source`."""
    found = {
        "picam" if number == "0" else f"picam:{number}": f"{sensor} on the ribbon cable"
        for number, sensor in re.findall(r"(?m)^(\d) : (\S+) .*\(/base/.*i2c", _pi_listing(board))
    }
    ports = [
        each for each in sorted(board.path("/dev").glob("video*")) if "vi-output" in _name(each)
    ]
    for number in range(len(ports)):
        found[f"jetson:{number}" if number else "jetson"] = "a camera on the ribbon cable"
    seen = set()
    # Two cameras of one make may share an id, so then only one has a link of the first kind.
    for folder in ("by-id", "by-path"):
        for link in sorted(board.path(f"/dev/v4l/{folder}").glob("*-video-index0")):
            if (device := link.resolve()) not in seen and not _NOT_A_CAMERA.search(_name(device)):
                seen.add(device)
                found[f"/dev/v4l/{folder}/{link.name}"] = _name(device) or "a USB camera"
    return found


def choose_camera(board: Board, dialogue: Dialogue, config: Path, given: str | None) -> str:
    """Return a `source`. Those that the board's other settings files use are not offered."""
    if given is None:
        taken = {_device(board, str(values.get("source"))) for values in other_cameras(config)}
        found = find_cameras(board).items()
        free = {source: what for source, what in found if _device(board, source) not in taken}
        if len(free) == 1 and not dialogue.interactive:
            return next(iter(free))
        if len(free) == 1:
            ((source, what),) = free.items()
            if dialogue.confirm(f"Found a camera: {what}. Use it?", default=True):
                return source
        elif free:
            choices = [f"{what} ({source})" for source, what in free.items()]
            flag = f"--source with one of {', '.join(free)}"
            index = dialogue.choose("Which camera?", flag, [*choices, "A network camera"])
            if index < len(free):
                return list(free)[index]
        else:
            dialogue.say("No free camera is plugged in. Check its cable, or name a network camera.")
    return dialogue.ask("The camera's address, as rtsp://HOST/PATH", "--source", given, _checked)


def lacks_login(source: str) -> bool:
    address = parse_source(CameraSettings(source=source))
    return isinstance(address, NetworkAddress) and address.username is None


def shown(source: str) -> str:
    """Name a source without its password."""
    return str(parse_source(CameraSettings(source=source)))


def other_cameras(config: Path) -> list[dict[str, object]]:
    others = []
    for path in sorted(set(config.parent.glob("*.toml")) - {config}):
        with suppress(InputError):
            others.append(read_toml(path))
    return others


def _checked(source: str) -> str:
    settings = CameraSettings(source=source)
    check_source(settings)
    address = parse_source(settings)
    return str(address.absolute()) if isinstance(address, Path) else source


def _device(board: Board, source: str) -> str:
    """The same for each of a camera's names."""
    return (
        str(board.path(source).resolve()) if source.startswith("/") else source.removesuffix(":0")
    )


def _name(device: Path) -> str:
    root = device.parents[1]
    return text_of(root / "sys/class/video4linux" / device.name / "name")


def _pi_listing(board: Board) -> str:
    command: list[str | Path] = [board.path("/usr/bin/rpicam-vid"), "--list-cameras"]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return ""
