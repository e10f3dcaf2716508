"""Real clips, each followed by stillness."""

import json

import cv2
import pytest

from penumbra.capture.file import VideoFile
from tests.support.home import STEP_S, with_noise, write_video
from tests.support.node import penumbra

SETTINGS = """
inactivity_after_s = 20
[[zones]]
name = "hall"
kind = "exit"
polygon = [[0.72, 0.25], [0.86, 0.25], [0.86, 0.7], [0.72, 0.7]]
"""


def then_still(video, folder):
    """At ten pictures a second, with the last one held for 25 s under sensor noise."""
    by_slot = {int(frame.t / STEP_S): frame.luma for frame in VideoFile(video)}
    pictures = [cv2.resize(luma, (320, 240)) for luma in by_slot.values()]
    return write_video(folder / video.name, [*pictures, *with_noise([pictures[-1]] * 250)])


@pytest.mark.parametrize(
    ("clip", "settings", "expected"),
    [
        ("home/le2i/001", "", ["fall_suspected", "fall_confirmed"]),
        ("home/le2i/077", "", ["fall_suspected", "fall_cancelled"]),
        ("home/le2i/067", "", ["inactivity"]),
        ("home/le2i/144", SETTINGS, []),
        ("nuisance/waving-trees", "", ["blind", "sighted"]),  # it fills the view
    ],
    ids=["lying", "up again", "seated", "gone through a door", "trees"],
)
def test_analyze_tells_who_is_left_in_the_room(data, tmp_path, clip, settings, expected):
    (config := tmp_path / "node.toml").write_text(settings or "inactivity_after_s = 20")
    result = penumbra("analyze", then_still(data / f"{clip}.mp4", tmp_path), "--config", config)
    told = [json.loads(line)["event_type"] for line in result.stdout.splitlines()]
    assert (result.returncode, [each for each in told if each != "action"]) == (0, expected)
