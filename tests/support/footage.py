"""Generated colour footage of a figure that no detector knows, with its true masks."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np

from penumbra.capture.frame import Frame

WIDTH, HEIGHT = 192, 144
RATE_HZ = 10


def texture(seed, shape, grain=2):
    """Coloured speckle: the fine detail that must not survive."""
    coarse = (-(-shape[0] // grain), -(-shape[1] // grain), 3)
    speckle = np.random.default_rng(seed).integers(0, 256, coarse, np.uint8)
    return speckle.repeat(grain, 0).repeat(grain, 1)[: shape[0], : shape[1]]


@cache
def room():
    random = np.random.default_rng(1)
    picture = np.full((HEIGHT, WIDTH, 3), (150, 160, 170), np.uint8)
    for _ in range(60):
        x, y = random.integers(-10, (WIDTH, HEIGHT))
        width, height = random.integers(8, 36, 2)
        shade = random.integers(110, 200) + random.integers(-12, 12, 3)
        cv2.rectangle(picture, (x, y), (x + width, y + height), shade.tolist(), cv2.FILLED)
    return picture


def figure(x, y=80, height=70, lying=False):
    """The mask of a head, a trunk and two legs, centred on (x, y)."""
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)

    def limb(start, end, thickness):
        ends = np.array([start, end])[:, :: -1 if lying else 1] * height + (x, y)
        cv2.line(mask, *ends.round().astype(int).tolist(), 1, round(thickness * height))

    limb((0, -0.43), (0, -0.4), 0.16)
    limb((0, -0.2), (0, 0), 0.26)
    limb((-0.06, 0), (-0.1, 0.45), 0.11)
    limb((0.06, 0), (0.1, 0.45), 0.11)
    return mask > 0


def nobody(seconds):
    return [np.zeros((HEIGHT, WIDTH), bool)] * round(seconds * RATE_HZ)


def walk(start_x, end_x, seconds, **build):
    return [figure(x, **build) for x in np.linspace(start_x, end_x, round(seconds * RATE_HZ))]


def stay(x, seconds, **build):
    return walk(x, x, seconds, **build)


def together(*people):
    return [np.any(masks, axis=0) for masks in zip(*people, strict=True)]


@dataclass
class Footage:
    pictures: list
    truths: list

    @property
    def frames(self):
        return [frame_of(picture, index / RATE_HZ) for index, picture in enumerate(self.pictures)]


def frame_of(picture, t):
    return Frame(t, cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), lambda: picture)


def filmed(truths, light=lambda t: 1.0, pan=lambda t: 0):
    """`light` is a gain and `pan` is in pixels, both by the second."""
    clothes = texture(2, (HEIGHT, WIDTH)) // 3 + np.uint8([10, 10, 40])
    noise = np.random.default_rng(3).normal(0, 1, (7, HEIGHT, WIDTH, 3)).astype(np.float32)
    pictures, seen = [], []
    for index, truth in enumerate(truths):
        t = index / RATE_HZ
        worn = np.roll(clothes, truth.any(axis=0).argmax(), axis=1)
        scene = np.roll(np.where(truth[..., None], worn, room()), pan(t), axis=1)
        pictures.append((scene * light(t) + noise[index % 7]).clip(0, 255).astype(np.uint8))
        seen.append(np.roll(truth, pan(t), axis=1))
    return Footage(pictures, seen)


def write_video(path, pictures, stamps_ms=None, title=None, sound=False):
    with av.open(f"file:{path}", "w") as container:
        video = container.add_stream("libx264", RATE_HZ, {"crf": "12", "preset": "ultrafast"})
        video.height, video.width = pictures[0].shape[:2]
        video.pix_fmt = "yuv444p"
        video.time_base = video.codec_context.time_base = Fraction(1, 1000)
        if title:
            container.metadata["title"] = video.metadata["handler_name"] = title
        if sound:
            audio = container.add_stream("aac", 8000, layout="mono")
            hum = av.AudioFrame.from_ndarray(np.zeros((1, 4000), np.float32), "fltp", "mono")
            hum.sample_rate = 8000
            container.mux([*audio.encode(hum), *audio.encode(None)])
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "bgr24")
            frame.pts = stamps_ms[index] if stamps_ms else index * 1000 // RATE_HZ
            frame.time_base = Fraction(1, 1000)
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
    return path
