"""Runs the examples of docs/reference/python.md, in order."""

import re
import shutil
from itertools import islice
from pathlib import Path

import pytest

import penumbra
from penumbra.capture.file import VideoFile
from tests.support.home import a_fall, write_video

PAGE = (Path(__file__).parents[2] / "docs/reference/python.md").read_text()


def test_the_examples_do_what_they_say(fall_video, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("clips").mkdir()
    shutil.copy(fall_video, "clips")
    Path("clips/broken.mp4").touch()
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(example, names)
    printed = capsys.readouterr().out
    for line in (
        "A fall at ",
        '"file": "clips/fall.mp4"',
        "Rang: ['clips/fall.mp4']",
        "clips/broken.mp4 is empty",
        "fall_confirmed on_floor",
        "on a grid of (64, 64)",
        "Entropy: True",
        "Values for each frame: 23040",
        f"Wrote {sum(1 for _ in VideoFile('hidden.mp4'))} frames",
    ):
        assert line in printed


def test_anonymize_warns_when_a_model_is_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("PENUMBRA_ENCODER_DIR", str(tmp_path))
    video = write_video(tmp_path / "in.mp4", islice(a_fall(), 4))
    with pytest.warns(UserWarning, match="fetch-encoder"):
        result = penumbra.anonymize(video, tmp_path / "out.mp4", mask_out=tmp_path / "mask.mkv")
    assert result.frames == len(list(VideoFile(tmp_path / "mask.mkv"))) == 4


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "blurr"}, "no method 'blurr'"),
        ({"method": "silhouette", "compress_intensity": True}, "no colours to fade"),
    ],
)
def test_anonymize_refuses_what_the_command_refuses(fall_video, tmp_path, options, cause):
    with pytest.raises(penumbra.InputError, match=cause):
        penumbra.anonymize(fall_video, tmp_path / "out.mp4", **options)
    assert not any(tmp_path.iterdir())
