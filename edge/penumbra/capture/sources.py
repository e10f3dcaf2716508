"""Every kind of camera, and files, behind one interface."""

from functools import partial
from pathlib import Path
from typing import Protocol

from penumbra.capture import csi, streams
from penumbra.capture.address import CsiPort, NetworkAddress, UsbDevice, parse_source
from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra.capture.live import Connect, LiveSource
from penumbra.capture.network import NetworkCamera
from penumbra.capture.orientation import orient
from penumbra.capture.playback import Playback
from penumbra.capture.settings import CameraSettings


class Source(Protocol):
    """A camera or file that gives frames. One thread reads and closes it."""

    @property
    def live(self) -> bool:
        """A camera, which never ends, and not a file."""

    @property
    def ended(self) -> bool:
        """No frame will follow."""

    @property
    def alive(self) -> bool:
        """False once only a restart of the process can bring frames back."""

    @property
    def lag_s(self) -> float:
        """How long ago the frame last read was taken. Ask after analysing it."""

    @property
    def problem(self) -> str | None:
        """Why no frames come, if that is known. Never holds a password."""

    def read(self, timeout_s: float) -> Frame | None:
        """The next frame of a file or a backlog, or else the newest; None if none comes in time."""

    def close(self) -> None:
        """Let go of the camera. May be called twice."""


def open_source(settings: CameraSettings, *, start_s: float = 0.0) -> Source:
    """Return at once, whether or not the camera answers. Stream time counts from `start_s`.

    Raises `InputError` for what waiting cannot cure, such as a missing file or a bad URL.
    """
    address = parse_source(settings)
    upright = partial(orient, settings=settings)
    if isinstance(address, Path):
        return Playback(VideoFile(address), upright, start_s=start_s)
    return LiveSource(str(address), _connector(address, settings), upright, start_s=start_s)


def check_source(settings: CameraSettings) -> str:
    """Raise what `open_source` would, without touching the camera. Returns a name fit to show."""
    address = parse_source(settings)
    if isinstance(address, Path):
        VideoFile(address)
    else:
        _connector(address, settings)
    return str(address)


def _connector(address: NetworkAddress | UsbDevice | CsiPort, settings: CameraSettings) -> Connect:
    if isinstance(address, NetworkAddress):
        return NetworkCamera(address, settings).frames
    if isinstance(address, UsbDevice):
        return partial(streams.usb_frames, address, settings)
    return csi.connector(address, settings)
