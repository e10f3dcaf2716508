"""Video files."""

from collections.abc import Generator, Iterator
from pathlib import Path

import av
from av.container import InputContainer

from penumbra.capture.decoding import (
    DECODER_LIMITS,
    LENIENT_TITLES,
    TOO_LARGE,
    is_too_large,
    prepare_decoder,
    to_frame,
)
from penumbra.capture.frame import Frame
from penumbra.common.errors import InputError

_ASSUMED_RATE_HZ = 25
_LONGEST_STEP_S = 60.0
_COPY_AGAIN = "Copy or export it again"


class VideoFile:
    """A video that has been checked to open. Each iteration reads it from the start.

    A file that is cut off or damaged yields what can be read, then raises `InputError`.
    """

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        with self._open() as container:
            stream = container.streams.video[0]
            self.rate_hz = float(stream.average_rate or stream.guessed_rate or _ASSUMED_RATE_HZ)
            #: As the header states it; None if it does not.
            self.duration_s: float | None = None
            if stream.duration and stream.time_base:
                self.duration_s = float(stream.duration * stream.time_base)
            elif container.duration:
                self.duration_s = container.duration / av.time_base
            size_is_known = stream.codec_context.width > 0
        if not size_is_known:
            next(iter(self))

    def __iter__(self) -> Generator[Frame, None, None]:
        with self._open() as container:
            stream = container.streams.video[0]
            prepare_decoder(stream)
            pixel_aspect = float(stream.sample_aspect_ratio or 1)
            t: float | None = None
            last_stamp: float | None = None
            for picture in self._decode(container):
                t = 0.0 if t is None else t + self._step_s(last_stamp, picture.time)
                last_stamp = picture.time
                yield to_frame(picture, round(t, 6), pixel_aspect)
        if t is None:
            raise InputError(f"{self.path} holds no picture that can be decoded", _COPY_AGAIN)

    def _step_s(self, last_stamp: float | None, stamp: float | None) -> float:
        """One frame's time wherever the stamps are missing, go back or leap."""
        if last_stamp is None or stamp is None or not 0 < stamp - last_stamp <= _LONGEST_STEP_S:
            return 1 / self.rate_hz
        return stamp - last_stamp

    def _decode(self, container: InputContainer) -> Iterator[av.VideoFrame]:
        stream = container.streams.video[0]
        read_s, packets, damaged = 0.0, 0, False
        # FFmpeg makes the stamps before a wrap negative.
        start_s = min((container.start_time or 0) / av.time_base, 0.0)
        try:
            # Sound counts towards the length read, as it does towards the length stated.
            for packet in container.demux():
                if packet.pts is not None and packet.time_base:
                    end_s = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    read_s = max(read_s, end_s - start_s)
                if packet.stream is not stream:
                    continue
                packets += packet.size > 0
                # Transport streams flag the seam wherever recordings were joined.
                damaged |= packet.is_corrupt and container.format.name != "mpegts"
                try:
                    yield from stream.decode(packet)
                except av.InvalidDataError:
                    damaged = True
        except av.FFmpegError as error:
            self._refuse_if_too_large(stream, error)
            damaged = True
        if damaged or self._ends_early(container, packets, read_s):
            raise InputError(
                f"{self.path} is cut off or damaged; {read_s:.1f} s of it were read", _COPY_AGAIN
            )

    def _ends_early(self, container: InputContainer, packets: int, read_s: float) -> bool:
        if container.format.name in ("mpegts", "mpeg"):
            return False  # they state no length; FFmpeg guesses one from their stamps
        stated_frames = container.streams.video[0].frames
        if stated_frames and packets >= stated_frames:
            return False
        # Edit lists and dropped frames also leave fewer packets, but they keep the length.
        stated_s = (
            stated_frames / self.rate_hz if container.format.name == "avi" else self.duration_s
        )
        return stated_s is not None and 0 < read_s < stated_s - max(0.25, 2 / self.rate_hz)

    def _open(self) -> InputContainer:
        if not self.path.is_file():
            raise InputError(f"There is no video file at {self.path}", "Check the path")
        if self.path.stat().st_size == 0:
            raise InputError(f"{self.path} is empty", _COPY_AGAIN)
        try:
            # The prefix and the whitelist keep a name or a playlist from being taken for a URL.
            container: InputContainer = av.open(
                f"file:{self.path}",
                "r",
                options={"protocol_whitelist": "file", **DECODER_LIMITS},
                **LENIENT_TITLES,
            )
        except PermissionError as error:
            raise InputError(f"{self.path} may not be read", "Check its permissions") from error
        except av.FFmpegError as error:
            raise InputError(
                f"{self.path} is not a video, or is cut off before its index", _COPY_AGAIN
            ) from error
        try:
            self._check_pictures(container)
        except InputError:
            container.close()
            raise
        return container

    def _check_pictures(self, container: InputContainer) -> None:
        videos = container.streams.video
        if not videos or videos[0].disposition & av.stream.Disposition.attached_pic:
            raise InputError(f"{self.path} has no video stream", "Give a file with pictures in it")
        if container.format.name == "tty":  # FFmpeg would draw a text file as a terminal shows it
            raise InputError(f"{self.path} is text, not a video", "Give a file with pictures in it")
        if videos[0].codec_context is None:
            raise InputError(f"{self.path} uses an unknown codec", "Export it again as H.264")
        self._refuse_if_too_large(videos[0])

    def _refuse_if_too_large(
        self, stream: av.VideoStream, error: av.FFmpegError | None = None
    ) -> None:
        if is_too_large(stream, error):
            raise InputError(f"The pictures of {self.path} are {TOO_LARGE}", "Scale them down")
