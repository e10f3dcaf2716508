"""Cameras that FFmpeg reads: RTSP, MJPEG over HTTP, and USB."""

import errno
import math
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from operator import attrgetter
from typing import Any

import av
from av.container import InputContainer

from penumbra.capture.address import NetworkAddress, UsbDevice
from penumbra.capture.batches import Held, in_batches
from penumbra.capture.decoding import (
    DECODER_LIMITS,
    LENIENT_TITLES,
    TOO_LARGE,
    is_too_large,
    prepare_decoder,
    to_frame,
)
from penumbra.capture.hold import Hold
from penumbra.capture.live import Arrival, CameraError, Timeouts
from penumbra.capture.settings import CameraSettings

LOGIN_REFUSED = "it refused the name or password"

_QUICK_START = {"analyzeduration": "500000", "fpsprobesize": "0", **DECODER_LIMITS}
_RTSP = {"rtsp_transport": "tcp", "allowed_media_types": "video"}
_HTTP = {
    "format_whitelist": "mpjpeg,mjpeg,jpeg_pipe,flv,live_flv,mpegts",  # no playlists
    "protocol_whitelist": "http,https,tcp,tls",
    "http_proxy": "none",  # pictures never go by way of a proxy in the environment
}
_NETWORK_EXPLANATIONS: dict[object, str] = {
    av.HTTPUnauthorizedError: LOGIN_REFUSED,
    av.HTTPForbiddenError: LOGIN_REFUSED,
    av.HTTPNotFoundError: "it has no stream at that path",
    av.ExitError: "it does not answer",
    av.EOFError: "it hung up",
    av.InvalidDataError: "what it sends is not video",
    av.ArgumentError: "what it sends is not video",
}
_USB_EXPLANATIONS: dict[object, str] = {
    errno.EACCES: "this user is not in the group video",
    errno.EBUSY: "another program is using it",
    errno.EINVAL: "it offers no picture format that can be read",
    errno.ENODEV: "it was unplugged, or is not a camera",
    errno.ENOTTY: "it is not a camera",
}
_NON_BLOCKING = 4  # AVFMT_FLAG_NONBLOCK, which has no name among the options
_POLL_S = 0.02
_LONGEST_BACKLOG_S = 2.0


def network_frames(
    address: NetworkAddress,
    tls_options: dict[str, str],
    hold: Hold,
    timeouts: Timeouts,
    stop: threading.Event,
) -> Generator[Arrival, None, None]:
    is_rtsp = address.scheme.startswith("rtsp")
    options = (_RTSP if is_rtsp else _HTTP) | tls_options
    with _connection(address.secret_url(), None, options, timeouts) as container:
        yield from _arrivals(container, hold, timeouts, stop)


def usb_frames(
    device: UsbDevice,
    settings: CameraSettings,
    hold: Hold,
    timeouts: Timeouts,
    stop: threading.Event,
) -> Generator[Arrival, None, None]:
    if not device.path.exists():
        raise CameraError("it is not plugged in")
    height = settings.camera_height or settings.camera_width * 3 // 4
    options = {
        # The driver answers with the nearest size and rate that it has.
        "video_size": f"{settings.camera_width}x{height}",
        "framerate": str(settings.camera_fps),
        # FFmpeg's time-out cannot interrupt a blocking read of a device.
        "fflags": f"+{_NON_BLOCKING}",
    }
    with _connection(str(device.path.absolute()), "v4l2", options, timeouts) as container:
        yield from _arrivals(container, hold, timeouts, stop)


@contextmanager
def _connection(
    url: str, demuxer: str | None, options: dict[str, str], timeouts: Timeouts
) -> Iterator[InputContainer]:
    try:
        with av.open(
            url,
            "r",
            format=demuxer,
            options=_QUICK_START,
            # Kept from the decoder, which would take the size asked for over the one that came.
            container_options=options,
            timeout=(timeouts.open_s, timeouts.silence_s),
            **LENIENT_TITLES,
        ) as container:
            yield container
    except av.FFmpegError as error:
        # The error's own text quotes the URL.
        known = (
            _USB_EXPLANATIONS.get(error.errno)
            if demuxer
            else _NETWORK_EXPLANATIONS.get(type(error))
        )
        raise CameraError(known or str(error.strerror).lower()) from None


def _arrivals(
    container: InputContainer, hold: Hold, timeouts: Timeouts, stop: threading.Event
) -> Iterator[Arrival]:
    if not container.streams.video:
        raise CameraError("it sends no video")
    stream = container.streams.video[0]
    if stream.codec_context is None:
        raise CameraError("its codec is unknown")
    if is_too_large(stream):
        raise CameraError(f"its pictures are {TOO_LARGE}")
    prepare_decoder(stream)
    # FFmpeg numbers bare JPEGs as if they came at 25 a second.
    stamped = "jpeg" not in container.format.name
    stamp_of = partial(_stamp_of, float(stream.time_base or math.nan))
    # Only RTSP may wait in its socket. USB has few buffers, and HTTP seldom has true stamps.
    paced_by = stamp_of if "rtsp" in container.format.name else lambda _: math.nan
    packets = in_batches(_packets(container, timeouts, stop), attrgetter("size"), hold, paced_by)
    with closing(packets):
        yield from _decoded(stream, packets, stamp_of, timeouts, stamped=stamped)


def _decoded(
    stream: av.VideoStream,
    packets: Iterator[tuple[Any, Held]],
    stamp_of: Callable[[Any], float],
    timeouts: Timeouts,
    *,
    stamped: bool,
) -> Iterator[Arrival]:
    pixel_aspect = float(stream.sample_aspect_ratio or 1)
    backlog = Backlog()
    pictured_at = time.monotonic()
    for packet, held in packets:
        began_at = time.monotonic()
        if began_at - pictured_at > timeouts.picture_s:
            raise CameraError("nothing that it sends can be decoded")
        if not backlog.admits(stamp_of(packet), is_key=packet.is_keyframe):
            continue
        try:
            pictures = stream.decode(packet)
        except av.FFmpegError as error:
            if is_too_large(stream, error):
                raise CameraError(f"its pictures are {TOO_LARGE}") from None
            continue
        backlog.spent(time.monotonic() - began_at)
        for picture in pictures:
            pictured_at = time.monotonic()
            t = picture.time if stamped and picture.time is not None else math.nan
            queued_s = max(backlog.seconds, pictured_at - held.arrived_at)
            yield Arrival(to_frame(picture, t, pixel_aspect), queued_s, held.first, held.last)


def _stamp_of(tick_s: float, packet: Any) -> float:
    return math.nan if packet.dts is None else float(packet.dts * tick_s)


def _packets(container: InputContainer, timeouts: Timeouts, stop: threading.Event) -> Iterator[Any]:
    heard_at = time.monotonic()
    keep = _copied if "v4l2" in container.format.name else lambda packet: packet
    while not stop.is_set():
        try:
            for packet in map(keep, container.demux(container.streams.video[0])):
                if stop.is_set():
                    return
                heard_at = time.monotonic()
                if packet.size:  # an empty one would tell the decoder that the stream is over
                    yield packet
            return
        except BlockingIOError:
            if time.monotonic() - heard_at > timeouts.silence_s:
                raise CameraError("it does not answer") from None
            stop.wait(_POLL_S)


def _copied(packet: Any) -> Any:
    """A USB camera lends its own buffers, which vanish under a frame when it is unplugged."""
    copy = av.Packet(packet.size)
    copy.update(packet)
    copy.pts, copy.dts, copy.is_keyframe = packet.pts, packet.dts, packet.is_keyframe
    if packet.time_base:
        copy.time_base = packet.time_base
    return copy


class Backlog:
    """How far decoding is behind the camera. When it is too far, skips to a fresh key frame."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._stamp = math.nan
        self._step_s = 0.1
        self._skipping = False

    def admits(self, stamp: float, *, is_key: bool) -> bool:
        if 0 < stamp - self._stamp < 1:
            self._step_s = stamp - self._stamp
        self._stamp = stamp
        self.seconds = max(0.0, self.seconds - self._step_s)
        if self.seconds > _LONGEST_BACKLOG_S:
            self._skipping = True
        elif is_key and self.seconds < _LONGEST_BACKLOG_S / 2:
            self._skipping = False
        return not self._skipping

    def spent(self, decoding_s: float) -> None:
        self.seconds += decoding_s
