"""The fixed-point kernel against the paper's literal FFT form."""

import math
import sys
import threading
from itertools import islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from penumbra import weighted_entropy
from penumbra.capture.file import VideoFile
from penumbra.vision.motion.entropy import AVAILABLE_PATHS, UNITS_PER_BIT
from penumbra.vision.motion.reference import THRESHOLDS, reference_entropy

TOLERANCE_BITS = 0.01
SHAPE = (256, 256)
BLACK, WHITE = np.zeros(SHAPE, np.uint8), np.full(SHAPE, 255, np.uint8)
CHEQUER = (np.indices(SHAPE).sum(axis=0) % 2 * 255).astype(np.uint8)
RIM = np.pad(BLACK[1:-1, 1:-1], 1, constant_values=255)
AT_THRESHOLDS = [threshold + offset for threshold in THRESHOLDS for offset in (-1, 0, 1)]


def drawn_from(levels, seed=0, shape=SHAPE):
    return np.random.default_rng(seed).choice(np.uint8(levels), shape)


def assert_true_to_the_reference(previous, current):
    first, *others = (weighted_entropy(previous, current, path=path) for path in AVAILABLE_PATHS)
    error = np.abs(first / UNITS_PER_BIT - reference_entropy(previous, current))
    assert error.max() <= TOLERANCE_BITS
    for other in others:
        np.testing.assert_array_equal(other, first)


PAIRS = {
    "random": (drawn_from(range(256)), drawn_from(range(256), 1)),
    "random extremes": (drawn_from([0, 255]), drawn_from([0, 255], 1)),
    "black to white": (BLACK, WHITE),
    "white to black": (WHITE, BLACK),
    "chequer": (CHEQUER, ~CHEQUER),
    "border alone": (BLACK, RIM),
    "at the thresholds": (BLACK, drawn_from(AT_THRESHOLDS)),
    "nearly flat": (BLACK, drawn_from([254, 255])),
    "sparse": (WHITE, drawn_from([255] * 2000 + list(range(0, 255, 9)))),
}


@pytest.mark.parametrize("pair", PAIRS)
def test_made_up_frames_match_the_reference_on_every_path(pair):
    assert_true_to_the_reference(*PAIRS[pair])


@pytest.mark.parametrize("clip", ["home/le2i/001.mp4", "hmdb51/catch-00.mp4"])
def test_real_frames_match_the_reference_on_every_path(data, clip):
    frames = [cv2.resize(frame.luma, SHAPE) for frame in islice(VideoFile(data / clip), 90)]
    busiest = np.argsort(np.abs(np.diff(np.int16(frames), axis=0)).sum(axis=(1, 2)))
    for index in busiest[[len(busiest) // 2, -2, -1]]:
        assert weighted_entropy(frames[index], frames[index + 1]).any()
        assert_true_to_the_reference(frames[index], frames[index + 1])


@given(array_shapes(min_dims=2, max_dims=2, max_side=40), st.data())
def test_frames_of_any_size_match_the_reference(shape, data):
    assert_true_to_the_reference(*data.draw(arrays(np.uint8, (2, *shape))))


@pytest.mark.parametrize("row", [0, 100, 255])
@pytest.mark.parametrize("column", [0, 7, 8, 15, 16, 31, 32, 255])
def test_a_lone_pixel_has_a_flat_spectrum_and_no_skipped_tile_cuts_it(row, column):
    current = BLACK.copy()
    current[row, column] = 20  # above the thresholds 2, 4, 8 and 16
    expected = np.zeros(SHAPE)
    expected[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2] = math.log2(9) * 30 / 254
    for path in AVAILABLE_PATHS:
        bits = weighted_entropy(BLACK, current, path=path) / UNITS_PER_BIT
        np.testing.assert_allclose(bits, expected, atol=0.001)


def test_changes_up_to_the_lowest_threshold_give_exactly_nothing():
    entropy = weighted_entropy(BLACK + 100, drawn_from(range(98, 103)))
    assert (entropy.shape, entropy.dtype, entropy.max()) == (SHAPE, np.uint16, 0)


def test_views_and_read_only_frames_are_taken_as_they_look():
    previous, current = (frame.T[::-1, ::2] for frame in PAIRS["random"])
    frozen = current.copy()
    frozen.flags.writeable = False
    expected = weighted_entropy(previous.copy(), frozen)
    np.testing.assert_array_equal(weighted_entropy(previous, current), expected)


@pytest.mark.parametrize(
    ("previous", "current", "error", "words"),
    [
        (BLACK, BLACK.astype(float), TypeError, "uint8"),
        (BLACK.tolist(), BLACK, TypeError, "NumPy arrays"),
        (BLACK, BLACK.reshape(128, 512), ValueError, "one shape"),
        (np.dstack([BLACK] * 3), np.dstack([BLACK] * 3), ValueError, "grey"),
        (BLACK[:0], BLACK[:0], ValueError, "whole rows"),
    ],
    ids=["floats", "a list", "two shapes", "colour", "empty"],
)
def test_other_input_is_refused(previous, current, error, words):
    with pytest.raises(error, match=words):
        weighted_entropy(previous, current)


def test_a_path_that_this_processor_lacks_is_refused():
    lacking = min({"avx2", "neon"} - set(AVAILABLE_PATHS))
    with pytest.raises(ValueError, match=f"not '{lacking}'"):
        weighted_entropy(BLACK, BLACK, path=lacking)


def test_other_threads_run_while_the_kernel_does():
    """With no switching by the clock, the witness can run only if the kernel lets go of the GIL."""
    begun, witnessed = threading.Event(), threading.Event()
    witness = threading.Thread(target=lambda: begun.wait() and witnessed.set())
    interval_s = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        witness.start()
        begun.set()
        for _ in range(2000):
            weighted_entropy(*PAIRS["random"])
            if witnessed.is_set():
                break
        assert witnessed.is_set()
    finally:
        sys.setswitchinterval(interval_s)
        witness.join()
