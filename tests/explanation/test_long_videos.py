"""What is kept of a video that is too long to keep whole."""

import numpy as np
import pytest

from penumbra.care import Reason, RoomView
from penumbra.explanation import moments
from penumbra.explanation.bounded import Peaks, Thinned
from penumbra.explanation.story import Story, clock
from penumbra.recognition.observation import Observation
from penumbra.vision.motion.salience_map import SalienceMap
from tests.care.room import Room, lying
from tests.care.test_falls import HERE, fallen, gets_up


def test_what_is_thinned_stays_even_and_within_its_budget():
    kept = Thinned(100)
    for number in range(1000):
        kept.add(number, 3)
    assert list(kept) == list(range(0, 1000, 32))
    assert kept.left_out == 1000 - 32


def test_a_peak_of_one_moment_outlasts_a_night():
    peaks = Peaks(100, 0.2)
    for t in range(0, 30_000, 3):
        peaks.add(t, (0.9 if t == 300 else 0.1, 0.2))
    assert len(peaks.values) <= 100
    assert peaks.values[int(300 / peaks.stretch_s)] == [0.9, 0.2]


def test_every_picture_around_an_incident_is_kept(monkeypatch):
    monkeypatch.setattr(moments, "_BUDGETS_BYTES", (100_000, 5_000, 5_000))
    kept, grid = moments.Moments(), np.zeros((64, 64), np.uint8)
    for step in range(1200):
        t = step / 10
        kept.add(
            SalienceMap(t, grid, 1), Observation(t), RoomView((), list, {}, None, {}, frozenset())
        )
        if step == 600 or step % 200 == 100:
            kept.note([Reason(t, "weak", incident="i-1" if step == 600 else None)])
    times = [each.t for each in kept.finish()]
    assert times == sorted(times)
    assert {step / 10 for step in range(551, 650)} | {0, 119.9} <= set(times)
    assert len(times) < 130


def test_no_number_of_looks_and_vetoes_hides_an_alert():
    story, noise = Story(), [Reason(0, "look"), Reason(0, "too_small", {"score": 0.3})] * 5000
    story.add(noise, ())
    story.add(fallen().wait(16).take_reasons(), ())
    story.add(noise, ())
    assert len(story.reasons) < 1300
    assert [each.kind for each in story.reasons].count("ring") == 1
    assert story.verdict(99, (0, 0), 0.15).kind == "ring"


@pytest.mark.parametrize(
    ("play", "kind", "last"),
    [
        (lambda: fallen().wait(5), "open", "has 10.0 s to go"),
        (lambda: fallen("unsure", 0.2).wait(5), "open", "has 4.0 s to go"),
        (lambda: Room().holds("floor", lying(HERE)).wait(21), "open", "has 40.0 s to go"),
        (lambda: gets_up(fallen().wait(5)), "quiet", "on their feet again"),
        (
            lambda: gets_up(Room().holds("floor", lying(HERE)).wait(9)),
            "quiet",
            "nobody seems to be on the floor there now",
        ),
        (lambda: fallen("unsure", 0.2).wait(10), "quiet", "nobody was seen on the floor"),
        (lambda: fallen().wait(16).falls(0.85, track=2), "ring", "has 15.0 s to go"),
    ],
)
def test_a_wait_is_open_at_the_end_only_if_nothing_has_ended_it(play, kind, last):
    room, story = play(), Story()
    story.add(room.take_reasons(), room.latest.view.watched_cases)
    verdict = story.verdict(room.t, (0, 0), 0.15)
    assert verdict.kind == kind
    assert last in verdict.sentences[-1]


@pytest.mark.parametrize(("t", "shown"), [(7.5, "0:07.5"), (59.97, "1:00.0"), (3727, "1:02:07.0")])
def test_times(t, shown):
    assert clock(t) == shown
