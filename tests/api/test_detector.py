import numpy as np
import pytest

import penumbra
from penumbra.capture.arrays import frame_of
from penumbra.capture.file import VideoFile
from tests.support.home import a_fall

GREY = np.zeros((48, 64), np.uint8)
EPOCH_S = 1_800_000_000


def told(events, since_s=0):
    return [(each.event_type, round(each.t - since_s, 2), each.confidence) for each in events]


def pushed(detector, pictures, since_s=0):
    events = []
    for index, picture in enumerate(pictures):
        events += detector.push(picture, since_s + index / 10)
    return events + detector.finish()


@pytest.fixture(scope="module")
def expected():
    events = pushed(penumbra.Detector(encoder=False), a_fall())
    assert "fall_suspected" in [each.event_type for each in events]
    return told(events)


def test_it_decides_as_analyze_does_from_one_buffer_that_is_overwritten(fall_video):
    detector, buffer, events = penumbra.Detector(), np.empty((240, 320), np.uint8), []
    for frame in VideoFile(fall_video):
        buffer[:] = frame.luma
        events += detector.push(buffer, frame.t)
        buffer[:] = 0
    assert told(events + detector.finish()) == told(penumbra.analyze(fall_video))


@pytest.mark.parametrize("shape", [(48, 64), (48, 64, 1), (48, 64, 3), (48, 64, 4)])
def test_no_frame_shares_the_callers_memory(shape):
    pixels = np.zeros(shape, np.uint8)
    assert not np.shares_memory(frame_of(pixels, 0, "rgb").luma, pixels)


@pytest.mark.parametrize(("channels", "level"), [("rgb", 76), ("bgr", 29)])
def test_the_first_channel_is_what_was_stated(channels, level):
    pixels = np.zeros((48, 64, 3), np.uint8)
    pixels[..., 0] = 255
    assert frame_of(pixels[:, ::-1], 0, channels).luma[0, 0] == level


def test_colour_a_turned_camera_and_any_clock_give_the_same_events(expected):
    detector = penumbra.Detector(channels="rgb", rotation=180, encoder=False)
    events = pushed(detector, (np.dstack([each[::-1, ::-1]] * 3) for each in a_fall()), EPOCH_S)
    assert told(events, EPOCH_S) == expected
    assert all(EPOCH_S <= each.start < each.end for each in events if each.label)


def test_a_countdown_goes_on_without_frames_until_it_is_resolved():
    detector = penumbra.Detector(encoder=False)
    pushed(detector, a_fall())
    (incident,) = detector.open_incidents
    events = detector.tick(30)
    assert [(each.event_type, each.rings) for each in events] == [
        ("fall_confirmed", True),
        ("blind", False),
    ]
    assert detector.resolve(incident)[0].reason == "resolved"
    with pytest.raises(penumbra.InputError, match="No incident"):
        detector.resolve(incident)


def test_bad_input_is_named_and_changes_nothing(expected):
    bad = [
        (None, 99, "is a NoneType"),
        (GREY / 255, 99, "dtype is float64"),
        (np.zeros((3, 48, 64), np.uint8), 99, r"shape is \(3, 48, 64\)"),
        (GREY[0], 99, "shape"),
        (GREY[:0], 99, "at least 16"),
        (np.broadcast_to(np.uint8(0), (9000, 9000)), 99, "8K"),
        (np.dstack([GREY] * 3), 99, "channels='bgr'"),
        (GREY, float("nan"), "is nan"),
        (GREY, float("inf"), "is inf"),
        (GREY, "99", "is a str"),
        (GREY, -0.5, "went back"),
    ]
    detector, events = penumbra.Detector(encoder=False), []
    for index, picture in enumerate(a_fall()):
        events += detector.push(picture, np.float64(index / 10))
        frame, t, cause = bad[index % len(bad)]
        with pytest.raises(penumbra.InputError, match=cause):
            detector.push(frame, t)
    with pytest.raises(penumbra.InputError, match="went back"):
        detector.tick(0)
    assert told(events + detector.finish()) == expected
    with pytest.raises(penumbra.InputError, match="'rgb' or 'bgr'"):
        penumbra.Detector(channels="yuv")


def test_frames_may_be_tiny_and_may_change_their_size():
    detector, random = penumbra.Detector(encoder=False), np.random.default_rng(0)
    shapes = [(16, 16), (17, 301), (480, 33)]
    pictures = (
        random.integers(256, size=each, dtype=np.uint8) for each in shapes for _ in range(8)
    )
    assert not any(event.rings for event in pushed(detector, pictures))


def test_salience_is_the_same_from_a_file_and_from_its_frames(fall_video):
    maps = list(penumbra.salience(fall_video))
    pairs = ((frame.luma, 100 + frame.t) for frame in VideoFile(fall_video))
    for one, other in zip(maps, penumbra.salience(pairs), strict=True):
        assert np.array_equal(one.grid, other.grid)
        assert other.t == pytest.approx(100 + one.t)
    assert maps[20].grid.shape == (64, 64)
    assert maps[20].grid.max() > 100  # the walker
    assert not maps[20].grid[:8].any()  # the wall
    with pytest.raises(penumbra.InputError, match="without its time"):
        next(penumbra.salience([GREY]))


@pytest.mark.parametrize("step_s", [0, 1e-6])
def test_a_time_that_does_not_advance_is_refused(step_s):
    detector, picture = penumbra.Detector(encoder=False), np.zeros((240, 320), np.uint8)
    for number in range(20):
        detector.push(picture, 5 + number * step_s)
    with pytest.raises(penumbra.InputError, match="stayed at 5"):
        detector.push(picture, 5 + 20 * step_s)
    assert detector.push(picture, 5.1) == []
