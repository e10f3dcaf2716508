from pathlib import Path

import numpy as np
import pytest

import penumbra
from penumbra.capture.file import VideoFile
from penumbra.common.errors import InputError
from penumbra.vision.motion import paper_hogs as hogs
from penumbra_calibration.data.action_sets import read_action_set
from penumbra_calibration.evaluation.paper import published_figure


def test_a_ramp_votes_for_one_unsigned_bin_and_is_divided_by_its_squared_norm():
    ramp = np.tile(np.arange(72, dtype=np.uint8) * 2, (168, 1))
    vector = hogs.frame_hogs(ramp)
    assert vector.shape == (23_040,)
    cell = 16 * 2  # pixels, each with a gradient of 2
    expected = np.zeros((2560, 9))
    expected[:, 0] = cell / (2560 * cell**2)
    assert vector == pytest.approx(expected.ravel())


def test_accumulation_is_the_absolute_alternating_sum():
    vectors = np.random.default_rng(0).random((8, 5), np.float32)
    literal = [
        abs(sum(vectors[t - 2 * k] - vectors[t - 2 * k - 1] for k in range((t + 1) // 2)))
        for t in range(1, 8)
    ]
    assert hogs.accumulate(vectors) == pytest.approx(np.array(literal), abs=1e-6)


@pytest.mark.parametrize("place", [(0, 0), (128, 128), (255, 255)])
def test_the_crop_keeps_its_size_and_holds_the_motion(place):
    salience = np.zeros((256, 256), np.uint8)
    salience[place] = 9
    region = hogs.crop(salience)
    assert (region.shape, region.sum()) == ((168, 72), 9)


def set_of(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return read_action_set(folder)


@pytest.mark.parametrize(
    ("names", "takes"),
    [
        (["daria_bend.avi", "run/lena_run2.avi"], [("bend", "daria"), ("run", "lena")]),
        (
            ["person01_boxing_d1_uncomp.avi", "walking/person02_walking_d4_uncomp.avi"],
            [("boxing", "person01"), ("walking", "person02")],
        ),
        (
            ["run/Film_run_f_cm_np1_le_med_1.avi", "sit/Play_2_sit_u_nm_np1_fr_goo_12.avi"],
            [("run", "Film"), ("sit", "Play_2")],
        ),
        (
            ["Diving-Side/001/a.avi", "Golf/b.MP4", "Golf/._b.MP4", "Golf/notes.txt"],
            [("diving_side", "Diving-Side/001"), ("golf", "Golf/b.MP4")],
        ),
    ],
    ids=["Weizmann", "KTH", "HMDB51", "a folder for each class"],
)
def test_each_layout_gives_labels_and_who_to_keep_apart(tmp_path, names, takes):
    assert [(take.label, take.group) for take in set_of(tmp_path, *names).takes] == takes


def test_kth_is_cut_by_its_frame_ranges(tmp_path):
    (tmp_path / "00sequences.txt").write_text("person01_boxing_d1\t\tframes\t1-95, 96-185\r\n")
    found = set_of(tmp_path, "person01_boxing_d1_uncomp.avi", "person02_running_d1_uncomp.avi")
    assert [take.span for take in found.takes] == [(1, 95), (96, 185), None]


def test_videos_of_no_class_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"class of .*a.avi is unknown"):
        set_of(tmp_path, "a.avi", "b.avi")


@pytest.mark.parametrize(
    ("name", "videos", "classes"), [("weizmann", 93, 10), ("hmdb51", 200, 10), ("kth", 21, 6)]
)
def test_the_real_sets_are_read_whole(data, name, videos, classes):
    found = read_action_set(data / name)
    takes = found.takes
    assert (len({t.path for t in takes}), len({t.label for t in takes})) == (videos, classes)
    assert published_figure(found) == ("99.66%" if name == "weizmann" else "")


def test_the_public_descriptor_is_the_same_for_a_file_and_for_its_frames(footage):
    frames = [frame.luma for frame in VideoFile(footage / "walk0.mp4")]
    described = penumbra.hogs(footage / "walk0.mp4")
    assert (described.shape, described.dtype) == ((len(frames) - 2, 23_040), np.float32)
    assert described.any()
    assert np.array_equal(penumbra.hogs(frames[:12]), described[:10])
    assert penumbra.hogs(frames[:2]).shape == (0, 23_040)
    with pytest.raises(InputError, match="change their size"):
        penumbra.hogs([frames[0], frames[1][:50]])


@pytest.mark.parametrize("name", ["clips.csv", "segments.csv"])
def test_the_shipped_labels_are_those_that_the_figures_were_measured_with(data, name):
    shipped = Path(__file__).parents[2] / "calibration/labels/home" / name
    assert shipped.read_text() == (data / "home" / name).read_text()
