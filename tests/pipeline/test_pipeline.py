from functools import cache

import numpy as np
import pytest

from penumbra.capture.frame import Frame
from penumbra.capture.frame_rate import FrameRate
from penumbra.care import CareState
from penumbra.pipeline import Pipeline
from penumbra.pipeline.inputs import ConfirmZones, Tick
from penumbra.recognition.model import Model
from penumbra.settings import RemoteSettings
from tests.support.home import a_fall, darkness, fall_pictures, lying_still, with_noise

EVERYWHERE = [[0, 0], [1, 0], [1, 1], [0, 1]]
TOP_CORNER = [[0, 0], [0.2, 0], [0.2, 0.2], [0, 0.2]]
model = cache(Model)


def pipeline_with(kind=None, polygon=EVERYWHERE, **options):
    zones = [{"name": "there", "kind": kind, "polygon": polygon}] if kind else []
    return Pipeline(RemoteSettings(zones=zones), model(), **options)


def play(pipeline, pictures):
    events = [
        e
        for picture in pictures
        for e in pipeline.step(Frame(pipeline.latest.t + 0.1, picture)).events
    ]
    return [
        event.details.get("label") or event.details.get("reason") or event.event_type
        for event in events
    ]


@pytest.mark.parametrize(
    ("kind", "polygon", "alerts"),
    [
        ("rest", EVERYWHERE, 0),
        ("ignore", EVERYWHERE, 0),
        ("exit", EVERYWHERE, 1),
        ("ignore", TOP_CORNER, 1),
    ],
)
def test_a_zone_mutes_only_what_lies_in_it(kind, polygon, alerts):
    told = play(pipeline_with(kind, polygon), a_fall())
    assert (told.count("fall_suspected"), told.count("fall")) == (alerts, alerts)


def test_a_fall_that_starts_in_a_rest_zone_and_lands_outside_it_counts():
    free = pipeline_with()
    results = (free.step(Frame(n / 10, each)) for n, each in enumerate(a_fall()))
    fall = next(each for result in results for each in result.observation.falls)
    before, landing = fall.before, fall.landing
    edge = (before.centre[1] + landing.centre[1]) / 2
    bed = [[0, 0], [1, 0], [1, edge], [0, edge]]
    assert before.centre[1] < edge
    assert "fall_suspected" in play(pipeline_with("rest", bed), a_fall())


@pytest.mark.parametrize("kind", ["rest", "ignore"])
def test_zones_mute_nothing_after_a_knock_until_they_are_confirmed(kind):
    pipeline = pipeline_with(kind)
    play(pipeline, with_noise([np.roll(fall_pictures()[0], 40, 1)] * 20))
    assert "moved" in play(pipeline, with_noise([fall_pictures()[0]] * 80))
    assert "fall_suspected" in play(pipeline, a_fall())

    pipeline.step(ConfirmZones())
    told = play(pipeline, [*lying_still(2), *a_fall()])
    assert "sighted" in told
    assert "fall_suspected" not in told


def test_a_knock_is_remembered_across_a_restart():
    assert play(pipeline_with(saved=CareState(moved=True)), lying_still(10)) == ["moved"]


def test_darkness_and_a_frozen_camera_are_blindness_and_no_fall():
    pipeline = pipeline_with(live=True)
    assert play(pipeline, [*lying_still(2), *darkness(15)]) == ["dark"]
    assert play(pipeline, lying_still(3)) == ["sighted"]
    assert play(pipeline, [fall_pictures()[-1]] * 150) == ["frozen"]
    assert play(pipeline, lying_still(3)) == ["sighted"]


def test_a_fall_just_before_the_camera_dies_is_reported_and_confirmed():
    pipeline = pipeline_with()
    assert "fall_suspected" not in play(pipeline, list(a_fall())[:-20])
    events = [
        event for _ in range(20) for event in pipeline.step(Tick(pipeline.latest.t + 1)).events
    ]
    told = [event.event_type for event in events if event.event_type != "action"]
    assert told == ["fall_suspected", "blind", "fall_confirmed"]


def test_a_source_whose_time_stood_still_in_an_outage_delays_no_countdown():
    pipeline = pipeline_with()
    play(pipeline, a_fall())
    stopped_at = pipeline.latest.t
    pipeline.step(Tick(stopped_at + 10))
    frames = (Frame(stopped_at + n / 10, picture) for n, picture in enumerate(lying_still(6)))
    assert "fall_confirmed" in [
        e.event_type for frame in frames for e in pipeline.step(frame).events
    ]


@pytest.mark.parametrize(("rate_hz", "warnings"), [(0.2, 1), (2, 1), (3.5, 1), (5, 0), (10, 0)])
def test_a_low_rate_is_warned_of_once_and_an_outage_is_not(caplog, rate_hz, warnings):
    rate = FrameRate("the camera")
    for start_s in (0, 1000):
        for index in range(100):
            rate.count(start_s + index / rate_hz)
    assert caplog.text.count("too low") == warnings
