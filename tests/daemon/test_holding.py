"""Frames wait for each other, but no fall alarm waits for them."""

import pytest

from penumbra.pipeline import Pipeline
from penumbra.pipeline.effort import affordable_hold_s
from penumbra.settings import RemoteSettings
from penumbra_calibration.scenes import falls
from tests.support.scenes import actor_at, faller, film, shipped_model

JITTER_S = 0.06


def from_standing_still():
    actor = actor_at(-0.4)
    actor.stay("stand", 6, fidget=0)
    falls.fall_forwards(actor, 1.0)
    return actor


@pytest.mark.parametrize(("story", "longest_s"), [(faller, 0.4), (from_standing_still, 0.9)])
def test_wherever_a_batch_ends_the_deciding_frame_does_not_wait(story, longest_s):
    actor = story()
    pipeline = Pipeline(RemoteSettings(confirm_after_s=5), shipped_model())
    holds, late_s = [], {}
    for frame in film(actor, seconds=actor.t + 8):
        for event in pipeline.step(frame).events:
            if "incident" in event.details:
                late_s[event.event_type] = max(t + 0.1 + hold_s for t, hold_s in holds) - frame.t
        holds.append((frame.t, pipeline.latest.hold_s))
        if not late_s:
            before = [hold_s for _, hold_s in holds]
    assert late_s.keys() == {"fall_suspected", "fall_confirmed"}
    assert max(late_s.values()) < JITTER_S
    assert max(before) == pytest.approx(longest_s, abs=JITTER_S)


def test_a_slow_board_holds_less_and_one_that_is_behind_nothing():
    assert affordable_hold_s(lag_s=0.02, span_s=1.0) > 1
    assert 0.1 < affordable_hold_s(lag_s=0.15, span_s=0.5) < 0.2
    assert affordable_hold_s(lag_s=0.09, span_s=0.1) == 0
