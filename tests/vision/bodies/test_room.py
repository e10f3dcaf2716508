"""The remembered room and its silhouettes, without the encoder."""

import cv2
import numpy as np
import pytest

from penumbra.capture.frame import Frame
from penumbra.common.geometry import Box
from penumbra.vision.bodies.still_bodies import StillBodies
from penumbra.vision.motion.salience_map import GRID
from tests.support.scenes import room

LYING, STANDING = Box(0.3, 0.7, 0.6, 0.85), Box(0.7, 0.3, 0.8, 0.8)


def showing(*boxes, light=1.0):
    picture = room().copy()
    for box in boxes:
        left, top, right, bottom = np.multiply(box.edges, (320, 240, 320, 240)).astype(int)
        cv2.rectangle(picture, (left, top), (right, bottom), 40, cv2.FILLED)
        cv2.circle(picture, (left + 20, top + 15), 6, int(room()[top + 15, left + 20]), cv2.FILLED)
    return (picture * light).astype(np.uint8)


class Watch:
    def __init__(self, first):
        self.bodies, self.t = StillBodies(), 0.0
        self.show(first, 1)

    def show(self, picture, seconds, *moving):
        for _ in range(round(5 * seconds)):
            self.t += 0.2
            scene = self.bodies.push(Frame(self.t, picture), dict(enumerate(moving)))
        return scene.bodies


@pytest.fixture
def watch():
    watch = Watch(showing())
    watch.show(showing(LYING), 1, LYING)
    return watch


def test_whoever_comes_to_rest_stays_a_body_until_they_leave(watch):
    (body,) = watch.show(showing(LYING), 300)
    assert body.box.iou(LYING) > 0.8
    assert body.filled > 0.8
    assert watch.show(showing(), 1, LYING) == ()


def test_the_silhouette_is_coarse_binary_and_without_holes(watch):
    (body,) = watch.show(showing(LYING), 2)
    assert (body.silhouette.shape, body.silhouette.dtype) == ((GRID, GRID), np.bool_)
    assert body.silhouette[46:53, 21:37].all()


@pytest.mark.parametrize(
    "light", [0.4, np.where(np.arange(320) < 230, 0.5, 1.0)], ids=["whole room", "most of it"]
)
def test_a_lamp_loses_no_body_and_makes_none(watch, light):
    watch.show(showing(LYING), 3)
    for level in (light, 1.0, light):
        (body,) = watch.show(showing(LYING, light=level), 5)
        assert body.box.iou(LYING) > 0.7


def test_starting_with_someone_in_view_leaves_no_ghost():
    watch = Watch(showing(STANDING))
    watch.show(showing(LYING), 1, STANDING, LYING)
    (body,) = watch.show(showing(LYING), 5)
    assert body.box.iou(LYING) > 0.8


def test_what_changes_with_nothing_moving_there_becomes_the_room():
    assert Watch(showing()).show(showing(STANDING), 5) == ()
