"""The C behind blobs, shapes and descriptors, against the same arithmetic in NumPy."""

import cv2
import numpy as np
import pytest

from penumbra.capture.file import VideoFile
from penumbra.common.geometry import Box
from penumbra.recognition.blobs import extend_trail, find_blobs
from penumbra.recognition.descriptor import describe
from penumbra.recognition.hogs import space_time_hogs
from penumbra.recognition.shape import cut_out
from penumbra.recognition.tracks import Tracker
from penumbra.vision.motion.salience import LiveSalience
from penumbra.vision.motion.salience_map import GRID
from tests.support import recognition_reference as reference

BLANK, FULL = np.zeros((GRID, GRID), np.uint8), np.full((GRID, GRID), 255, np.uint8)


def patches(seed):
    """From a few large ones to more specks than are kept."""
    random = np.random.default_rng(seed)
    field = cv2.GaussianBlur(random.normal(size=(GRID, GRID)), (0, 0), random.uniform(0.7, 6))
    return np.uint8((field / field.max() * random.uniform(1.3, 3)).clip(0) ** 3 * 9.4)


def assert_same_descriptions(grids, aspect):
    tracker, compared = Tracker(), 0
    for grid in grids:
        tracker.step(grid, aspect)
        for track in tracker.tracks:
            window, expected = describe(track, aspect, 1.0), reference.describe(track, aspect)
            assert (window is None) == (expected is None)
            if window:
                compared += 1
                np.testing.assert_allclose(window.descriptor[:-1], expected.descriptor, atol=1e-4)
                assert window.mass == pytest.approx(expected.mass)
                for part in ("before", "during", "after"):
                    assert getattr(window, part).edges == pytest.approx(
                        getattr(expected, part).edges
                    )
    assert compared > 20


@pytest.mark.parametrize("aspect", [0.6, 4 / 3, 2.4])
def test_blobs_and_their_shapes(aspect):
    for trail in (BLANK, FULL, *map(patches, range(60))):
        blobs, expected = find_blobs(trail, aspect), reference.find_blobs(trail, aspect)
        assert [blob.box for blob in blobs] == [blob.box for blob in expected]
        for blob, other in zip(blobs, expected, strict=True):
            assert blob.mass == pytest.approx(other.mass)
            assert np.array_equal(blob.cells, other.cells)
            own, shape = cut_out(trail, blob.cells)
            assert np.array_equal(own, trail * cv2.dilate(blob.cells.view(np.uint8), None))
            assert shape == pytest.approx(reference.measure(own), rel=1e-4, abs=1e-4)


def test_a_trail_fades_under_the_new_map():
    trail = extend_trail(FULL, patches(0))
    assert np.array_equal(trail, np.maximum(patches(0), int(255 * 0.72)))


def test_descriptors_of_made_up_motion_that_halts_and_leaves_the_picture():
    sliding = [np.roll(patches(5), (step, 2 * step), axis=(0, 1)) for step in range(25)]
    assert_same_descriptions([*sliding, *[BLANK] * 35, *sliding[::-1], *[FULL] * 5], 16 / 9)


def test_descriptors_of_a_real_fall(data):
    maps = filter(None, map(LiveSalience().push, VideoFile(data / "home/le2i/001.mp4")))
    assert_same_descriptions([each.finest for each in maps], 4 / 3)


def test_outside_the_picture_all_is_still():
    assert not space_time_hogs([FULL], bytes([1]), Box(2, -3, 3, -2)).any()


@pytest.mark.parametrize(
    ("maps", "slice_lengths", "box"),
    [
        ([FULL], [2], Box(0, 0, 1, 1)),
        ([FULL], [1, 0], Box(0, 0, 1, 1)),
        ([FULL] * 256, [128, 128], Box(0, 0, 1, 1)),
        ([FULL[1:]], [1], Box(0, 0, 1, 1)),
        ([FULL], [1], Box(0, 0, 0, 1)),
        ([FULL], [1], Box(0, 0, np.inf, 1)),
    ],
    ids=["too few maps", "empty slice", "too many", "small map", "flat box", "endless box"],
)
def test_what_does_not_fit_is_refused(maps, slice_lengths, box):
    with pytest.raises(ValueError, match=r"slice|maps|size"):
        space_time_hogs(maps, bytes(slice_lengths), box)
