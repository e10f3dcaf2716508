import io

import av
import cv2
import numpy as np
import pytest

from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra.capture.health import PictureHealth
from tests.support.home import fall_pictures

ROWS, COLUMNS = np.mgrid[:240, :320]


@pytest.fixture(scope="module")
def room():
    return fall_pictures()[-1].astype(float)


class Camera:
    def __init__(self, live=True):
        self.health = PictureHealth(live=live)
        self._t = 0.0
        self._chance = np.random.default_rng(0)

    def show(self, picture, seconds, noise=1.5):
        """Returns the sign at the end."""
        for _ in range(round(seconds * 2)):
            self._t += 0.5
            pixels = picture + self._chance.normal(0, noise, picture.shape) if noise else picture
            self.health.push(Frame(self._t, pixels.clip(0, 255).astype(np.uint8)))
        return self.health.sign


def with_clock(picture):
    return cv2.putText(picture.astype(np.uint8), "03:12:45", (8, 18), 0, 0.45, (255,))


@pytest.mark.parametrize(
    ("picture", "noise", "sign"),
    [
        (np.zeros((240, 320)), 0, "dark"),
        (np.full((240, 320), 10.0), 15, "dark"),
        (np.full((120, 160), 10.0), 10, "dark"),
        (with_clock(np.full((240, 320), 16)), 3, "dark"),
        (np.full((240, 320), 250.0), 1, "covered"),
        (60 + COLUMNS / 3 + ROWS / 5, 3, "covered"),
    ],
)
def test_a_picture_of_nothing_is_named_until_the_room_is_back(room, picture, noise, sign):
    camera = Camera()
    assert camera.show(room, 3) is None
    assert {camera.show(picture, 1, noise) for _ in range(15)} == {sign}
    assert camera.show(room, 1) is None


def test_somebody_in_front_of_a_bare_wall_is_seen():
    camera = Camera()
    walking = (
        np.where((abs(COLUMNS - x) < 12) & (ROWS > 140), 60, 170) for x in range(40, 280, 40)
    )
    assert [camera.show(picture, 0.5) for picture in walking][1:] == [None] * 5


def test_a_dim_room_is_not_dark(room):
    assert Camera().show(room / 4, 20, noise=3) is None


def test_one_repeated_picture_is_frozen_from_a_camera_but_not_in_a_recording(room):
    assert Camera().show(room, 14, noise=0) == "frozen"
    assert Camera(live=False).show(room, 60, noise=0) is None


@pytest.mark.parametrize(("key_frame_every_s", "false_spells"), [(2, 0), (10, 0), (25, 1)])
def test_a_still_room_through_a_thrifty_encoder(room, key_frame_every_s, false_spells):
    chance, video = np.random.default_rng(0), io.BytesIO()
    small = cv2.resize(room, (160, 120), interpolation=cv2.INTER_AREA)
    with av.open(video, "w", format="matroska") as container:
        options = {"qp": "34", "preset": "ultrafast", "g": str(5 * key_frame_every_s)}
        stream = container.add_stream("libx264", 5, options, width=160, height=120)
        for _ in range(5 * 90):
            picture = (small + chance.normal(0, 1, small.shape)).astype(np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="gray")))
        container.mux(stream.encode())
    video.seek(0)
    health, signs = PictureHealth(live=True), [None]
    with av.open(video) as container:
        for picture in container.decode(video=0):
            health.push(Frame(picture.time, picture.to_ndarray(format="gray")))
            signs += [health.sign] * (health.sign != signs[-1])
    assert signs.count("frozen") == false_spells


@pytest.mark.parametrize("turn", [lambda room: np.roll(room, 25, 1), np.flipud])
def test_a_turned_camera_is_moved_until_turned_back_or_accepted(room, turn):
    camera = Camera()
    for picture, seconds, moved in [
        (room, 5, False),
        (turn(room), 3, False),
        (turn(room), 60, True),
        (room, 8, False),
        (turn(room), 8, True),
    ]:
        camera.show(picture, seconds)
        assert camera.health.aim.moved == moved
    camera.health.aim.accept()
    camera.show(turn(room), 20)
    assert not camera.health.aim.moved


@pytest.mark.parametrize(
    "change",
    [
        lambda room: 255 - room,
        lambda room: np.where(COLUMNS < 160, room / 3, room),
        lambda room: np.where(abs(COLUMNS - 160) < 60, 40, room),
        lambda room: cv2.resize(room, (640, 360)),
    ],
    ids=["infrared", "half the lamps", "somebody close", "resolution"],
)
def test_other_changes_are_no_move(room, change):
    camera = Camera()
    camera.show(room, 5)
    assert camera.show(change(room), 20) is None
    assert not camera.health.aim.moved


@pytest.mark.parametrize("clip", ["le2i/001", "le2i/078", "le2i/200", "gmdcsa24/s2-fall-12"])
def test_real_rooms_are_healthy(data, clip):
    health = PictureHealth(live=True)
    for frame in VideoFile(data / f"home/{clip}.mp4"):
        health.push(frame)
        assert frame.t < 1.5 or (health.sign, health.aim.moved) == (None, False)
