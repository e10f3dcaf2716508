import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from penumbra.capture.file import VideoFile
from penumbra.common.errors import InputError
from penumbra.recognition.model import Model
from penumbra.settings import RemoteSettings
from penumbra.vision.motion.salience_map import GRID
from penumbra_calibration.data.cache import SalienceCache
from penumbra_calibration.data.manifest import load_clips, read_manifest
from penumbra_calibration.evaluation.homes import evaluate_homes
from penumbra_calibration.evaluation.playback import play, sweep
from penumbra_calibration.evaluation.ringing import WITH, RememberingEncoder, Ringing
from penumbra_calibration.evaluation.study import leave_rooms_out
from penumbra_calibration.evaluation.summary import tables
from penumbra_calibration.evaluation.trials import trial_of
from penumbra_calibration.training import classifier
from penumbra_calibration.training.class_folders import clips_by_class
from penumbra_calibration.training.examples import collect
from penumbra_calibration.training.export import export
from penumbra_calibration.training.held_out import to_hold_out
from penumbra_calibration.training.references import reference_falls
from tests.support.node import penumbra
from tests.support.scenes import events_of, shipped_model, times_for

QUICK = ("--scenes", "0", "--copies", "2")


@pytest.fixture(scope="module")
def clips(footage, tmp_path_factory):
    return load_clips(read_manifest(footage), SalienceCache(tmp_path_factory.mktemp("cache")))


def test_onnx_runtime_answers_as_scikit_learn_does(clips, tmp_path):
    examples = collect(clips, range(3))
    fitted = classifier.fit(examples.without([clips[0].name]), ["fall", "walk"])
    export(fitted, reference_falls(fitted, examples), tmp_path / "model.onnx")
    descriptors = examples.descriptors.astype(np.float32)

    answer = Model(tmp_path / "model.onnx").classify(descriptors)
    embedding, knn = fitted.metric(descriptors), fitted.knn()
    assert answer.embedding == pytest.approx(embedding, abs=1e-3)
    assert answer.distances == pytest.approx(knn.kneighbors(embedding)[0], abs=0.03)
    assert answer.scores == pytest.approx(knn.predict(embedding), abs=0.01)
    assert len(set(answer.scores.argmax(axis=1))) > 1


def test_a_model_trained_on_ones_own_labels_reports_them(footage, tmp_path):
    own = shutil.copytree(footage, tmp_path / "own")
    manifest = own / "segments.csv"
    manifest.write_text(manifest.read_text().replace(",walk,", ",Pacing,"))
    result = penumbra("train", own, "--out", tmp_path / "own.onnx", *QUICK)
    assert result.returncode == 0, result.stderr

    model = Model(tmp_path / "own.onnx")
    assert model.labels == ("fall", "pacing")
    events = events_of(VideoFile(own / "fall0.mp4"), model, fall_threshold=0.5)
    assert len(times_for(events, "fall_suspected")) == 1
    assert "pacing" in {event.details.get("label") for event in events}

    score = result.stdout[result.stdout.index("On held-out video") :]
    assert re.search(r"Falls caught +\d of 1 .* 1 of 1 ", score)
    assert re.search(r"^2 videos of (hall|<b>den</b>)\.", score, re.MULTILINE)
    assert "too little video" in score
    assert "fall (1), pacing" in score


def test_what_is_held_out_is_whole_rooms_and_leaves_each_action_to_learn(clips):
    assert len({clip.room for clip in to_hold_out(clips)}) == 1
    assert len(to_hold_out(clips)) == 2
    one_room = [replace(clip, room="hall") for clip in clips[1:]]
    assert [clip.name[:4] for clip in to_hold_out(one_room)] in (["walk"], ["fall"])
    assert to_hold_out(clips[:1]) == []


def test_a_folder_for_each_class_trains_a_model_that_finds_the_fall(footage, clips, tmp_path):
    for name, folder in (("fall", "Fall"), ("walk", "Pacing about")):
        (tmp_path / "own" / folder).mkdir(parents=True)
        for video in footage.glob(f"{name}*.mp4"):
            shutil.copy(video, tmp_path / "own" / folder)
    result = penumbra("train", tmp_path / "own", "--out", tmp_path / "own.onnx", *QUICK)
    assert result.returncode == 0, result.stderr

    model = Model(tmp_path / "own.onnx")
    assert model.labels == ("fall", "pacing_about")
    for clip, own in zip(clips, clips_by_class(tmp_path / "own", SalienceCache()), strict=True):
        impacts = [fall.end for fall in clip.labelled("fall")]
        assert [fall.end for fall in own.labelled("fall")] == pytest.approx(impacts, abs=0.3)
        assert bool(play(clip, model, RemoteSettings()).alarms) == bool(impacts)


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["hall/1.mp4", "den/1.mp4", "Segments.csv"], "has Segments.csv, but no segments.csv"),
        (["walk/1.mp4", "walk/2.mp4"], "only one class"),
        (["walk/1.mp4", "2.mp4"], "class of .*2.mp4 is unknown"),
        (["walk/1.mp4", "a\x01b/1.mp4"], "control character"),
        (["walk/1.mp4", "fall/1.mp4"], "1.mp4 is empty"),
    ],
)
def test_folders_that_may_not_be_classes_are_refused(tmp_path, names, cause):
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    with pytest.raises(InputError, match=cause):
        clips_by_class(tmp_path, SalienceCache())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("train", "--leave-out", "attic"), "no room 'attic'"),
        (("train", "--out", "segments.csv"), "does not end in .onnx"),
        (("evaluate", "--as-one-room", "attic"), "starts with 'attic'"),
        (("evaluate", "--paper-only"), "one action to a clip"),
        (("evaluate", "--fall-threshold", "nan"), "fall-threshold"),
    ],
)
def test_bad_options_get_one_line(footage, arguments, cause):
    result = penumbra(*arguments, footage)
    assert result.returncode == 2
    assert len(result.stderr.splitlines()) == 1
    assert cause in result.stderr


def test_a_model_is_tried_on_a_plain_folder_of_video(footage, tmp_path):
    folder, report = tmp_path / "mine", tmp_path / "report.html"
    folder.mkdir()
    for name in ("fall0.mp4", "walk0.mp4"):
        shutil.copy(footage / name, folder)
    (folder / "clips.csv").write_text("file,label\nfall0.mp4,fall\nwalk0.mp4,no_fall\n")
    result = penumbra("evaluate", folder, "--model", shipped_model().path, "--report", report)
    assert result.returncode == 0, result.stderr

    (table,) = json.loads(report.with_suffix(".json").read_text())["tables"]
    assert {row[0]: (row[1]["count"], row[1]["total"]) for row in table["rows"]} == {
        "mine: falls that end on the floor": (1, 1),
        "mine: nobody ends on the floor": (0, 1),
    }


def test_the_report_stands_alone_and_keeps_names_as_text(footage, tmp_path):
    report = tmp_path / "report.html"
    result = penumbra(
        "evaluate", footage, "--report", report, "--fall-threshold", "1", "--learning", *QUICK
    )
    assert result.returncode == 0, result.stderr
    assert "each room left out" in result.stdout
    assert "Falls lost" in result.stdout

    page = report.read_text()
    assert "&lt;b&gt;den" in page
    assert "<b>den" not in page
    assert "Confusion matrix" in page
    assert page.count("Missed: ") == 2
    sources = re.findall(r"""(?:src|href)=["']?(.{5})""", page)
    assert sources == ["data:"] * 3  # the curve, and a strip for each miss

    results = json.loads(report.with_suffix(".json").read_text())
    assert sum(len(clip["missed"]) for clip in results["clips"]) == 2
    rows = [row for table in results["tables"] for row in table["rows"]]
    caught = next(row[1] for row in rows if row[0] == "Falls caught")
    assert caught == {
        "count": 0,
        "total": 2,
        "value": 0,
        "low": 0,
        "high": pytest.approx(0.66, 0.01),
    }
    assert not [cell for row in rows for cell in row[1:] if isinstance(cell, str)]


def test_no_room_is_played_through_a_model_that_saw_it(clips):
    left_out = []

    def model_without(held):
        left_out.append({clip.name for clip in held})
        return shipped_model()

    study = leave_rooms_out(clips, model_without, RemoteSettings())
    assert left_out == [{"fall1.mp4", "walk1.mp4"}, {"fall0.mp4", "walk0.mp4"}]
    assert sum(len(each.falls.caught) for each in study.playbacks) == 2


def test_augmented_copies_leave_with_their_clip(clips):
    examples, alone = collect(clips[:2], range(3)), collect(clips[1:2], range(3))
    kept = examples.without([clips[0].name]).descriptors
    assert np.array_equal(kept, alone.descriptors)


@pytest.mark.parametrize("threshold", [0.1, 0.5, 0.9])
def test_the_curve_is_what_the_pipeline_does(clips, threshold):
    for clip in clips:
        played = play(clip, shipped_model(), RemoteSettings(fall_threshold=threshold)).alarms
        swept = sweep(clip.maps, shipped_model(), [threshold])[threshold]
        assert [(a.t, round(a.confidence, 3)) for a in swept] == [
            (a.t, a.confidence) for a in played
        ]


def test_the_cache_holds_only_salience_and_survives_damage(footage, tmp_path):
    cache = SalienceCache(tmp_path / "kept")
    first = cache.of_video(footage / "fall0.mp4")
    (kept,) = (tmp_path / "kept").iterdir()
    with np.load(kept) as arrays:
        assert set(arrays) == {"times", "grids", "disturbed", "aspect"}
        assert arrays["grids"].shape[1:] == (GRID, GRID)
        assert not arrays["grids"][-1, : GRID // 4].any()  # the still wall
    kept.write_bytes(kept.read_bytes()[:200])
    assert np.array_equal(cache.of_video(footage / "fall0.mp4").grids, first.grids)


def test_an_action_set_is_compared_with_the_published_method(footage, tmp_path):
    folder, rows = tmp_path / "actions", ["file,label,subject"]
    folder.mkdir()
    for number, video in enumerate(sorted(footage.glob("*.mp4"))):
        shutil.copy(video, folder)
        rows.append(f"{video.name},{video.stem.rstrip('0123456789')},{number % 2}")
    (folder / "clips.csv").write_text("\n".join(rows))
    result = penumbra("evaluate", folder, "--report", tmp_path / "report.html", *QUICK)
    assert result.returncode == 0, result.stderr
    table, *_ = json.loads((tmp_path / "report.json").read_text())["tables"]
    ours = table["rows"][-1][-1]
    assert ours["total"] == len(rows) - 1
    assert ours["value"] > 0.5

    result = penumbra("evaluate", folder, "--report", tmp_path / "paper.html", "--paper-only")
    assert "ours" not in result.stdout
    scores, confusion, each = json.loads((tmp_path / "paper.json").read_text())["tables"]
    assert scores["rows"] == table["rows"][:-1]
    assert [row[0] for row in each["rows"]] == [row.split(",")[0] for row in rows[1:]]
    right = sum(row[2] == row[3] for row in each["rows"])
    diagonal = sum(row[1 + n] for n, row in enumerate(confusion["rows"]))
    assert right == diagonal == scores["rows"][0][-1]["count"]
    assert [sum(row[1:]) for row in confusion["rows"]] == [2, 2]


def test_actions_are_measured_as_a_node_with_the_encoder_publishes_them(data, tmp_path):
    entries = [each for each in read_manifest(data / "home") if each.name == "le2i/200.mp4"]
    settings = RemoteSettings()
    ringing = Ringing(settings, RememberingEncoder(), columns=(WITH,))
    model = shipped_model()
    study = evaluate_homes(entries, SalienceCache(tmp_path), model, settings)
    study.ringing = ringing
    ringing.add("home", [trial_of(entries[0])], model, "office")

    (table,) = (each for each in tables(study) if each.title.startswith("Actions with the encoder"))
    f1 = {str(row[0]): str(row[-1]) for row in table.rows}
    assert f1["lie_down"].startswith("1.00")
    assert f1["get_up"].startswith("1.00")
