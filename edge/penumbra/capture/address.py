"""What the `source` setting names."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote

from penumbra.capture.settings import CameraSettings
from penumbra.common.errors import InputError
from penumbra.common.password_file import read_password

_KINDS = "picam, jetson, a path under /dev/v4l/by-id, an rtsp:// or http:// URL, or a video file"
_SCHEMES = ("rtsp", "rtsps", "http", "https")
_LOCATION = re.compile(
    r"(?P<host>(?:[\w.-]+|\[[0-9a-fA-F:.]+\])(?::(?P<port>[0-9]{1,5}))?)(?P<path>[/?].*)?"
)


@dataclass(frozen=True)
class NetworkAddress:
    scheme: str
    host: str  #: with its port, if one was given
    path: str = field(repr=False)  #: some cameras take their password here
    username: str | None = field(default=None, repr=False)
    password: str = field(default="", repr=False)

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}"

    def secret_url(self) -> str:
        login = ""
        if self.username is not None:
            login = f"{quote(self.username, safe='')}:{quote(self.password, safe='')}@"
        return f"{self.scheme}://{login}{self.host}{self.path}"


@dataclass(frozen=True)
class UsbDevice:
    path: Path  #: a link stays unresolved: the number behind it changes with each plugging

    def __str__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class CsiPort:
    board: str  #: "picam" or "jetson"
    number: int

    def __str__(self) -> str:
        return f"{self.board}:{self.number}"


def parse_source(settings: CameraSettings) -> NetworkAddress | UsbDevice | CsiPort | Path:
    text = (settings.source or "").strip()
    if not text:
        raise InputError("No camera is set", f"Give --source, or set source, to {_KINDS}")
    if port := re.fullmatch(r"(picam|jetson)(?::([0-9]))?", text, re.IGNORECASE):
        return CsiPort(port[1].lower(), int(port[2] or 0))
    if text.startswith(("/dev/video", "/dev/v4l/")):
        return UsbDevice(Path(text))
    path = Path(text).expanduser() if text.startswith("~/") else Path(text)
    if "://" not in text and path.is_char_device():
        return UsbDevice(path)
    # A mistyped URL must not be quoted back, password and all, as a missing file.
    if "://" in text or (re.search(r":.*@", text) and not path.exists()):
        return _network_address(text, settings)
    return path


def holds_password(source: str) -> bool:
    """Whether a source that was given on the command line deserves a warning."""
    return "://" in source and bool(re.search(r":.*:.*@|pass(word)?=|pwd=", source, re.IGNORECASE))


def _network_address(url: str, settings: CameraSettings) -> NetworkAddress:
    scheme, _, rest = url.partition("://")
    if scheme.lower() not in _SCHEMES:
        raise InputError("The source is not a kind of URL that can be read", f"Use {_KINDS}")
    login, rest = _split_login(rest)
    location = _LOCATION.fullmatch(rest)
    if not location or not 0 < int(location["port"] or 1) < 65536:
        raise InputError(
            "The camera's URL has no valid host and port", "Write it like rtsp://HOST:554/PATH"
        )
    username, password = settings.camera_username, ""
    if login:
        name, _, password = login.partition(":")
        username = username or unquote(name)
        # A password with these characters in it was typed as it is, not percent-encoded.
        if not re.search(r"[@#/?\s]|%(?![0-9a-fA-F]{2})", password):
            password = unquote(password)
    if settings.camera_password_file:
        if username is None:
            raise InputError("camera_password_file is set without a name", "Set camera_username")
        password = read_password(settings.camera_password_file, "camera_password_file")
    path = (location["path"] or "").replace(" ", "%20")
    return NetworkAddress(scheme.lower(), location["host"], path, username, password)


def _split_login(rest: str) -> tuple[str, str]:
    """Split at the @ that ends the login. Passwords and paths may both hold others."""
    splits = [(rest[: at.start()], rest[at.end() :]) for at in re.finditer("@", rest)]
    for login, after in reversed(splits):
        location = _LOCATION.fullmatch(after)
        if location and re.search(r"[.:]|^localhost$", location["host"]) and "?" not in login:
            return login, after
    if not splits or _LOCATION.fullmatch(rest):
        return "", rest
    return splits[-1]
