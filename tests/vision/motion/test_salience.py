"""The live profile, and the paper's."""

import cv2
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from penumbra.capture.frame import Frame
from penumbra.recognition.blobs import find_blobs
from penumbra.vision import _kernel
from penumbra.vision.motion.entropy import FASTEST
from penumbra.vision.motion.paper import paper_salience
from penumbra.vision.motion.reference import reference_entropy
from penumbra.vision.motion.salience import LiveSalience
from penumbra.vision.motion.salience_map import GRID, SIZE
from tests.support.footage import room, texture

ROOM = cv2.resize(cv2.cvtColor(room(), cv2.COLOR_BGR2GRAY), (320, 240))
CLOTHES = texture(0, (80, 32), grain=4)[..., 0] // 2


def with_walker(step, contrast=1.0):
    """A tenth of the picture wide and a third high; at step 10 its centre is (0.3, 0.5)."""
    picture = ROOM.copy()
    place = picture[80:160, 40 + 4 * step :][:, :32]
    place[:] = contrast * CLOTHES + (1 - contrast) * place
    return picture


def noisy(pictures, sigma):
    random = np.random.default_rng(0)
    return [
        np.uint8((picture + random.normal(0, sigma, picture.shape)).round().clip(0, 255))
        for picture in pictures
    ]


def maps_of(pictures, times=None, sensitivity=0.5):
    salience = LiveSalience(sensitivity)
    times = np.arange(len(pictures)) / 10 if times is None else times
    frames = (Frame(float(t), picture) for t, picture in zip(times, pictures, strict=True))
    return list(filter(None, map(salience.push, frames)))


def centre_of(grid):
    moments = cv2.moments(grid)
    return [(moments[name] / moments["m00"] + 0.5) / len(grid) for name in ("m10", "m01")]


def assert_dark(maps):
    """But for specks too faint to be followed."""
    assert max(each.grid.mean() for each in maps) < 0.02 * 255
    assert not any(find_blobs(each.finest, each.aspect) for each in maps)


def test_a_walker_shows_where_they_are_and_the_room_does_not():
    first, *_, last = maps_of(noisy(map(with_walker, range(11)), 1))
    assert not first.grid.any()
    assert (last.grid.shape, last.image.shape) == ((GRID, GRID), (SIZE, SIZE))
    assert last.grid.max() > 128
    assert centre_of(last.image) == pytest.approx([0.3, 0.5], abs=0.02)
    assert not last.grid[:, GRID // 2 :].any()


@pytest.mark.parametrize("sigma", [0, 1, 3, 8])
def test_noise_alone_stays_dark(sigma):
    maps = maps_of(noisy([ROOM] * 30, sigma))
    assert_dark(maps[10:])
    assert not any(each.disturbed for each in maps[10:])


def test_the_scale_is_fixed_so_fainter_motion_looks_fainter():
    faint, strong = (maps_of([with_walker(0, c), with_walker(1, c)])[-1] for c in (0.15, 1))
    assert 0 < faint.grid.max() < 0.6 * strong.grid.max()


def test_more_sensitivity_shows_more():
    pictures = [with_walker(0, 0.1), with_walker(1, 0.1)]
    low, usual, high = (maps_of(pictures, sensitivity=each)[-1].grid.sum() for each in (0, 0.5, 1))
    assert low < usual < high


def test_what_never_stops_moving_fades_into_the_floor():
    maps = maps_of([with_walker(0), with_walker(1)] * 600)
    assert maps[-1].grid.max() < 0.5 * maps[1].grid.max()


@pytest.mark.parametrize("gain", [0.4, 0.8, 0.9, 1.1, 1.2])
def test_a_change_of_light_does_not_draw_the_room(gain):
    assert_dark(maps_of(noisy([ROOM] * 5 + [ROOM * gain] * 5, 1)))


def test_a_knocked_camera_gives_a_blank_map_marked_as_disturbed():
    *_, knocked = maps_of([ROOM, ROOM, np.roll(ROOM, (4, 6), axis=(0, 1))])
    assert knocked.disturbed
    assert not knocked.grid.any()


def test_frames_on_either_side_of_a_gap_are_not_compared():
    _, after_gap, next_one = maps_of([with_walker(step) for step in (0, 20, 21)], [0, 5, 5.1])
    assert not after_gap.grid.any()
    assert next_one.grid.any()


@pytest.mark.parametrize("rate_hz", [2, 5, 7.5, 10, 12, 15, 24, 25, 29.97, 30, 60, 120])
@pytest.mark.parametrize("jitter", [0, 0.2])
def test_any_rate_gives_at_most_about_ten_maps_a_second(rate_hz, jitter):
    count = round(20 * rate_hz)
    times = (np.arange(count) + np.random.default_rng(0).uniform(0, jitter, count)) / rate_hz
    steps = np.diff([each.t for each in maps_of([ROOM] * count, times)])
    assert 1 / steps.mean() == pytest.approx(min(rate_hz, 10), rel=0.02)
    assert steps.max() <= 0.1 + (1 + jitter) / rate_hz


@pytest.mark.parametrize(
    "size", [(160, 120), (256, 256), (641, 479), (480, 854), (1920, 1080), (3000, 200)], ids=str
)
def test_any_size_and_shape_gives_about_the_same_map(size):
    pictures = [with_walker(9), with_walker(10)]
    usual = maps_of(pictures)[-1]
    other = maps_of([cv2.resize(picture, size) for picture in pictures])[-1]
    assert other.aspect == pytest.approx(size[0] / size[1])
    assert np.corrcoef(other.grid.ravel(), usual.grid.ravel())[0, 1] > 0.98
    assert other.grid.mean() == pytest.approx(usual.grid.mean(), rel=0.25)


@pytest.mark.parametrize("shape", [(1, 1), (1, 2000), (2000, 1)], ids=str)
def test_absurd_shapes_give_maps_too(shape):
    maps = maps_of([np.full(shape, 128, np.uint8)] * 2)
    assert [each.grid.max() for each in maps] == [0, 0]


@pytest.mark.parametrize("shape", [(1, 447), (447, 1), (240, 320), (256, 256), (447, 447)], ids=str)
def test_the_kernel_resizes_as_opencv_does(shape):
    luma = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    resized = np.reshape(_kernel.sample(luma, shape, False, FASTEST)[0], (SIZE, SIZE))
    # OpenCV itself rounds differently on ARM.
    np.testing.assert_allclose(resized, cv2.resize(luma, (SIZE, SIZE)).astype(int), atol=1)


@pytest.mark.parametrize("shape", [(1, 447), (240, 320), (225, 301)], ids=str)
def test_the_kernel_halves_as_opencv_does(shape):
    luma = np.random.default_rng(0).integers(0, 256, np.multiply(shape, 2), np.uint8)
    half = cv2.resize(luma, shape[::-1])
    assert _kernel.sample(luma, shape, True, FASTEST) == _kernel.sample(half, shape, False, FASTEST)


def test_the_kernel_gives_the_contrast_of_the_coarse_picture():
    _, coarse, _, contrast = _kernel.sample(with_walker(0), with_walker(0).shape, False, FASTEST)
    assert contrast == pytest.approx(np.std(coarse))


def test_padded_and_turned_views_give_the_map_of_their_copies():
    padded = (np.pad(cv2.resize(with_walker(step), (640, 480)), 16) for step in (0, 1))
    views = [np.rot90(picture[16:-16, 16:-16]) for picture in padded]
    expected = maps_of([view.copy() for view in views])[-1].grid
    assert expected.any()
    np.testing.assert_array_equal(maps_of(views)[-1].grid, expected)


def test_the_paper_profile_is_the_reference_stretched_blurred_and_resized():
    previous, current = noisy([with_walker(9), with_walker(10)], 1)
    bits = reference_entropy(previous, current)
    blurred = gaussian_filter((bits - bits.min()) / np.ptp(bits) * 255, 6, mode="mirror")
    expected = cv2.resize(blurred, (SIZE, SIZE))
    np.testing.assert_allclose(paper_salience(previous, current), expected, atol=1)


def test_the_paper_profile_stretches_noise_but_leaves_stillness_black():
    assert paper_salience(*noisy([ROOM, ROOM], 1)).mean() > 16
    assert not paper_salience(ROOM, ROOM).any()
