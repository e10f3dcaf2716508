"""Colour models, the graph cut and the tracker, against literal references."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import multivariate_normal, wasserstein_distance

from penumbra.anonymizer.colours import ColourModel, Mixture
from penumbra.anonymizer.detectors import find_people
from penumbra.anonymizer.graph_cut import (
    link_strengths,
    minimum_cut,
    person_preference,
    segment,
)
from penumbra.anonymizer.patch_tracker import PatchTracker, patch_votes
from penumbra.deidentify.voxels import box_of, grey, slices, stretched
from tests.support.footage import HEIGHT, WIDTH, filmed, room, stay, texture, walk


def box_round(x):
    """As the detector would draw it."""
    return box_of(x - 23, 80 - 46, 46, 92, (HEIGHT, WIDTH))


def test_a_colours_distance_is_its_negative_log_likelihood_under_the_best_component():
    mixture, colours = Mixture(texture(0, (30, 30), 1).reshape(-1, 3)), texture(1, (5, 7), 1)
    parts = zip(mixture.weights, mixture.means, mixture.covariances, strict=True)
    each = [-np.log(w) - multivariate_normal(mean, cov).logpdf(colours) for w, mean, cov in parts]
    assert len(each) == 6
    expected = np.min(each, axis=0) - 1.5 * np.log(2 * np.pi)
    assert mixture.distance(colours) == pytest.approx(expected, rel=1e-4)


def test_one_flat_colour_still_gives_a_model():
    near, far = Mixture(np.full((50, 3), 9, np.uint8)).distance(np.uint8([[9] * 3, [99] * 3]))
    assert 0 < near < far < np.inf


@pytest.mark.parametrize("seed", range(10))
def test_the_cut_is_the_labelling_of_least_energy_with_most_of_the_person(seed):
    random, shape = np.random.default_rng(seed), (2, 2, 3)
    preference = random.integers(-6, 7, shape).astype(float)
    links = [random.integers(0, 4, np.diff(preference, axis=axis).shape) for axis in range(3)]
    labellings = np.array(list(product((False, True), repeat=12))).reshape(-1, *shape)
    energies = (preference * ~labellings).sum(axis=(1, 2, 3))
    for axis, strengths in enumerate(links, start=1):
        energies += (np.diff(labellings, axis=axis) * strengths).sum(axis=(1, 2, 3))
    best = labellings[energies == energies.min()].any(axis=0)
    assert np.array_equal(minimum_cut(preference, links), best)


def test_links_are_weak_across_an_edge_and_weighted_apart_in_time():
    means = np.zeros((2, 2, 2, 3))
    means[:, :, 1] = 10  # 4 of the 12 links have a squared step of 300, so beta is 1/200
    in_time, down, across = link_strengths(means)
    assert (set(in_time.flat), set(down.flat)) == ({2}, {4})
    assert across == pytest.approx(4 * np.exp(-1.5))


def test_three_pixels_of_a_person_make_a_voxel_theirs():
    red, white = (0, 0, 200), (220, 220, 220)
    colours = ColourModel(*(Mixture(np.uint8([colour] * 20)) for colour in (red, white)))
    voxels = np.uint8([[red] * count + [white] * (32 - count) for count in (0, 2, 3, 32)])
    assert (person_preference(voxels, colours) > 0).tolist() == [False, False, True, True]


def test_the_cut_follows_the_body_and_not_its_box():
    footage = filmed(stay(96, 0.8))
    pictures, truth = np.array(footage.pictures), footage.truths[0]
    tube = np.zeros((4, HEIGHT // 4, WIDTH // 4), bool)
    tube[(..., *slices(box_round(96), tube.shape[1:]))] = True
    colours = ColourModel.from_grabcut(pictures[0], box_round(96))
    labels = segment(pictures, tube, colours, None)
    assert stretched(labels[-1], truth.shape)[truth].mean() > 0.97
    assert labels.sum() < 0.45 * tube.sum()

    handed_on = np.roll(labels[0], 1, axis=1)
    assert np.array_equal(segment(pictures, tube, colours, handed_on)[0], handed_on)


def test_a_vote_is_the_median_patchs_earth_movers_distance():
    body, area = texture(0, (24, 9), 3)[..., 0], texture(1, (27, 13), 3)[..., 0]
    votes = patch_votes(body, area)
    assert votes.shape == (4, 5)
    for y, x in np.ndindex(votes.shape):
        patches = (np.s_[top : top + 4, left : left + 3] for top, left in np.ndindex(24, 9))
        distances = sorted(
            wasserstein_distance(body[patch].ravel() // 16, area[y:, x:][patch].ravel() // 16)
            for patch in patches
            if patch[0].start % 4 == patch[1].start % 3 == 0
        )
        assert votes[y, x] == pytest.approx(distances[9])


def test_the_tracker_follows_a_walker_and_says_when_they_are_gone():
    first, *later = map(grey, filmed(walk(40, 140, 3)).pictures)
    tracker = PatchTracker(first, box_round(40))
    assert all(tracker.follow(picture) for picture in later)
    assert tracker.box.iou(box_round(140)) > 0.6
    assert not tracker.follow(grey(room()))


def test_a_picture_too_thin_for_the_detector_has_nobody_in_it():
    assert find_people(texture(0, (32, 1024))) == []
