"""Each transform against the paper's description, written out pixel by pixel."""

import math
from itertools import product

import numpy as np
import pytest

from penumbra.deidentify import _kernels, transforms
from penumbra.deidentify.methods import PAPER_PRESETS, Recipe
from penumbra.deidentify.obscure import SILHOUETTE_COLOUR, BlurInput, obscure, strength
from penumbra.deidentify.voxels import DEPTH, SIDE, stretched
from penumbra_calibration.audit.masks import fine_band
from tests.support.footage import texture


def literal_blur(voxels, frame, a):
    """Eq. 4 for a frame of the middle plane: all voxels within `a`, by their distance in 3-D."""
    planes, rows, columns, _ = voxels.shape
    blurred = np.zeros((rows * SIDE, columns * SIDE, 3))
    for y, x in np.ndindex(blurred.shape[:2]):
        total = 0
        for plane, row, column in np.ndindex(planes, rows, columns):
            if max(abs(row - y // SIDE), abs(column - x // SIDE)) <= a:
                centre = (plane - a) * DEPTH + 0.5, row * SIDE + 1.5, column * SIDE + 1.5
                weight = math.exp(-(math.dist((frame, y, x), centre) ** 2) / (8 * a * a))
                blurred[y, x] += weight * voxels[plane, row, column]
                total += weight
        blurred[y, x] /= total
    return blurred


def literal_line_integral(picture, box, length):
    left, top, width, height = box
    rows, columns = picture.shape[:2]
    smeared = np.zeros(picture.shape)
    for row, column in np.ndindex(rows, columns):
        line = [picture[row, column]]
        for way in (1, -1):
            x, y = column + 0.5, row + 0.5
            for _ in range(length):
                u, v = (x - left - width / 2) / width, (y - top - height / 2) / height
                dx, dy = (v * width, u * height) if u or v else (1, 0)
                norm = math.sqrt(dx * dx + dy * dy)
                x, y = x + way * dx / norm, y + way * dy / norm
                if not (0 <= x < columns and 0 <= y < rows):
                    break
                line.append(picture[int(y), int(x)])
        smeared[row, column] = np.mean(line, axis=0)
    return smeared


@pytest.mark.parametrize(("a", "frame"), [(2, 0), (2, 1), (4, 0)])
def test_the_blur_is_equation_4(a, frame):
    voxels = np.array([texture(plane, (3, 6), grain=1) for plane in range(2 * a + 1)])
    blurred = transforms.exponential_blur(voxels, transforms.frames_from_planes(frame, a), a)
    assert np.abs(blurred - literal_blur(voxels, frame, a)).max() <= 0.501


@pytest.mark.parametrize("length", [0, 2, 5, 10, 20])
@pytest.mark.parametrize("box", [(3, 2, 9, 21), (-4.3, 6.1, 30.7, 8.2)], ids=["upright", "lying"])
def test_the_line_integral_is_the_mean_along_each_field_line(box, length):
    picture = texture(0, (25, 17), grain=1)
    smeared = transforms.line_integral(picture, box, length)
    assert np.abs(smeared - literal_line_integral(picture, box, length)).max() <= 0.5


def test_the_centre_of_the_saddle_is_smeared_too():
    picture = np.zeros((9, 9, 3), np.uint8)
    picture[4, 4] = 250
    assert transforms.line_integral(picture, (0, 0, 9, 9), 2)[4, 4].tolist() == [50] * 3


def test_each_pixel_is_filtered_by_the_kernel_drawn_for_it():
    picture, draws = texture(0, (9, 13), grain=1), np.random.default_rng(0).bytes(9 * 13)
    padded = np.pad(picture, ((2, 2), (2, 2), (0, 0)), "edge")
    filtered = transforms.random_low_pass(picture, lambda count: draws[:count])
    for draw, (y, x) in zip(draws, np.ndindex(9, 13), strict=True):
        kernel = transforms.KERNEL_POOL[draw % 16] / 256
        expected = (padded[y : y + 5, x : x + 5] * kernel[..., None]).sum(axis=(0, 1))
        assert np.abs(filtered[y, x] - expected).max() <= 0.5


def test_the_pool_holds_distinct_low_pass_kernels_that_keep_brightness():
    pool = transforms.KERNEL_POOL
    assert len({kernel.tobytes() for kernel in pool}) == 16
    assert set(pool.sum(axis=(1, 2))) == {256}
    finest = (-1) ** np.indices((5, 5)).sum(axis=0)
    assert np.abs((pool * finest).sum(axis=(1, 2))).max() < 0.05 * 256


def test_intensity_is_compressed_to_a_quarter_of_its_range():
    assert transforms.compress_intensity(np.uint8([0, 128, 255])).tolist() == [96, 128, 160]


def test_the_presets_are_the_papers():
    pairs = {(recipe.line_length, recipe.blur_reach) for recipe in PAPER_PRESETS.values()}
    assert pairs == {(0, 2), (0, 4), (10, 0), (20, 0), *product((2, 5), (2, 4))}


@pytest.mark.parametrize(
    "call",
    [
        lambda: _kernels.line_integral(bytes(10), 2, (1, 1, 1, 1), 1),
        lambda: _kernels.line_integral(bytes(12), 0, (1, 1, 1, 1), 1),
        lambda: _kernels.random_low_pass(bytes(12), 2, bytes(25), bytes(3)),
        lambda: _kernels.random_low_pass(bytes(12), 2, b"", bytes(4)),
        lambda: _kernels.mixture_distance(bytes(3), bytes(5)),
        lambda: _kernels.patch_votes(bytes(18 * 48), 18, bytes(17 * 48), 17),
    ],
)
def test_the_kernels_refuse_buffers_that_do_not_fit(call):
    with pytest.raises(ValueError):
        call()


def block(rows, columns):
    mask = np.zeros((68, 120), bool)
    mask[:rows, 10 : 10 + columns] = True
    return mask


def hidden(picture, mask, recipe):
    moment = BlurInput(picture, [picture], np.zeros(1))
    return obscure(picture, moment, mask, recipe, np.random.default_rng(0).bytes)


@pytest.mark.parametrize(
    ("rows", "columns", "times"),
    [(45, 12, 1), (60, 16, 2), (12, 60, 2), (40, 40, 3)],
    ids=["the paper's height", "taller", "lying", "head and shoulders"],
)
def test_strength_follows_the_persons_size(rows, columns, times):
    assert strength(block(rows, columns)) == times


@pytest.mark.parametrize("name", PAPER_PRESETS)
def test_a_preset_takes_the_detail_out_of_the_mask_and_touches_nothing_else(name):
    picture, mask = texture(0, (272, 480)), block(40, 14)
    inside = stretched(mask, picture.shape)
    result = hidden(picture, mask, PAPER_PRESETS[name])
    before, after = (fine_band(each[..., 1])[inside] for each in (picture, result))
    assert before @ after / (before @ before) < 0.15
    assert np.array_equal(result[~inside], picture[~inside])


def test_features_three_times_as_large_fare_no_better_on_someone_three_times_as_large():
    def contrast_left(grain, mask):
        picture = texture(0, (272, 480), grain)
        inside = stretched(mask, picture.shape)
        return hidden(picture, mask, PAPER_PRESETS["blur-2"])[inside].std() / picture.std()

    assert contrast_left(12, block(48, 48)) < 1.2 * contrast_left(4, block(16, 16))


def test_a_silhouette_holds_nothing_of_the_picture_at_any_size():
    small, large, mask = texture(0, (272, 480)), texture(1, (611, 1079)), block(40, 14)
    moment = BlurInput(small, [small], np.zeros(1))
    result = obscure(large, moment, mask, Recipe(solid=True), bytes)
    assert (result[stretched(mask, large.shape)] == SILHOUETTE_COLOUR).all()
