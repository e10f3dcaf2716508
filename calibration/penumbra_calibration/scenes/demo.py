"""The demonstration: a figure walks, sits, and falls. It is never trained on."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from penumbra.capture.frame import Frame, Pixels
from penumbra.recognition.observation import FALL
from penumbra_calibration.scenes import body
from penumbra_calibration.scenes.actor import Actor
from penumbra_calibration.scenes.drawing import Camera, Figure, mottled, stroke

_RATE_HZ = 20
CAMERA = Camera(640, 480, height_m=2.1, distance_m=4.2, aim_height_m=0.8, view_degrees=66)


def _perform() -> Actor:
    actor = Actor(np.random.default_rng(0), -1.9, 0.2, heading=1.4)
    actor.stay("stand", 0.5, fidget=1)
    actor.walk_to(1.3, 0.8, speed=0.9)
    with actor.doing("sit_down"):
        actor.move(body.STANDING, 0.5, turn=160, loose=0)
        actor.move(body.PERCHING, 0.8, ahead=-0.2, loose=0)
        actor.move(body.SEATED, 0.6, ahead=-0.2, seat=0.47, loose=0)
    actor.stay("sit", 2.5, fidget=1)
    with actor.doing("stand_up"):
        actor.move(body.PERCHING, 0.7, ahead=0.15, loose=0)
        actor.move(body.STANDING, 0.8, ahead=0.25, loose=0)
    actor.walk_to(-0.4, 0.0, speed=0.75, halt=False)
    with actor.doing(FALL):
        actor.move(body.Pose(30, 5, 10, 50, 5, 40, 30, 70, 45, 30), 0.45, ahead=0.35, loose=0)
        actor.move(body.ON_FRONT, 0.5, ahead=0.55, loose=0)
    actor.move(body.ON_FRONT._replace(left_knee=30, right_shoulder=110), 0.5, loose=0)
    actor.stay("lie", 5, fidget=0)
    return actor


DEMO_SEGMENTS = tuple(_perform().segments)
DEMO_FALL_S = next((each.start, each.end) for each in DEMO_SEGMENTS if each.label == FALL)


def furnished_room() -> Pixels:
    room = np.full((CAMERA.rows, CAMERA.columns), 185, np.uint8)

    def panel(shade: int, *corners: tuple[float, float, float]) -> None:
        outline = CAMERA.project(np.array(corners))[:, :2].astype(np.int32)
        cv2.fillConvexPoly(room, outline, (shade,), cv2.LINE_AA)

    panel(140, (-9, 0, 2), (9, 0, 2), (9, 0, -3), (-9, 0, -3))  # floor
    for x in np.arange(-5, 5, 0.35):
        far, near = CAMERA.project(np.array([(x, 0, 2), (x, 0, -3)]))
        stroke(room, far, near, 0.002, 120)
    panel(165, (-1.9, 0, 0.7), (0.7, 0, 0.7), (0.7, 0, -0.9), (-1.9, 0, -0.9))  # rug
    panel(105, (-3.1, 0, 2), (-2.2, 0, 2), (-2.2, 2, 2), (-3.1, 2, 2))  # door
    panel(232, (-0.9, 1, 2), (0.7, 1, 2), (0.7, 2.1, 2), (-0.9, 2.1, 2))  # window
    panel(90, (1.35, 0, 0.6), (2, 0, 0.6), (2, 0.4, 0.6), (1.35, 0.4, 0.6))  # armchair
    panel(118, (1.35, 0.4, 0.6), (2, 0.4, 0.6), (2, 0.4, 1.3), (1.35, 0.4, 1.3))
    panel(100, (2, 0, 0.6), (2.15, 0, 1.3), (2.15, 1, 1.3), (2, 1, 0.6))
    return np.asarray(room + 3 * mottled(np.random.default_rng(0), *room.shape, 90), np.uint8)


def demo_frames() -> Iterator[Frame]:
    actor, room = _perform(), furnished_room()
    times = np.arange(0, actor.t, 1 / _RATE_HZ)
    clothes = np.array([60.0, 40, 205, 75])
    figure = Figure(np.random.default_rng(3), CAMERA, actor.joints(times, 1.0), clothes)
    for index, t in enumerate(times):
        canvas = room.copy()
        figure.draw(canvas, index)
        yield Frame(float(t), canvas)


def write_demo_video(path: Path) -> None:
    write_video(path, demo_frames(), _RATE_HZ)


def write_video(path: Path, frames: Iterable[Frame], rate_hz: int) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate_hz, {"preset": "veryfast", "crf": "20"})
        codec = stream.codec_context
        codec.pix_fmt = "yuv420p"
        for frame in frames:
            if not codec.is_open:
                codec.height, codec.width = frame.luma.shape
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.luma, format="gray")))
        container.mux(stream.encode())
