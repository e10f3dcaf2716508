"""Every kind of camera, and files, behind one interface."""

from functools import partial
from pathlib import Path
from typing import Protocol

from penumbra.capture import csi, streams
from penumbra.capture.address import CsiPort, NetworkAddress, UsbDevice, parse_source
from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra.capture.hold import Hold
from penumbra.capture.live import Connect, LiveSource
from penumbra.capture.network import NetworkCamera
from penumbra.capture.orientation import orient
from penumbra.capture.pin import CertificatePin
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
    def has_more(self) -> bool:
        """The next frame is there, or is being decoded."""

    @property
    def problem(self) -> str | None:
        """Why no frames come, if that is known. Never holds a password."""

    def read(self, timeout_s: float) -> Frame | None:
        """The next frame of a file, a backlog or the newest batch; None if none comes in time."""

    def close(self) -> None:
        """Let go of the camera. May be called twice."""


def open_source(
    settings: CameraSettings,
    *,
    start_s: float = 0.0,
    hold: Hold | None = None,
    pin: CertificatePin | None = None,
) -> Source:
    """Return at once, whether or not the camera answers. Stream time counts from `start_s`.

    Raises `InputError` for what waiting cannot cure, such as a missing file or a bad URL.
    """
    address = parse_source(settings)
    upright, hold = partial(orient, settings=settings), hold or Hold()
    if isinstance(address, Path):
        return Playback(VideoFile(address), upright, hold, start_s=start_s)
    connect = _connector(address, settings, hold, pin or CertificatePin(settings.pin_file))
    return LiveSource(str(address), connect, upright, start_s=start_s)


def check_source(settings: CameraSettings) -> str:
    """Raise what `open_source` would, without touching the camera. Returns a name fit to show."""
    address = parse_source(settings)
    if isinstance(address, Path):
        VideoFile(address)
    else:
        _connector(address, settings, Hold(), CertificatePin(None))
    return str(address)


def _connector(
    address: NetworkAddress | UsbDevice | CsiPort,
    settings: CameraSettings,
    hold: Hold,
    pin: CertificatePin,
) -> Connect:
    if isinstance(address, NetworkAddress):
        return NetworkCamera(address, settings, hold, pin).frames
    if isinstance(address, UsbDevice):
        return partial(streams.usb_frames, address, settings, hold)
    return csi.connector(address, settings, hold)
