"""Three short stories that motion alone would get wrong. They are never trained on."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from penumbra.capture.frame import Frame, Pixels
from penumbra_calibration.scenes import body, falls
from penumbra_calibration.scenes.actor import Actor
from penumbra_calibration.scenes.demo import furnished_room
from penumbra_calibration.scenes.drawing import Camera, Figure

RATE_HZ = 10
_CAMERA = Camera(320, 240, height_m=2.1, distance_m=4.2, aim_height_m=0.8, view_degrees=66)
_CLOTHES = (60.0, 40, 205, 75), (95.0, 55, 205, 40)


def _room() -> Pixels:
    size = _CAMERA.columns, _CAMERA.rows
    return np.asarray(cv2.resize(furnished_room(), size, interpolation=cv2.INTER_AREA), np.uint8)


def _film(actors: Sequence[Actor], seconds: float) -> Iterator[Frame]:
    """Later actors stand in front of earlier ones."""
    times, room, random = np.arange(0, seconds, 1 / RATE_HZ), _room(), np.random.default_rng(3)
    figures = [
        Figure(random, _CAMERA, actor.joints(times, 1.0), np.array(clothes))
        for actor, clothes in zip(actors, _CLOTHES, strict=False)
    ]
    for index, t in enumerate(times):
        canvas = room.copy()
        for figure in figures:
            figure.draw(canvas, index)
        yield Frame(float(t), canvas)


def _comes_in() -> Actor:
    actor = Actor(np.random.default_rng(0), -3.4, 0.0, heading=1.5)
    actor.stay("empty", 0.5, fidget=0)
    actor.walk_to(-0.6, 0.0, speed=0.9, halt=False)
    return actor


def a_shadow_falls(rest_s: float, room: Pixels | None = None) -> Iterator[Frame]:
    """A tall shadow crosses an empty room of 320x240, tips over and fades."""
    room = _room() if room is None else room
    for t in np.arange(0, 4 + rest_s, 1 / RATE_HZ):
        x, tilt = 55 * min(t, 3) - 30, 1.5 * np.clip((t - 3) / 0.7, 0, 1) ** 2
        tip = int(x + 100 * np.sin(tilt)), int(175 - 100 * np.cos(tilt))
        shape = cv2.line(np.zeros_like(room), (int(x), 175), tip, (255,), 14)
        shade = cv2.GaussianBlur(shape, (0, 0), 1.5) / 255 * np.interp(t, (4.2, 5.2), (0.6, 0))
        yield Frame(float(t), (room * (1 - shade)).astype(np.uint8))


def someone_walks_past(rest_s: float) -> Iterator[Frame]:
    """One falls, and another crosses in front of them and leaves."""
    fallen = _comes_in()
    falls.fall_forwards(fallen, 1.0)
    passing = Actor(np.random.default_rng(1), 3.4, -0.5, heading=-1.5)
    passing.stay("empty", fallen.t - 2, fidget=0)
    passing.walk_to(-3.4, -0.5, speed=1.1, halt=False)
    return _film([fallen, passing], passing.t + rest_s)


def a_slow_descent(rest_s: float) -> Iterator[Frame]:
    actor = _comes_in()
    for pose in (body.SQUATTING, body.ON_ALL_FOURS, body.ON_FRONT):
        actor.move(pose, 2.5, ahead=0.15, loose=2)
    actor.stay("lie", 1, fidget=0)
    return _film([actor], actor.t + rest_s)


class Story(NamedTuple):
    node: str
    title: str
    frames: Iterator[Frame]
    settings: str  #: in TOML


def stories() -> list[Story]:
    return [
        Story(
            "shadow", "A shadow falls in an empty room", a_shadow_falls(7), "fall_threshold = 0.4"
        ),
        Story("passer-by", "Someone walks past a fallen person", someone_walks_past(1), ""),
        Story(
            "slow",
            "Someone sinks slowly to the floor",
            a_slow_descent(9),
            "fall_threshold = 0.95\non_floor_after_s = 6",
        ),
    ]
