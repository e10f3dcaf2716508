"""The remembered room's C against the same steps in NumPy and OpenCV."""

import cv2
import numpy as np
import pytest

from penumbra.common.geometry import Box
from penumbra.vision import _kernel
from penumbra.vision.bodies.background import COLUMNS, ROWS, cells_of, changed_share, mask_of
from penumbra.vision.motion.entropy import FASTEST

SHAPE = ROWS, COLUMNS
SQUARE = np.ones((3, 3), np.uint8)
RANDOM = np.random.default_rng(0)
ROOM = RANDOM.uniform(3, 5, SHAPE).astype(np.float32)
BODY = mask_of([Box(0, 0.6, 0.4, 1), Box(0.3, 0.4, 0.5, 0.7)])
STEP = (RANDOM.normal(0, 0.05, SHAPE) + 0.5 * BODY).astype(np.float32)
BRIGHTER = ROOM + STEP + np.float32(0.2)


def as_levels(memory):
    return np.ndarray(SHAPE, np.float32, memory)


@pytest.mark.parametrize(
    ("taken", "judged_by"),
    [(BODY, ~BODY), (mask_of([]), ~mask_of([])), (mask_of([Box(0, 0, 1, 0.9)]), ~mask_of([]))],
    ids=["a body", "nothing", "most of the picture"],
)
def test_light_and_noise_are_medians_of_the_free_cells(taken, judged_by):
    memory = bytearray(ROOM.data)
    step, differs, gain, threshold, differing, differing_free = _kernel.room_compare(
        memory, BRIGHTER, taken, 5, 0.13, 0.26, FASTEST
    )
    sample = (BRIGHTER - ROOM)[::3, ::3][judged_by[::3, ::3]]
    assert gain == np.median(sample)
    assert threshold == pytest.approx(5 * np.median(np.abs(sample - gain)))
    np.testing.assert_array_equal(as_levels(memory), ROOM + gain)
    np.testing.assert_array_equal(as_levels(step), BRIGHTER - ROOM - gain)
    expected = np.abs(as_levels(step)) > threshold
    assert differs == expected.tobytes()
    assert (differing, differing_free) == (expected.sum(), (expected & ~taken).sum())


def test_held_cells_follow_the_change_around_them():
    def smooth(values):
        coarse = cv2.resize(values, (COLUMNS // 8, ROWS // 8), interpolation=cv2.INTER_AREA)
        return cv2.resize(cv2.GaussianBlur(coarse, (0, 0), 1.5), (COLUMNS, ROWS))

    memory, step = bytearray(ROOM.data), STEP + np.linspace(0, 1, COLUMNS, dtype=np.float32)
    differs, free = step > 0.5, (~BODY).astype(np.float32)
    _kernel.room_learn(memory, step, differs, BODY, 0.5, 0.125, FASTEST)
    change = step * np.where(differs, 0.5, 0.125).astype(np.float32)
    around = smooth(change * free) / (smooth(free) + 1e-3)
    np.testing.assert_allclose(as_levels(memory), ROOM + np.where(BODY, around, change), atol=2e-6)


def test_an_outline_is_the_mean_edge_along_the_rim():
    rim = cv2.morphologyEx(BODY.view(np.uint8), cv2.MORPH_GRADIENT, SQUARE)
    pictures = BRIGHTER, ROOM, STEP
    edges = [cv2.mean(cv2.morphologyEx(p, cv2.MORPH_GRADIENT, SQUARE), rim)[0] for p in pictures]
    expected = [*edges, np.abs(STEP[BODY]).mean()]
    assert _kernel.room_outline(BODY, *pictures) == pytest.approx(expected)


def test_a_body_changes_by_its_own_cells_and_not_by_the_light():
    left, stirred = mask_of([Box(0, 0, 0.25, 1)]), mask_of([Box(0, 0, 0.5, 0.25)])
    assert changed_share(ROOM + np.float32(0.4), ROOM, left, 0.13) == 0
    assert changed_share(ROOM + np.float32(0.4) + stirred, ROOM, left, 0.13) == 0.25


def test_arrays_of_the_wrong_size_are_refused():
    with pytest.raises(ValueError, match="wrong size"):
        _kernel.room_learn(bytearray(8), STEP, BODY, BODY, 1, 1, FASTEST)
    with pytest.raises(ValueError, match="wrong size"):
        changed_share(ROOM.astype(float), ROOM, BODY, 0.13)


@pytest.mark.parametrize(
    ("box", "cells"),
    [
        (Box(0.25, 0.5, 0.5, 0.75), np.s_[48:72, 32:64]),
        (Box(-1, -0.001, 2, 1.001), np.s_[0:96, 0:128]),
        (Box(1.5, -2, 2, -1), np.s_[0:1, 127:128]),
    ],
)
def test_a_box_has_at_least_one_cell_and_none_outside(box, cells):
    assert cells_of(box) == cells
