"""The audit passes on the product, and fails on leaks that are planted in it."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from click.testing import CliRunner

from penumbra.anonymizer import stages
from penumbra.capture.file import VideoFile
from penumbra.thumbnails.pictogram import cell_at
from penumbra_calibration.audit import checks, sameness
from penumbra_calibration.audit.__main__ import audit
from penumbra_calibration.audit.faces import FaceCount
from penumbra_calibration.audit.lying import cover_of
from tests.support.footage import write_video


def run(data, check):
    return CliRunner().invoke(audit, [str(data), check], catch_exceptions=False)


@pytest.fixture
def one_face(data, tmp_path, monkeypatch):
    monkeypatch.setattr(checks, "RECIPES", {"lic-blur": checks.RECIPES["lic-blur"]})
    monkeypatch.setattr(checks, "MAIN_RECIPES", ["lic-blur"])
    frames = islice(VideoFile(data / "faces" / "head-pose-face-detection-female.mp4"), 13)
    (tmp_path / "faces").mkdir()
    write_video(tmp_path / "faces" / "one.mp4", [frame.colour()[::2, ::2] for frame in frames])
    return tmp_path


def test_the_product_passes_and_a_method_that_lets_faces_through_fails(one_face, monkeypatch):
    assert run(one_face, "faces").exit_code == 0

    obscure = stages.obscure
    monkeypatch.setattr(stages, "obscure", lambda raw, *rest: raw // 2 + obscure(raw, *rest) // 2)
    result = run(one_face, "faces")
    assert result.exit_code == 1
    assert "The audit fails: faces show in method lic-blur." in result.output


def test_video_without_faces_proves_nothing_and_fails(tmp_path):
    (tmp_path / "faces").mkdir()
    write_video(tmp_path / "faces" / "blank.mp4", [np.zeros((48, 64, 3), np.uint8)] * 3)
    result = run(tmp_path, "faces")
    assert (result.exit_code, "proves nothing" in result.output) == (1, True)


@pytest.mark.parametrize(
    ("found", "found_faceless", "leaks"),
    [(1, 0, False), (5, 0, True), (9, 7, False), (20, 7, True)],
)
def test_detections_count_only_beyond_the_detectors_own_rate(found, found_faceless, leaks):
    assert FaceCount(131, found, 131, found_faceless).leaks == leaks


@pytest.fixture(scope="module")
def three_people(data):
    return list(islice(sameness.bodies_in(data / "weizmann", actions=("walk",)), 3))


def test_pictograms_are_the_same_for_all_and_one_that_tells_their_height_fails(
    data, three_people, monkeypatch
):
    def by_their_middle(finding, box, node):
        return replace(pictogram_at(finding, box, node), cell=cell_at(box.centre))

    pictogram_at = sameness.pictogram_at
    monkeypatch.setattr(sameness, "bodies_in", lambda _: three_people)
    assert run(data, "sameness").exit_code == 0
    monkeypatch.setattr(sameness, "pictogram_at", by_their_middle)
    result = run(data, "sameness")
    assert (result.exit_code, "with zones depend on who it is" in result.output) == (1, True)


def test_a_sleeper_who_is_left_uncovered_fails(data, monkeypatch):
    monkeypatch.setattr(checks, "_LYING_CASES", [("home", False, 2)])
    monkeypatch.setattr(checks.lying, "cover_of", lambda *a: replace(cover_of(*a), body=0.5))
    result = run(data, "lying")
    assert (result.exit_code, "people who never move" in result.output) == (1, True)
