import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penumbra.capture.frame_limits import CATCH_UP_S
from penumbra.capture.timing import StreamClock


def timed(frames):
    """`frames` are pairs of a stamp and an arrival."""
    clock = StreamClock()
    return [each for n, frame in enumerate(frames) for each in clock.push(n, *frame)]


@given(st.lists(st.tuples(st.floats(), st.sampled_from([0, 0.001, 0.1, 0.1, 0.1, 0.4, 3, 6]))))
def test_time_rises_and_stays_near_the_arrivals_whatever_the_stamps(frames):
    arrivals = np.cumsum([wait_s for _, wait_s in frames])
    results = timed([(stamp, at) for (stamp, _), at in zip(frames, arrivals, strict=True)])
    assert [each.item for each in results] == list(range(len(results)))
    assert len(results) > len(frames) - 8
    for each in results:
        assert -0.6 < arrivals[each.item] - each.t <= (CATCH_UP_S if each.late else 0.501)
    assert all(a.t < b.t for a, b in pairwise(results))


@pytest.mark.parametrize("jump_s", [0, -(2**32) / 90_000, -1005, 86_400])
def test_the_cameras_spacing_survives_jitter_and_a_jump_in_its_stamps(jump_s):
    frames = [
        (1000 + n / 10 + (jump_s if n >= 50 else 0), n / 10 + 0.04 * (n % 2)) for n in range(100)
    ]
    assert np.diff([each.t for each in timed(frames)]) == pytest.approx(0.1)


@given(
    st.booleans(), st.sampled_from([5, 10, 25]), st.floats(0.7, 4.2), st.sampled_from([2, 5, 500])
)
def test_frames_that_a_stall_held_up_keep_their_times(stamped, rate_hz, stall_s, speed):
    taken = np.arange(0, 20, 1 / rate_hz)
    held_up = np.where(taken < 5, taken, np.maximum(taken, 5 + stall_s + (taken - 5) / speed))
    results = timed(zip(taken if stamped else taken * math.nan, held_up, strict=True))
    assert [each.t for each in results] == pytest.approx(taken, abs=0.01)
    assert all(each.late for each in results if held_up[each.item] - taken[each.item] > 0.1)


@pytest.mark.parametrize("stamped", [True, False])
def test_lost_frames_leave_a_gap(stamped):
    taken = np.concatenate([np.arange(0, 5, 0.1), np.arange(8, 12, 0.1)])
    results = timed(zip(taken if stamped else taken * math.nan, taken, strict=True))
    assert [each.t for each in results] == pytest.approx(taken)


def test_time_is_right_again_soon_after_half_a_backlog():
    arrivals = np.concatenate([np.arange(0, 5, 0.1), np.full(15, 8.0), np.arange(8.1, 14, 0.1)])
    results = timed((math.nan, at) for at in arrivals)
    assert all(each.t == arrivals[each.item] for each in results if arrivals[each.item] > 12.5)
