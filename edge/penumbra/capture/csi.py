"""Ribbon-cable cameras, read through the board's own program as headerless YUV 4:2:0."""

import math
import re
import shutil
import threading
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

import av
import numpy as np

from penumbra.capture.address import CsiPort
from penumbra.capture.batches import in_batches
from penumbra.capture.child import OWN_DESCRIPTOR, Child
from penumbra.capture.frame import Frame, Pixels
from penumbra.capture.hold import Hold
from penumbra.capture.live import Arrival, CameraError, Connect, Timeouts
from penumbra.capture.settings import CameraSettings
from penumbra.common.errors import InputError

# A Pi 5 pads rows to 128 pixels and a Pi 4 to 64, and the stream does not say so.
_ROW_ALIGNMENT = 128
_PI_PROGRAM = "rpicam-vid"
_JETSON_PROGRAM = "gst-launch-1.0"
_LISTED_MODE = re.compile(r"(\d+)x(\d+) \[([\d.]+) fps - \(\d+, \d+\)/(\d+)x(\d+) crop\]")
_UNKNOWN_VIEW_PIXELS = 65535**2
_ARGUS_MODE = re.compile(r"GST_ARGUS: (\d+) x ([1-9]\d*) FR")


@dataclass(frozen=True)
class SensorMode:
    width: int
    height: int
    fps: float
    view_pixels: int  #: the part of the sensor that it sees


def connector(port: CsiPort, settings: CameraSettings, hold: Hold) -> Connect:
    on_pi = port.board == "picam"
    program, package = (
        (_PI_PROGRAM, "rpicam-apps-lite") if on_pi else (_JETSON_PROGRAM, "gstreamer1.0-tools")
    )
    if not shutil.which(program):
        raise InputError(f"{port.board} needs {program}", f"Run: sudo apt install {package}")
    if settings.camera_mode and (":" in settings.camera_mode) != on_pi:
        form = 'a size, such as "1640:1232"' if on_pi else 'a number, such as "2"'
        raise InputError(f"camera_mode does not suit {port.board}", f"Give {form}")
    frames = partial(_pi_frames if on_pi else _jetson_frames, port.number, settings)
    return partial(_batched, frames, hold)


def _batched(
    frames: Connect, hold: Hold, timeouts: Timeouts, stop: threading.Event
) -> Generator[Arrival, None, None]:
    with (
        closing(frames(timeouts, stop)) as arrivals,
        closing(in_batches(arrivals, lambda each: each.frame.luma.size * 3 // 2, hold)) as batched,
    ):
        for arrival, held in batched:
            yield Arrival(arrival.frame, time.monotonic() - held.arrived_at, held.first, held.last)


def frame_size(settings: CameraSettings, sensor_aspect: float) -> tuple[int, int]:
    """The width rounded up so that no row is padded, and the height in proportion."""
    width = math.ceil(settings.camera_width / _ROW_ALIGNMENT) * _ROW_ALIGNMENT
    height = settings.camera_height
    aspect = settings.camera_width / height if height else sensor_aspect
    return width, 4 * round(width / aspect / 4)


def widest_mode(listing: str, number: int, settings: CameraSettings) -> SensorMode | None:
    """From `rpicam-vid --list-cameras`: the cheapest mode that sees as much as any."""
    section = re.search(rf"^{number} : .*?(?=^\d+ : |\Z)", listing, re.MULTILINE | re.DOTALL)
    modes = [
        SensorMode(int(width), int(height), float(fps), int(view_width) * int(view_height))
        for width, height, fps, view_width, view_height in _LISTED_MODE.findall(
            section[0] if section else ""
        )
        if float(fps) >= settings.camera_fps
    ]
    if any(mode.view_pixels in (0, _UNKNOWN_VIEW_PIXELS) for mode in modes):
        modes = _with_guessed_views(modes)
    widest = max((mode.view_pixels for mode in modes), default=0)
    whole = [mode for mode in modes if mode.view_pixels >= 0.95 * widest]
    return min(
        whole, key=lambda mode: (mode.width < settings.camera_width, mode.width), default=None
    )


def _with_guessed_views(modes: list[SensorMode]) -> list[SensorMode]:
    """A busy camera lists no crops. The largest mode sees all, and so does one of half its size."""
    full = max(modes, key=lambda mode: mode.width * mode.height)
    whole = (full.width, full.height), (full.width // 2, full.height // 2)
    return [replace(mode, view_pixels=int((mode.width, mode.height) in whole)) for mode in modes]


def _pi_frames(
    number: int, settings: CameraSettings, timeouts: Timeouts, stop: threading.Event
) -> Generator[Arrival, None, None]:
    mode = settings.camera_mode
    if mode is None and (widest := widest_mode(_pi_listing(timeouts, stop), number, settings)):
        mode = f"{widest.width}:{widest.height}"
    sensor_width, sensor_height = (max(1, int(side)) for side in (mode or "4:3").split(":")[:2])
    width, height = frame_size(settings, sensor_width / sensor_height)
    command = (
        f"{_PI_PROGRAM} --camera {number} -t 0 -n --codec yuv420 --width {width} --height {height}"
        f" --framerate {settings.camera_fps} {f'--mode {mode}' if mode else ''}"
        # A lens that hunts for focus looks like motion.
        f" --autofocus-mode manual --lens-position {1 / settings.camera_focus_m:.2f} --flush -o -"
    )
    yield from _raw_frames(command.split(), width, height, timeouts, stop)


def _pi_listing(timeouts: Timeouts, stop: threading.Event) -> str:
    listing = bytearray(1 << 14)
    with closing(Child([_PI_PROGRAM, "--list-cameras"], stop)) as child:
        length = child.fill(memoryview(listing), timeouts.open_s)
    return listing[:length].decode(errors="replace")


def _jetson_frames(
    number: int, settings: CameraSettings, timeouts: Timeouts, stop: threading.Event
) -> Generator[Arrival, None, None]:
    width, height = frame_size(settings, 4 / 3)
    command = (
        f"{_JETSON_PROGRAM} -q nvarguscamerasrc sensor-id={number}"
        # Mode 0 is the whole sensor. Left to itself, Argus picks a cropped one for a small size.
        f" sensor-mode={settings.camera_mode or 0}"
        f" ! video/x-raw(memory:NVMM),width={width},height={height}"
        f",framerate={settings.camera_fps}/1"
        f" ! nvvidconv ! video/x-raw,format=I420,width={width},height={height}"
        # Argus prints text on stdout.
        f" ! fdsink fd={OWN_DESCRIPTOR} sync=false"
    )

    def pixel_aspect(said: str) -> float | None:
        """Argus stretches the mode to the size asked for, and lists the modes only as it starts."""
        modes, number = _ARGUS_MODE.findall(said), int(settings.camera_mode or 0)
        if number >= len(modes):
            return None
        return int(modes[number][0]) / int(modes[number][1]) * height / width

    yield from _raw_frames(command.split(), width, height, timeouts, stop, pixel_aspect)


def _raw_frames(
    command: Sequence[str],
    width: int,
    height: int,
    timeouts: Timeouts,
    stop: threading.Event,
    find_pixel_aspect: Callable[[str], float | None] = lambda _said: 1.0,
) -> Generator[Arrival, None, None]:
    timeout_s, pixel_aspect = timeouts.open_s, None
    with closing(Child(command, stop)) as child:
        while True:
            planes = np.empty((height * 3 // 2, width), np.uint8)
            if child.fill(planes.reshape(-1).data, timeout_s) < planes.size:
                raise CameraError(child.explain("stopped"))
            pixel_aspect = pixel_aspect or find_pixel_aspect(child.first_words)
            colour = partial(_colour, planes)
            yield Arrival(Frame(math.nan, planes[:height], colour, pixel_aspect or 1.0))
            timeout_s = timeouts.silence_s


def _colour(planes: Pixels) -> Pixels:
    picture = av.VideoFrame.from_ndarray(planes, format="yuv420p")
    return np.asarray(picture.to_ndarray(format="bgr24"), np.uint8)
