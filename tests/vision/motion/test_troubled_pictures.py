"""Nights, flicker, fans, headlights and pans: the room stays dark, and a fall still shows."""

from functools import cache, partial

import cv2
import numpy as np
import pytest

from penumbra.capture.frame import Frame
from penumbra.recognition.blobs import find_blobs
from penumbra.vision.motion.salience import LiveSalience
from penumbra_calibration.data import troubles
from tests.support.scenes import events_of, fall_of, faller, film, times_for, times_of
from tests.vision.motion.test_salience import ROOM, noisy, with_walker

FALLER = faller(wait_s=3)
FALL = fall_of(FALLER)


def turned(frames):
    return (Frame(frame.t, np.ascontiguousarray(frame.luma.T)) for frame in frames)


LASTING = {
    "night": troubles.Night(),
    "night with few key frames": troubles.Night(kilobits=80, key_frame_every=100),
    "flicker": troubles.flickering,
    "deep flicker": partial(troubles.flickering, depth=0.3, hz=2),
    "upright bands": lambda frames: turned(troubles.flickering(turned(frames))),
    "a fan": troubles.under_a_fan,
}
PASSING = {
    "headlights": partial(troubles.in_headlights, at_s=FALL.start),
    "a pan": partial(troubles.panned, at_s=FALL.start),
    "a tilt": partial(troubles.panned, at_s=FALL.start, by=(0, -0.15)),
}


@cache
def fall_frames():
    """On patterned walls: a bare drawing has no texture to know light or a pan by."""
    pattern = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 0.3, (240, 320)), (0, 0), 1.5)
    return [Frame(f.t, cv2.convertScaleAbs(f.luma * (0.8 + pattern))) for f in film(FALLER)]


def frames_of(pictures):
    return (Frame(index / 10, picture) for index, picture in enumerate(pictures))


def maps_of(frames):
    return list(map(LiveSalience().push, frames))


@pytest.mark.parametrize("trouble", LASTING)
def test_an_empty_room_shows_nothing_to_follow(trouble):
    settled = maps_of(LASTING[trouble](frames_of([ROOM] * 70)))[40:]
    assert not any(find_blobs(each.finest, each.aspect) for each in settled)
    assert {each.hindrance for each in settled} == {None}


@pytest.mark.parametrize("trouble", LASTING | PASSING)
def test_a_fall_is_caught_once_and_the_node_is_not_blind(trouble):
    events = events_of((LASTING | PASSING)[trouble](fall_frames()))
    (alarm,) = times_for(events, "fall_suspected")
    assert FALL.start <= alarm <= FALL.end + 2
    assert not times_for(events, "blind")


def test_a_clean_picture_starts_no_filter(monkeypatch):
    pictures = noisy(map(with_walker, range(50)), 1)
    usual = maps_of(frames_of(pictures))
    for name, idle in {
        "grain.Grain.is_due": lambda *_, still: False,
        "beams.Beams.is_due": lambda *_: False,
        "flicker.has_bands": lambda _: None,
        "panning.shift_between": lambda *_: None,
        "periodic_motion.MachineFilter.removed_from": lambda _, fine: fine,
    }.items():
        monkeypatch.setattr(f"penumbra.vision.motion.{name}", idle)
    for filtered, plain in zip(usual, maps_of(frames_of(pictures)), strict=True):
        np.testing.assert_array_equal(filtered.finest, plain.finest)


def test_the_place_of_a_fan_that_has_stopped_is_watched_again():
    def under_the_hub(step):
        return np.roll(with_walker(step) - ROOM, (-80, 90), axis=(0, 1)) + ROOM

    turning = [frame.luma for frame in troubles.under_a_fan(frames_of([ROOM] * 50))]
    walk = [under_the_hub(0), under_the_hub(1)]
    after_fan = maps_of(frames_of([*turning, *[ROOM] * 25, *walk]))[-1].finest
    without = maps_of(frames_of(walk))[-1].finest
    assert np.count_nonzero(after_fan > 60) > 0.8 * np.count_nonzero(without > 60)


def test_a_panning_camera_shows_no_outline_of_the_room():
    frames = troubles.panned((Frame(t, ROOM) for t in times_of(3)), at_s=0.5)
    assert max(each.grid.mean() for each in maps_of(frames)) < 1
