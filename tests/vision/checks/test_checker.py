"""The second check, with its real model."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from pathlib import Path

import cv2
import numpy as np
import pytest
import tomli

from penumbra.capture.frame import Frame
from penumbra.common.errors import InputError
from penumbra.common.geometry import Box
from penumbra.vision.bodies.crops import picture_of
from penumbra.vision.bodies.encoder import encoder_path
from penumbra.vision.checks.check import KINDS
from penumbra.vision.checks.checker import FILE_NAME, Checker, checker_path
from penumbra.vision.checks.crops import SIDE, crop_for_check
from penumbra.vision.checks.sentences import SHIPPED, Sentences
from tests.support.scenes import room

ASPECT = 4 / 3


@pytest.fixture(scope="module")
def checker():
    return Checker(threads=1)


@pytest.fixture
def copy(tmp_path):
    for path in checker_path().parent.glob(f"{checker_path().stem}.*"):
        shutil.copy(path, tmp_path)
    return tmp_path / FILE_NAME


def test_an_empty_room_shows_nobody_and_the_kinds_add_up_to_one(checker):
    check = checker.read([room()], None, ASPECT)
    assert (check.nobody > 0.5, check.clear) == (True, True)
    assert sum(getattr(check, kind) for kind in KINDS) == pytest.approx(1)
    assert {type(value) for value in astuple(check)} == {float, bool}


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("clutter/messy_00112.jpg", "nobody"),
        ("clutter/messy_00130.jpg", "nobody"),
        ("clutter/messy_00136.jpg", "nobody"),
        ("clutter/messy_00157.jpg", "nobody"),
        ("pet/pets_00017.jpg", "nobody"),
        ("floor/kaggle_fall_*", "floor"),
        ("furniture/har_sleeping_*", "bed"),
    ],
)
def test_it_reads_photographs(checker, data, name, kind):
    frame = Frame(0, cv2.imread(str(min((data / "stills").glob(name))), cv2.IMREAD_GRAYSCALE))
    assert getattr(checker.read([picture_of(frame)], None, frame.aspect), kind) > 0.5


def test_threads_get_the_same_answer_and_the_model_is_let_go(copy):
    checker = Checker(copy, threads=1)
    with ThreadPoolExecutor(2) as threads:
        one, other = threads.map(lambda _: checker.read([room()], None, ASPECT), range(2))
    assert one == other
    assert str(copy.parent) not in Path("/proc/self/maps").read_text()
    kept = Checker(copy, threads=1, keep=True)
    copy.unlink()
    assert astuple(kept.read([room()], None, ASPECT)) == pytest.approx(astuple(one), abs=0.02)
    with pytest.raises(InputError, match="not installed"):
        checker.read([room()], None, ASPECT)


@pytest.mark.parametrize("how", ["no weights", "cut off", "a bit", "the encoder"])
def test_a_bad_model_is_refused(copy, how):
    weights = copy.with_suffix(".weights")
    if how == "no weights":
        weights.unlink()
    elif how == "the encoder":
        copy = encoder_path()
    else:
        with weights.open("r+b") as file:
            file.seek(5_000_000)
            file.truncate() if how == "cut off" else file.write(b"\x7f")
    with pytest.raises(InputError, match="fetch-encoder"):
        Checker(copy)


@pytest.mark.parametrize(("side", "share"), [(96, 1 / 1.8), (24, 0.1 / 0.55)])
def test_the_crop_leaves_room_round_the_body(side, share):
    picture = np.zeros((240, 320), np.uint8)
    picture[80 : 80 + side, 100 : 100 + side] = 200
    box = Box(100 / 320, 80 / 240, (100 + side) / 320, (80 + side) / 240)
    crop, _ = crop_for_check([picture], box, ASPECT)
    assert (crop[SIDE // 2] > 200).mean() == pytest.approx(share, abs=0.04)
    assert (crop[:, SIDE // 2] > 200).mean() == pytest.approx(share, abs=0.04)


@pytest.mark.parametrize("shape", [(240, 320), (427, 240), (240, 853)])
@pytest.mark.parametrize("box", [None, Box(0, 0, 1, 1), Box(1, 1, 1, 1), Box(0, 0.9, 1, 1)])
def test_any_box_of_any_picture_gives_a_crop(shape, box):
    crop, clear = crop_for_check([np.full(shape, 9, np.uint8)], box, shape[1] / shape[0])
    assert (crop.shape, clear) == ((SIDE, SIDE), False)


def test_the_mean_of_grainy_pictures_is_clear_where_one_is_not():
    noise = np.random.default_rng(0).normal(0, 30, (16, *room().shape))
    pictures = list((room() / 2 + noise).clip(0, 255).astype(np.uint8))
    assert [crop_for_check(each, None, ASPECT)[1] for each in (pictures[:1], pictures)] == [0, 1]


def test_the_embeddings_are_those_of_the_written_sentences():
    written = tomli.loads(SHIPPED.with_suffix(".toml").read_text())["kinds"]
    shipped = Sentences.load()
    assert {kind: shipped.texts[shipped.kinds == kind].tolist() for kind in KINDS} == written
