"""A camera that idles while the room is still, and one that is slow whatever happens."""

import numpy as np
import pytest

from penumbra.capture.frame import Frame
from penumbra.capture.frame_rate import FrameGaps
from penumbra.vision.motion.salience import LiveSalience

ROOM = np.kron(np.random.default_rng(0).integers(90, 200, (6, 8)), np.ones((20, 20)))
WALKS = ((20, 26), (50, 56))


def slow_seconds(still_hz, moving_hz):
    """The seconds at which the camera counts as too slow."""
    salience, gaps, noise = LiveSalience(), FrameGaps(), np.random.default_rng(1)
    t, slow = 0.0, set()
    while t < 80:
        picture = ROOM + noise.normal(0, 1, ROOM.shape)
        walked_s = next((t - start for start, end in WALKS if start <= t < end), None)
        if walked_s is not None:
            left = int(22 * walked_s)
            picture[35:105, left : left + 18] = 25
        if motion := salience.push(Frame(t, picture.astype(np.uint8))):
            gaps.count(t, motion.grid)
        slow |= {int(t)} if gaps.too_many else set()
        t += 1 / (still_hz if walked_s is None else moving_hz)
    return slow


def test_a_camera_that_speeds_up_for_motion_is_never_slow():
    assert slow_seconds(1, 10) == set()


def test_a_quicker_idle_rate_is_trusted_once_the_camera_has_sped_up():
    assert max(slow_seconds(2, 10)) < 35


@pytest.mark.parametrize(("still_hz", "moving_hz"), [(1, 1), (1, 3), (2, 2), (0.5, 0.5)])
def test_a_camera_that_stays_slow_is_told_and_stillness_does_not_clear_it(still_hz, moving_hz):
    assert set(range(26, 80, 2)) <= slow_seconds(still_hz, moving_hz)
