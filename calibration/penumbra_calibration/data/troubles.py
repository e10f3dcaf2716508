"""Nights, flicker, fans, headlights and pans, imitated on the frames of a good camera."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import av
import cv2
import numpy as np

from penumbra.capture.frame import Frame

_RATE_HZ = 10
_BLACK = 16
_GRAIN_SHEETS = 8


@dataclass(frozen=True)
class Night:
    """A dim and grainy picture, really encoded as a cheap network camera would."""

    size: tuple[int, int] = (320, 240)
    kilobits: int = 128  #: a second
    brightness: float = 0.35
    grain: float = 4.6  #: its standard deviation in grey levels
    key_frame_every: int = 20
    seed: int = 0

    def __call__(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """For ten frames a second."""
        columns, rows = self.size
        random = np.random.default_rng(self.seed)
        grain = random.normal(0, self.grain, _GRAIN_SHEETS * rows * columns).round().astype(np.int8)
        encoder, decoder = self._encoder(), av.CodecContext.create("h264", "r")
        decoder.thread_count = 1
        planes = np.full((rows * 3 // 2, columns), 128, np.uint8)
        offset = _BLACK * (1 - self.brightness) + 9
        for index, frame in enumerate(frames):
            dim = cv2.convertScaleAbs(
                cv2.resize(frame.luma, self.size), alpha=self.brightness, beta=offset
            )
            sheet = grain[random.integers(len(grain) - dim.size) :][: dim.size]
            planes[:rows] = cv2.add(dim, sheet.reshape(dim.shape), dtype=cv2.CV_8U)
            picture = av.VideoFrame.from_ndarray(planes, format="yuv420p")
            picture.pts = index
            for packet in encoder.encode(picture):
                for decoded in decoder.decode(packet):
                    luma = np.asarray(decoded.to_ndarray()[:rows], np.uint8)
                    yield Frame(frame.t, luma, pixel_aspect=frame.aspect * rows / columns)

    def _encoder(self) -> av.VideoCodecContext:
        encoder = av.CodecContext.create("libx264", "w")
        assert isinstance(encoder, av.VideoCodecContext)
        encoder.width, encoder.height = self.size
        encoder.pix_fmt, encoder.thread_count = "yuv420p", 1
        encoder.time_base, encoder.framerate = Fraction(1, _RATE_HZ), Fraction(_RATE_HZ)
        encoder.bit_rate, encoder.gop_size = 1000 * self.kilobits, self.key_frame_every
        encoder.options = {
            "preset": "veryfast",
            "tune": "zerolatency",
            "maxrate": f"{self.kilobits}k",
            "bufsize": f"{2 * self.kilobits}k",
        }
        return encoder


def _lit(frame: Frame, light: np.typing.NDArray[np.floating]) -> Frame:
    luma = cv2.convertScaleAbs(frame.luma * light.astype(np.float32))
    return replace(frame, luma=np.asarray(luma, np.uint8), colour=None)


def flickering(frames: Iterable[Frame], depth: float = 0.1, hz: float = 3) -> Iterator[Frame]:
    """Three bands roll down the picture."""
    for frame in frames:
        down = np.linspace(0, 3, len(frame.luma))[:, None]
        yield _lit(frame, 1 + depth * np.sin(math.tau * (down - hz * frame.t)))


def under_a_fan(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Three blades, half as wide as the picture, at its top."""
    for frame in frames:
        luma, (rows, columns) = frame.luma.copy(), frame.luma.shape
        hub = np.array([columns / 2, rows / 9])
        for angle in 7.3 * frame.t + np.arange(3) * math.tau / 3:
            tip = hub + np.array([columns / 4 * math.cos(angle), rows / 9 * math.sin(angle)])
            cv2.line(luma, hub.astype(int).tolist(), tip.astype(int).tolist(), (40,), rows // 22)
        yield replace(frame, luma=luma, colour=None)


def in_headlights(frames: Iterable[Frame], at_s: float) -> Iterator[Frame]:
    """A beam crosses a dim room in 2.5 s, every 6 s. One crossing begins just before `at_s`."""
    for frame in frames:
        rows, columns = frame.luma.shape
        place = (frame.t - at_s + 0.7) % 6 / 2 - 0.125
        across = np.exp(-(((np.linspace(0, 1, columns) - place) / 0.11) ** 4))
        down = np.exp(-(((np.linspace(0, 1, rows) - 0.46) / 0.25) ** 4))
        yield _lit(frame, 0.45 + 0.9 * np.outer(down, across))


def panned(
    frames: Iterable[Frame], at_s: float, by: tuple[float, float] = (0.19, 0)
) -> Iterator[Frame]:
    """From `at_s` the view turns for 1.5 s, `by` these shares of the picture, and later back."""
    for frame in frames:
        size = frame.luma.shape[::-1]
        share = np.interp(frame.t - at_s, (0, 1.5, 4, 5.5), (0, 1, 1, 0))
        warp = np.column_stack([np.eye(2), share * np.multiply(by, size)])
        luma = cv2.warpAffine(frame.luma, warp, size, borderMode=cv2.BORDER_REFLECT)
        yield replace(frame, luma=np.asarray(luma, np.uint8), colour=None)
