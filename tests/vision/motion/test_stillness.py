"""A still room's entropy is skipped, and nothing that moves is."""

import numpy as np
import pytest

from penumbra.capture.frame import Frame
from penumbra.pipeline import Pipeline
from penumbra.room_calibration.calibration import Calibration
from penumbra.settings import RemoteSettings
from penumbra.vision.motion.stillness import MOST_SKIPPED, Stillness
from penumbra_calibration.scenes import falls
from tests.support.scenes import actor_at, events_of, film, shipped_model
from tests.vision.motion.test_salience import ROOM, maps_of, noisy, with_walker

STILL = 40  # frames


def test_a_still_room_is_still_analysed_twice_a_second():
    skipped = [each.unchanged for each in maps_of(noisy([ROOM] * 80, 1))]
    assert not any(skipped[:20])
    assert skipped[30:].count(False) == 50 // (MOST_SKIPPED + 1)


@pytest.mark.parametrize("dimming", [1, 4])
@pytest.mark.parametrize("wait", range(MOST_SKIPPED + 1))
def test_the_first_step_of_a_faint_walker_is_analysed(wait, dimming):
    steps = [0] * (STILL + wait) + [1, 2, 3]
    maps = maps_of(noisy((with_walker(step, 0.3) // dimming for step in steps), 0.5))
    assert any(each.unchanged for each in maps[:-3])
    assert all(not each.unchanged and each.finest.max() > 70 for each in maps[-3:])


def test_a_change_too_slow_for_two_frames_adds_up():
    stillness, coarse = Stillness(), np.full((32, 32), 120, np.uint8)
    for _ in range(STILL):
        stillness.note(coarse, np.zeros((64, 64), np.uint8), clean=True)
    assert [stillness.skips(coarse + step, 200) for step in (1, 2, 3)] == [True, True, False]


def test_calibration_gets_every_frame():
    pipeline = Pipeline(RemoteSettings(), shipped_model())
    calibration, skipped = Calibration(pipeline), []
    calibration.begin_step()
    for index, picture in enumerate(noisy([ROOM] * 2 * STILL, 1)):
        if index == STILL:
            calibration.discard()
        pipeline.step(Frame(index / 10, picture))
        skipped.append(pipeline.latest.salience.unchanged)
    assert not any(skipped[:STILL])
    assert any(skipped[STILL:])


def test_a_grainy_picture_is_never_skipped():
    assert not any(each.unchanged for each in maps_of(noisy([ROOM // 5] * 60, 8)))


def test_a_fall_out_of_stillness_is_told_as_if_nothing_were_skipped(monkeypatch):
    actor = actor_at(-0.4)
    actor.stay("stand", 8, fidget=0)
    falls.fall_forwards(actor, 1.0)
    actor.stay("lie", 12, fidget=0)
    frames = film(actor)

    def told():
        events = events_of(frames, confirm_after_s=9)
        return [(each.event_type, each.t) for each in events if "incident" in each.details]

    skipping = told()
    monkeypatch.setattr(Stillness, "skips", lambda *_: False)
    assert skipping == told()
    assert [name for name, _ in skipping] == ["fall_suspected", "fall_confirmed"]
