import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import penumbra
from tests.support.contract import schema
from tests.support.node import penumbra as command


def without_ids(lines):
    return [[each for each in line.items() if each[0] not in ("id", "incident")] for line in lines]


@pytest.fixture
def folder(fall_video, tmp_path):
    for name in ("a.mp4", "night/c é.MP4", ".trash/old.mp4", "._a.mp4"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(fall_video, tmp_path / name)
    (tmp_path / "b.mp4").write_bytes(b"no video")
    (tmp_path / "notes.txt").write_text("no video either")
    (tmp_path / "night/up").symlink_to(tmp_path)
    return tmp_path


def test_the_command_prints_the_same_events_and_reads_past_a_bad_file(folder):
    result, errors = command("analyze", folder), []
    events = list(penumbra.analyze(folder, on_error=errors.append))
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert without_ids(lines) == without_ids(event.to_json() for event in events)
    assert (result.returncode, result.stderr) == (2, f"penumbra: {errors[0]}\n")
    falls = [event for event in events if event.event_type == "fall_suspected"]
    assert [os.path.relpath(fall.file, folder) for fall in falls] == ["a.mp4", "night/c é.MP4"]
    for event in events:
        schema("event").validate(line := event.to_json())
        assert all(getattr(event, key) == line[key] for key in line.keys() - {"schema"})


def test_without_on_error_it_raises_after_the_last_event(folder):
    files = set()
    with pytest.raises(penumbra.InputError, match=r"2 files .*b\.mp4 is not a video"):
        for event in penumbra.analyze([folder, "missing.mp4"], encoder=False):
            files.add(Path(event.file).name)
    assert files == {"a.mp4", "c é.MP4"}


def test_a_file_keeps_its_name_as_given_and_arguments_override_the_config(fall_video, tmp_path):
    name, config = f"{fall_video.parent}/./fall.mp4", tmp_path / "node.toml"
    config.write_text("fall_threshold = 1\nconfirm_after_s = 1\nencoder = false")
    assert not any(event.rings for event in penumbra.analyze(name, config=config))
    events = list(penumbra.analyze(name, config=config, fall_threshold=0.5))
    assert [event.event_type for event in events if event.rings] == ["fall_confirmed"]
    assert {event.file for event in events} == {name}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"fall_treshold": 0.5}, "fall_threshold.*Correct the argument"),
        ({"fall_threshold": 2}, "fall_threshold"),
        ({"model": "missing.onnx"}, "missing.onnx"),
    ],
)
def test_bad_options_are_refused_at_the_call(options, cause):
    with pytest.raises(penumbra.InputError, match=cause):
        penumbra.analyze("any.mp4", **options)


def test_a_folder_without_video_is_an_error(tmp_path):
    with pytest.raises(penumbra.InputError, match="no video in"):
        list(penumbra.analyze(tmp_path, encoder=False))


def test_every_public_name_is_there_and_none_is_loaded_before_its_use():
    assert all(getattr(penumbra, name) and name in dir(penumbra) for name in penumbra.__all__)
    assert not hasattr(penumbra, "analyse")
    program = (
        "import sys, penumbra; print(*sys.modules); "
        "import penumbra.cli.commands.run, penumbra.daemon.node; print(*sys.modules)"
    )
    bare, node = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert "numpy" not in bare.split()
    assert not {"penumbra.api", "penumbra.explanation"} & set(node.split())
