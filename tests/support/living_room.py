"""The demonstration's room, with a television, at ten pictures a second."""

import itertools
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from penumbra.common.geometry import Box
from penumbra_calibration.scenes import demo, routines
from penumbra_calibration.scenes.actor import Actor
from penumbra_calibration.scenes.drawing import Figure, cluttered_room
from tests.support.home import STEP_S, with_noise

CAMERA = replace(demo.CAMERA, columns=320, rows=240)
TELEVISION = Box(0.8, 0.1, 0.95, 0.25)
SOFA = (1.3, 0.8)
_TOUR = [(-1.6, 1.6), (0.3, 1.5), (0.8, -0.5), (-0.9, -0.6), (-1.5, 0.8), (0.4, 0.3), (-0.6, 1.7)]


def place_of(x, height_m, z):
    """In fractions of the picture."""
    column, row, _ = CAMERA.project(np.array([x, height_m, z]))
    return column / CAMERA.columns, row / CAMERA.rows


@cache
def room():
    return cv2.resize(demo.furnished_room(), (320, 240), interpolation=cv2.INTER_AREA)


def perform(actor, background=None):
    times = np.arange(0, actor.t, STEP_S)
    clothes = np.array([60.0, 40, 205, 75])
    figure = Figure(np.random.default_rng(3), CAMERA, actor.joints(times, 1.0), clothes)
    for index in range(len(times)):
        canvas = (room() if background is None else background).copy()
        figure.draw(canvas, index)
        yield canvas


def empty(seconds):
    return itertools.repeat(room(), round(seconds / STEP_S))


def a_tour(background=None):
    """About 17 s of walking, near and far."""
    actor = Actor(np.random.default_rng(0), -1.2, -0.3, heading=0)
    for x, z in _TOUR:
        actor.walk_to(x, z, speed=0.8, halt=False)
    return perform(actor, background)


def a_short_walk():
    """Somebody walks to the middle of the room, and keeps still there for 5 s."""
    actor = Actor(np.random.default_rng(0), -1.9, 0, heading=1.5)
    actor.walk_to(0.6, 0, speed=0.7)
    actor.stay("stand", 5, fidget=0)
    return perform(actor)


def on_the_sofa():
    """Somebody sits down, and moves their arms for 7 s."""
    actor = Actor(np.random.default_rng(0), *SOFA, heading=-2.4)
    routines.sit_down(actor)
    for _ in range(3):
        actor.gesture("sit", 2.4)
    return perform(actor)


def with_television(pictures, screen=TELEVISION):
    """It shows slow pans, with a cut every 2 s."""
    left, top, right, bottom = (np.array(screen.edges) * (320, 240, 320, 240)).round().astype(int)
    programme = cv2.resize(cluttered_room(np.random.default_rng(5), 96, 96), (520, 520))
    programme = cv2.equalizeHist(programme)
    for index, picture in enumerate(pictures):
        row, column = index // 20 * 67 % 200, 4 * (index % 20)
        canvas = picture.copy()
        canvas[top:bottom, left:right] = programme[row:, column:][: bottom - top, : right - left]
        yield canvas


def filmed(*scenes):
    return with_noise(itertools.chain(*scenes))
