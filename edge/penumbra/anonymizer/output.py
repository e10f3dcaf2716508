"""Writes video that appears whole or not at all, and holds nothing but its pictures."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import av
from av.container import OutputContainer

from penumbra.capture.frame import Pixels
from penumbra.common.errors import InputError


@dataclass(frozen=True)
class Format:
    """A container, with its codec and the codec's options."""

    container: str
    codec: str
    options: dict[str, str] = field(default_factory=dict)


_H264 = {"crf": "20", "preset": "veryfast", "bf": "0"}
VIDEO_FORMATS = {
    ".mp4": Format("mp4", "libx264", _H264),
    ".mov": Format("mov", "libx264", _H264),
    ".mkv": Format("matroska", "libx264", _H264),
    ".avi": Format("avi", "libx264", _H264),
    ".webm": Format("webm", "libvpx-vp9", {"crf": "28", "b": "0", "cpu-used": "5"}),
}
MASK_FORMATS = {".mkv": Format("matroska", "ffv1")}
_TICK_S = Fraction(1, 90_000)
_BT601 = 6  # the matrix that PyAV converts with; untagged, players guess another for HD


class VideoWriter:
    """Encodes pictures at the size of the first: BGR, or grey for a mask."""

    def __init__(self, container: OutputContainer, form: Format, rate_hz: float) -> None:
        self._container = container
        self._form = form
        self._rate = Fraction(rate_hz).limit_denominator(1001)
        # AVI has no timestamps, only a slot for each frame.
        self._tick_s = 1 / self._rate if form.container == "avi" else _TICK_S
        self._stream: av.VideoStream | None = None
        self._last_tick = -1

    def write(self, t: float, picture: Pixels, pixel_aspect: float) -> None:
        self._stream = self._stream or self._add_stream(picture, pixel_aspect)
        frame = av.VideoFrame.from_ndarray(picture, "bgr24" if picture.ndim == 3 else "gray")
        frame.pts = self._last_tick = max(round(t / self._tick_s), self._last_tick + 1)
        frame.time_base = self._tick_s
        self._encode(frame)

    def finish(self) -> None:
        self._encode(None)
        self._container.close()

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame) if self._stream else ():
            packet.duration = round(1 / self._rate / self._tick_s)  # or the last has no length
            self._container.mux(packet)

    def _add_stream(self, picture: Pixels, pixel_aspect: float) -> av.VideoStream:
        stream = self._container.add_stream(self._form.codec, self._rate, self._form.options)
        assert isinstance(stream, av.VideoStream)
        stream.height, stream.width = picture.shape[:2]
        stream.time_base = stream.codec_context.time_base = self._tick_s
        stream.codec_context.sample_aspect_ratio = Fraction(pixel_aspect).limit_denominator(1000)
        if picture.ndim == 2:
            stream.pix_fmt = "gray"
        else:
            # H.264 cannot halve the colour of an odd size.
            stream.pix_fmt = "yuv444p" if stream.width % 2 or stream.height % 2 else "yuv420p"
            stream.codec_context.colorspace = _BT601
        return stream


def format_for(path: Path, formats: dict[str, Format]) -> Format:
    if path.suffix.lower() not in formats:
        raise InputError(
            f"{path} is not a kind of file that can be written here",
            f"End its name with {' or '.join(formats)}",
        )
    return formats[path.suffix.lower()]


@contextmanager
def writing(path: Path, form: Format, rate_hz: float) -> Iterator[VideoWriter]:
    """`path` is replaced when the block ends, which must call `finish`. An error leaves no file."""
    unfinished = path.absolute().with_name(f".penumbra-{secrets.token_hex(6)}.part")
    try:
        unfinished.touch(exist_ok=False)
        container = av.open(f"file:{unfinished}", "w", form.container)
        try:
            yield VideoWriter(container, form, rate_hz)
        finally:
            with suppress(av.FFmpegError):
                container.close()
        with unfinished.open("rb") as written:
            os.fsync(written.fileno())
        unfinished.replace(path)
    except (OSError, av.FFmpegError) as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}",
            "Choose a folder that exists, may be written and has room",
        ) from error
    finally:
        with suppress(OSError):
            unfinished.unlink()
