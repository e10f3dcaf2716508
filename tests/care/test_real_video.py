"""Real clips, each followed by stillness."""

import itertools
import json
from collections import Counter

import cv2
import numpy as np
import pytest

from penumbra.capture.file import VideoFile
from penumbra.pipeline import Pipeline
from penumbra.privacy.salience_map import GRID, SalienceMap
from penumbra.settings import RemoteSettings
from penumbra_calibration.data.cache import SalienceCache
from penumbra_calibration.data.manifest import read_manifest
from tests.support.home import STEP_S, with_noise, write_video
from tests.support.node import penumbra
from tests.support.scenes import shipped_model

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
        ("home/le2i/001", "", ["fall_suspected", "fall_confirmed", "inactivity"]),
        ("home/le2i/077", "", ["fall_suspected", "fall_cancelled"]),
        ("home/le2i/067", "", ["inactivity"]),
        ("home/le2i/144", SETTINGS, []),
        ("nuisance/waving-trees", "", []),
    ],
    ids=["lying", "up again", "seated", "gone through a door", "trees"],
)
def test_analyze_tells_who_is_left_in_the_room(data, tmp_path, clip, settings, expected):
    (config := tmp_path / "node.toml").write_text(settings or "inactivity_after_s = 20")
    result = penumbra("analyze", then_still(data / f"{clip}.mp4", tmp_path), "--config", config)
    told = [json.loads(line)["event_type"] for line in result.stdout.splitlines()]
    assert (result.returncode, [each for each in told if each != "action"]) == (0, expected)


def replay(maps):
    """Returns the types of its events, and the kinds of incident open half a minute later."""
    pipeline = Pipeline(RemoteSettings(inactivity_after_s=20), shipped_model())
    still = np.zeros((GRID, GRID), np.uint8)
    after = (SalienceMap(maps.times[-1] + n / 2, still, maps.aspect) for n in range(1, 61))
    events = [e for each in itertools.chain(maps, after) for e in pipeline.push_salience(each)]
    return {e.event_type for e in events}, {each.kind for each in pipeline.care.status.incidents}


@pytest.mark.extended
@pytest.mark.timeout(1800)
def test_every_clip_in_the_home_set(data):
    cache, outcomes = SalienceCache(), Counter()
    for entry in read_manifest(data / "home"):
        labels = [segment.label for segment in entry.segments]
        told, open_kinds = replay(cache.of_video(entry.path))
        if "fall" in labels:
            truth = "falls, gets up" if "walk" in labels[labels.index("fall") :] else "falls"
            ended = "ended" if "fall_suspected" in told else "missed"
            outcomes[truth, "open" if "fall" in open_kinds else ended] += 1
        if labels[-1] in ("lie", "sit", "empty"):
            outcomes[labels[-1], "inactivity" if "inactivity" in open_kinds else "nothing"] += 1
    print(*(f"\n{' -> '.join(key)}: {count}" for key, count in sorted(outcomes.items())))

    assert outcomes["falls", "ended"] == outcomes["falls, gets up", "open"] == 0
    assert outcomes["lie", "inactivity"] > 9 * outcomes["lie", "nothing"]
    assert outcomes["empty", "nothing"] > 4 * outcomes["empty", "inactivity"]
