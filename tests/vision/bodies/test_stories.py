"""From frames to events, with the real encoder. These guard behaviour and measure nothing."""

import itertools
from dataclasses import replace

import cv2
import numpy as np
import pytest

from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra.pipeline import Pipeline
from penumbra.settings import RemoteSettings
from penumbra_calibration.data.conditions import at_rate
from penumbra_calibration.evaluation.trials import held
from penumbra_calibration.looks.rooms import heap
from penumbra_calibration.scenes import still_stories as stories
from tests.support.scenes import CAMERA, faller, film, looker, room, shipped_model


def told(frames, *, looks=True, **settings):
    pipeline = Pipeline(
        RemoteSettings(**settings),
        shipped_model(),
        looker=looker() if looks else None,
    )
    return [
        (event.event_type, event.details.get("evidence") or event.details.get("reason"))
        for frame in frames
        for event in pipeline.step(frame).events
        if "incident" in event.details
    ]


def then_held(frames, seconds):
    frames = list(frames)
    return [*frames, *held(frames[-1], seconds)]


def real(data, name):
    return at_rate(VideoFile(data / f"home/{name}.mp4"), 10)


def test_a_false_suspicion_in_an_empty_room_is_cancelled():
    events = told(stories.a_shadow_falls(7), confirm_after_s=4, fall_threshold=0.4)
    assert events == [("fall_suspected", None), ("fall_cancelled", "nobody_there")]


@pytest.mark.parametrize("looks", [True, False])
def test_a_fall_stays_open_while_someone_walks_past(looks):
    events = told(stories.someone_walks_past(3), looks=looks, confirm_after_s=8)
    assert [name for name, _ in events] == ["fall_suspected", "fall_confirmed"]


def test_a_slow_descent_rings_whatever_the_threshold():
    events = told(stories.a_slow_descent(12), fall_threshold=1, on_floor_after_s=10)
    assert events == [("inactivity", "on_floor")]


def test_someone_who_is_on_the_floor_when_the_node_starts_rings(data):
    *_, last = real(data, "le2i/001")
    events = told(held(replace(last, t=0), 20), on_floor_after_s=10)
    assert events == [("inactivity", "on_floor")]


@pytest.mark.parametrize("seed", range(3))
def test_a_bag_or_a_blanket_that_is_left_on_the_floor_does_not_ring(seed):
    def frames():
        for step in range(32):
            place = np.array([max(3.5 - step / 8, 0), 0, 0])
            heap(canvas := room().copy(), np.random.default_rng(seed), CAMERA.project(place))
            yield Frame(step / 10, canvas)

    assert told(then_held(frames(), 20), on_floor_after_s=10) == []


def test_sitting_does_not_ring(data):
    assert told(then_held(real(data, "le2i/069"), 20), on_floor_after_s=10) == []


def _door(luma, t):
    width = int(35 * (1 - np.cos(t * np.pi / 2)))
    return cv2.rectangle(luma.copy(), (240, 30), (242 + width, 200), 35, cv2.FILLED)


def _headlights(luma, t):
    across = np.arange(luma.shape[1]) - (t % 5 * 160 - 40)
    return (luma * (0.6 + 0.7 * np.exp(-((across / 35) ** 4)))).clip(0, 255).astype(np.uint8)


def _night_mode(luma, _t):
    return (255 * (luma / 255) ** 0.55 * np.linspace(1, 0.6, len(luma))[:, None]).astype(np.uint8)


@pytest.mark.parametrize("looks", [True, False])
@pytest.mark.parametrize("trouble", [_door, _headlights, _night_mode])
def test_a_door_or_a_change_of_light_ends_no_real_fall(data, trouble, looks):
    frames = list(itertools.dropwhile(lambda frame: frame.t < 4, real(data, "le2i/001")))
    end = frames[-1]
    later = (Frame(end.t + n / 10, trouble(end.luma, n / 10)) for n in range(1, 150))
    events = told([*frames, *later], looks=looks)
    assert [name for name, _ in events] == ["fall_suspected", "fall_confirmed"]


def test_someone_who_has_not_stirred_for_a_minute_is_looked_at_once_a_minute(monkeypatch):
    pipeline = Pipeline(RemoteSettings(), shipped_model(), looker=(spied := looker()))
    asked, ask = [], spied.ask
    monkeypatch.setattr(
        spied, "ask", lambda t, *rest: (asked.extend([t] * bool(rest[2])), ask(t, *rest))
    )
    for frame in then_held(film(faller()), 200):
        pipeline.step(frame)
    assert pipeline.latest.status.worst_fall.confirmed
    assert np.diff([t for t in asked if t > 20]) == pytest.approx([20, 20, 60, 60], abs=1.5)
