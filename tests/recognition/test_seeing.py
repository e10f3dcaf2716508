"""The shipped model in situations that homes bring. These guard behaviour and measure nothing."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra_calibration.data import conditions
from penumbra_calibration.scenes import body, nuisances, routines
from penumbra_calibration.scenes.demo import DEMO_FALL_S, demo_frames
from tests.support.scenes import (
    CAMERA,
    actor_at,
    events_of,
    fall_of,
    faller,
    film,
    labels_in,
    room,
    times_for,
    times_of,
)


def assert_caught_once(events, actor):
    fall = fall_of(actor)
    (alarm,) = times_for(events, "fall_suspected")
    assert fall.start <= alarm <= fall.end + 2


def lit(frames, level_at, columns=slice(None)):
    for frame in frames:
        luma = frame.luma.copy()
        luma[:, columns] = luma[:, columns] * level_at(frame.t)
        yield Frame(frame.t, luma)


def test_the_demonstration_gives_each_action_once():
    events = events_of(demo_frames())
    assert labels_in(events) == ["walk", "sit_down", "stand_up", "walk", "fall"]
    (alarm,) = times_for(events, "fall_suspected")
    assert DEMO_FALL_S[0] <= alarm <= DEMO_FALL_S[1] + 2


@pytest.mark.parametrize("columns", [slice(None), slice(160)], ids=["whole room", "half"])
@pytest.mark.parametrize("ramp_s", [0.01, 1.0])
def test_ten_lamp_switches_raise_nothing_and_hide_no_later_fall(columns, ramp_s):
    actor = faller(wait_s=15)
    knots = np.add.outer(np.arange(10) * 1.5 + 0.45, (0, ramp_s)).ravel()
    levels = np.resize([1, 0.45, 0.45, 1], 20)
    events = events_of(lit(film(actor), lambda t: np.interp(t, knots, levels), columns))
    assert_caught_once(events, actor)
    assert not times_for(events, "blind")


@pytest.mark.parametrize("ramp_s", [0.01, 0.8])
@pytest.mark.parametrize("levels", [(1, 0.4), (0.4, 1)], ids=["off", "on"])
def test_a_fall_just_as_the_lamp_switches_is_caught(levels, ramp_s):
    actor = faller()
    start = fall_of(actor).start + 0.2
    frames = lit(film(actor), lambda t: np.interp(t, (start, start + ramp_s), levels))
    assert_caught_once(events_of(frames), actor)


@pytest.mark.parametrize("nuisance", nuisances.NUISANCES, ids=lambda each: each.__name__)
@pytest.mark.parametrize("seed", range(2))
def test_what_is_not_a_person_does_not_fall(nuisance, seed):
    painter = nuisance(np.random.default_rng(seed), CAMERA, times_of(15))
    assert not times_for(events_of(film(painters=[painter], seconds=15)), "fall_suspected")


def test_a_panning_camera_is_blind_and_sees_no_fall():
    wide = np.hstack([room(), room()[:, ::-1]] * 2)
    frames = [Frame(t, wide[:, int(40 * max(t - 1, 0)) :][:, :320]) for t in times_of(18)]
    events = events_of(frames)
    (blind,) = (event for event in events if event.event_type != "action")
    assert blind.details["cause"] == "panning"
    # A bare room shows that it turns only after a second, and the last map is held for two.
    assert all(event.details["end"] < 4.5 for event in events if event.event_type == "action")


def kneel(actor):
    actor.move(body.HALF_KNEELING, 1.2)
    actor.move(body.KNEELING, 0.8)


def tie_shoes(actor):
    actor.move(body.CROUCHING, 1.1)
    actor.move(body.CROUCHING, 3, loose=4)
    actor.move(body.STANDING, 1.2)


def sit_down_hard(actor):
    actor.move(body.PERCHING, 0.4, ahead=-0.2)
    actor.move(body.SEATED, 0.3, ahead=-0.2, seat=0.45)


@pytest.mark.parametrize("routine", [kneel, tie_shoes, sit_down_hard, routines.go_to_bed])
def test_going_down_on_purpose_is_no_fall(routine):
    actor = actor_at(-1.9)
    actor.walk_to(0, 0, speed=0.8)
    routine(actor)
    actor.stay("sit", 3, fidget=0)
    assert not times_for(events_of(film(actor)), "fall_suspected")


def test_two_people_who_cross_and_part_raise_nothing():
    staying, leaving = actor_at(-1.8, 0.5), actor_at(1.8, -0.3, seed=1)
    staying.walk_to(1.2, 0.5, speed=0.7)
    staying.stay("stand", 4, fidget=0)
    leaving.walk_to(-3.6, -0.3, speed=0.8, halt=False)
    events = events_of(film(staying, leaving))
    assert set(labels_in(events)) == {"walk"}


def test_a_passer_by_neither_hides_a_fall_nor_clears_it():
    fallen, passing = faller(), actor_at(2.2, 1.3, seed=1)
    for x in (1.0, 2.2, -2.5, 2.5):
        passing.walk_to(x, 1.3, speed=0.8, halt=False)
    events = events_of(film(passing, fallen, seconds=20))
    assert_caught_once(events, fallen)
    assert times_for(events, "fall_confirmed")
    assert not times_for(events, "closed")


@pytest.mark.parametrize("top_row", [150, 125], ids=["legs hidden", "drops out of sight"])
def test_a_fall_behind_furniture_is_caught_and_stays_open(top_row):
    def sofa(canvas, _index):
        canvas[top_row:] = room()[top_row:]

    actor = faller()
    events = events_of(film(actor, painters=[sofa], seconds=9), confirm_after_s=3)
    assert_caught_once(events, actor)
    assert times_for(events, "fall_confirmed")


@cache
def real_frames(path):
    return list(VideoFile(path))


def with_drops(frames):
    random = np.random.default_rng(0)
    return [frame for frame in frames if random.random() > 0.2]


def tripled(frames):
    return [replace(frame, t=frame.t + step / 30) for frame in frames for step in range(3)]


def full_hd(frames):
    return (Frame(frame.t, cv2.resize(frame.luma, (1440, 1080))) for frame in frames)


CAMERAS = {
    **conditions.CONDITIONS,
    "15 fps": lambda frames: conditions.at_rate(frames, 15),
    "30 fps": lambda frames: tripled(conditions.at_rate(frames, 10)),
    "dropped frames": with_drops,
    "portrait": lambda frames: conditions.padded(frames, 360, 480),
    "full HD": full_hd,
}


@pytest.mark.parametrize("camera", CAMERAS)
def test_any_camera_gives_the_same_fall(data, camera):
    events = events_of(CAMERAS[camera](real_frames(data / "home/le2i/001.mp4")))
    (alarm,) = times_for(events, "fall_suspected")
    assert 7.6 <= alarm <= 10.8
    assert labels_in(events).count("fall") == 1
    assert "walk" in labels_in(events)


@pytest.mark.parametrize("clip", ["077", "078", "079", "080"])
@pytest.mark.parametrize("looks", [True, False])
def test_someone_who_gets_up_cancels_the_fall(data, clip, looks, request):
    if looks and clip == "077":
        reason = "a look takes the mattress for him, and the clip ends before a second check"
        request.applymarker(pytest.mark.xfail(strict=True, reason=reason))
    events = events_of(VideoFile(data / f"home/le2i/{clip}.mp4"), looks=looks)
    kinds = [event.event_type for event in events if event.event_type != "action"]
    assert kinds == ["fall_suspected", "fall_cancelled"]
