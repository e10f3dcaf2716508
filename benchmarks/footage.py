"""Real video, encoded as a network camera would send it: H.264 at ten frames a second."""

import csv
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np
from cv2.typing import MatLike

from penumbra.capture.file import VideoFile
from penumbra.common.errors import InputError

RATE_HZ = 10
VGA, FULL_HD = (640, 480), (1920, 1080)
_SENSOR_NOISE = 2.0  # grey levels


@dataclass(frozen=True)
class Excerpt:
    path: Path
    start_s: float = 0.0
    end_s: float = 60.0

    def pictures(self) -> Iterator[MatLike]:
        due_s = self.start_s
        for frame in VideoFile(self.path):
            if frame.t > self.end_s:
                return
            if frame.t >= due_s - 1e-3 and frame.colour:
                due_s += 1 / RATE_HZ
                yield frame.colour()


@dataclass(frozen=True)
class HeldEnd:
    """An excerpt, and then for ever its last picture under fresh sensor noise."""

    excerpt: Excerpt

    def pictures(self) -> Iterator[MatLike]:
        for last in self.excerpt.pictures():
            yield last
        random = np.random.default_rng(0)
        while True:
            noise = _SENSOR_NOISE * random.standard_normal(last.shape[:2], np.float32)
            yield cv2.add(last, cv2.merge([noise] * 3), dtype=cv2.CV_8U)


@dataclass(frozen=True)
class Span:
    """The part of a scene that is measured."""

    warm_up_s: int
    measured_s: int

    @property
    def video_s(self) -> int:
        return self.warm_up_s + self.measured_s + 3


#: After 8 s each program has connected, and has caught up with the camera.
SHORT = Span(8, 40)
#: Once a fall has been confirmed, one whole period of the node's rarest task: its search.
LONG = Span(30, 300)


@dataclass(frozen=True)
class Scene:
    name: str
    excerpts: Sequence[Excerpt | HeldEnd]
    span: Span = SHORT

    def pictures(self) -> Iterator[MatLike]:
        """The excerpts in turn, over and over."""
        while True:
            for excerpt in self.excerpts:
                yield from excerpt.pictures()

    def video(self, folder: Path) -> Path:
        return self.encode(folder, self.span.video_s)

    def encode(self, folder: Path, seconds: float, size: tuple[int, int] = VGA) -> Path:
        path = folder / f"{self.name}-{size[1]}-{seconds:.0f}.mp4".replace(" ", "-")
        if path.exists():
            return path
        with av.open(str(path), "w") as container:
            options = {"crf": "23", "preset": "veryfast", "tune": "zerolatency", "g": "20"}
            stream = container.add_stream("libx264", RATE_HZ, options)
            stream.width, stream.height = size
            stream.thread_count = 1  # or else each thread makes a slice of its own
            for picture in islice(self.pictures(), round(seconds * RATE_HZ)):
                sized = cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC).astype("uint8")
                container.mux(stream.encode(av.VideoFrame.from_ndarray(sized, format="bgr24")))
            container.mux(stream.encode())
        return path


def scenes_from(data: Path) -> list[Scene]:
    """`data` is the folder of data sets, or one video of the user's own."""
    if data.is_file():
        try:
            next(iter(VideoFile(data)))
        except InputError as error:
            sys.exit(str(error))
        return [Scene(data.stem, [Excerpt(data)])]
    if not (data / "home").is_dir():
        sys.exit(f"There is no video at {data}. Set DATA to a clip, or to the folder of data sets")
    le2i, gmdcsa = data / "home/le2i", data / "home/gmdcsa24"
    walks = [("205", 15.6, 19), ("200", 1.6, 10.5), ("200", 21, 27.7), ("205", 30.2, 36.5)]
    walks += [("205", 52.5, 61.2), ("130", 1.75, 8)]
    close = ["s2-fall-12", "s2-adl-23", "s3-adl-20", "s3-adl-19", "s3-fall-20"]
    return [
        Scene("idle room", [Excerpt(le2i / "205.mp4", 4, 15)], LONG),
        Scene("person at rest", [HeldEnd(Excerpt(le2i / "001.mp4"))], LONG),
        Scene("person in the room", [Excerpt(le2i / f"{n}.mp4", *span) for n, *span in walks]),
        Scene("person close by", [Excerpt(gmdcsa / f"{name}.mp4") for name in close]),
        Scene("unseen room", [Excerpt(data / "other-rooms/bedroom/slow-descents.mp4", 35, 90)]),
    ]


def falls(data: Path) -> list[tuple[Path, float]]:
    """Each clip whose fall has a known end, and that end in seconds."""
    with (data / "home/clips.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["fall_end_s"]]
    return [(data / "home" / row["file"], float(row["fall_end_s"])) for row in rows]
