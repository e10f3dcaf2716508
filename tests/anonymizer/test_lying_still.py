"""Real people who lie still, and so become part of the median picture."""

import numpy as np
import pytest

import penumbra
from penumbra.anonymizer.person_finder import PersonFinder
from penumbra.vision.bodies.encoder import Encoder, encoder_path
from penumbra_calibration.audit.lying import cover_of, fallen, falls_in
from penumbra_calibration.audit.standing import cover_when_standing
from tests.support.footage import room, write_video


@pytest.fixture(scope="module")
def finder():
    return PersonFinder(Encoder())


@pytest.fixture(scope="module")
def fall(data):
    return fallen(next(each for each in falls_in(data / "home") if each.name == "le2i/001.mp4"))


def test_someone_who_falls_and_lies_for_a_minute_is_covered_even_without_the_encoder(fall):
    cover = cover_of(fall, fall.held(), None)
    assert cover.body >= 0.99
    assert cover.rest < 0.15


def test_the_encoder_covers_someone_who_never_moves_behind_a_visitor(fall, finder):
    cover = cover_of(fall, fall.visited(), finder)
    assert cover.body >= 0.99
    assert cover.rest < 0.25
    assert cover_of(fall, fall.visited(), None).body < 0.5


def test_the_place_of_someone_who_stood_still_is_uncovered_once_they_have_left(data, finder):
    cover = cover_when_standing(data / "people-masks/ibmtest2.mp4", (19, 60, 1), finder)
    assert cover.foreground >= 0.999
    assert cover.background < 0.15


def test_someone_who_falls_onto_a_mattress_at_the_picture_s_edge_stays_covered(data, finder):
    entries = falls_in(data / "other-rooms")
    fall = fallen(next(each for each in entries if each.name == "up-fall/S1_A02_T3_cam1.mp4"))
    cover = cover_of(fall, fall.held(), finder)
    assert cover.body >= 0.99
    assert cover.rest < 0.3


@pytest.mark.parametrize("clip", ["S4_A01_T1_cam1", "S1_A05_T1_cam1"], ids=["wholly", "in part"])
def test_a_sleeper_whom_the_encoder_misses_has_the_view_covered(data, finder, clip):
    fall = fallen(next(each for each in falls_in(data / "other-rooms") if clip in each.name))
    assert cover_of(fall, fall.visited(), finder).body == 1


@pytest.mark.parametrize("installed", [(), (encoder_path(),)], ids=["no model", "only the encoder"])
def test_without_a_model_no_sleeper_is_left_uncovered(fall, monkeypatch, tmp_path, installed):
    for model in installed:
        for part in model.parent.glob(f"{model.stem}.*"):
            (tmp_path / part.name).symlink_to(part)
    monkeypatch.setenv("PENUMBRA_ENCODER_DIR", str(tmp_path))
    video = write_video(tmp_path / "in.mp4", [np.dstack([f.luma] * 3) for f in fall.visited()])
    with pytest.warns(UserWarning, match="second check" if installed else "encoder is not"):
        result = penumbra.anonymize(video, tmp_path / "out.mp4", method="silhouette")
    assert result.frames_covered_whole == result.frames > 0


def test_a_picture_too_dark_to_search_is_covered(finder):
    assert finder.find(np.asarray(room() // 8)).all()
