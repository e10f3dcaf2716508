from dataclasses import astuple, replace

import numpy as np
import pytest

from penumbra.common.errors import InputError
from penumbra.settings import RemoteSettings
from penumbra_calibration.data.cache import SalienceCache
from penumbra_calibration.data.manifest import read_manifest
from penumbra_calibration.evaluation.worse_cameras import WorseCameras
from penumbra_calibration.scenes import frail, routines
from penumbra_calibration.scenes.body import PELVIS
from penumbra_calibration.scenes.generated import care_clips
from penumbra_calibration.scenes.mocap import MotionLibrary, label_frames
from tests.support.scenes import actor_at, fall_of, shipped_model, times_of

HEAD = 3


@pytest.mark.parametrize("fall", frail.FALLS_FROM_FEET | frail.FALLS_FROM_SEAT)
def test_every_fall_is_labelled_once_and_ends_on_the_floor(fall):
    for seed in range(5):
        actor = actor_at(0, seed=seed)
        fall(actor, 1.4)
        assert [each.label for each in actor.segments].count("fall") == 1
        heights = actor.joints(times_of(actor.t), 1.0)[round(10 * fall_of(actor).end) :, :, 1]
        assert heights[:, PELVIS].min() < 0.6  # some end on their knees, head down
        assert heights[:, HEAD].min() < 1.0


@pytest.mark.parametrize(
    ("routine", "actions"), [(routines.bend, ["bend"]), (routines.sit, ["sit_down", "stand_up"])]
)
def test_the_rules_label_a_motion_as_its_actor_does(routine, actions):
    actor = actor_at(-2, seed=1)
    actor.walk_to(0, 0, speed=0.8)
    routine(actor)
    actor.stay("stand", 2, fidget=0)
    labels = label_frames(actor.joints(times_of(actor.t), 1.0), seated=routine is routines.sit)
    for segment in actor.segments:
        if segment.label in ("walk", *actions):
            assert segment.label in labels[round(10 * segment.start) : round(10 * segment.end)]
    assert set(labels) - {"walk", "stand", "sit", "other"} == set(actions)


def test_scenes_are_drawn_without_recorded_motion_by_day_and_night(tmp_path):
    for clip in care_clips([6, 7], SalienceCache(tmp_path), None):
        assert clip.maps.grids.max() > 60
        assert clip.segments[-1].end == pytest.approx(clip.maps.times[-1], abs=0.2)


def test_recorded_motion_stands_on_the_floor_where_it_is_put(data):
    library = MotionLibrary(data / "mocap")
    for seed in range(20):
        joints, segments = library.excerpt(np.random.default_rng(seed), 1, -2)
        assert joints[:, PELVIS, ::2].mean(axis=0) == pytest.approx([1, -2])
        assert abs(joints[..., 1].min()) < 0.25
        assert segments[-1].end == pytest.approx(len(joints) / 10)


@pytest.mark.parametrize("index", [None, "file,category\n", "file\na.npz", "file,category\na,sit"])
def test_a_folder_without_usable_motion_is_named(tmp_path, index):
    if index:
        (tmp_path / "motions.csv").write_text(index)
    with pytest.raises(InputError, match=tmp_path.name):
        MotionLibrary(tmp_path)


def test_falls_lost_to_a_worse_camera_are_told_apart_by_their_warning(footage, monkeypatch):
    def black(frames):
        return (replace(frame, t=3 * frame.t, luma=0 * frame.luma) for frame in frames)

    spoilers = {"same": iter, "black": black, "cut short": lambda frames: iter(frames[:5])}
    monkeypatch.setattr("penumbra_calibration.evaluation.worse_cameras.cameras", lambda _: spoilers)
    worse = WorseCameras(read_manifest(footage), RemoteSettings())
    worse.add_room(["fall0.mp4"], shipped_model())
    found = {name: astuple(tally) for name, tally in worse.tallies.items()}
    assert found == {"same": (1, 0, 0), "black": (0, 1, 0), "cut short": (0, 1, 1)}
    assert (worse.empty_s, worse.empty_alarms) == (15, 0)
    assert worse.nights == {"rang": ["fall0.mp4"], "warned": [], "silent": []}
    assert "Lost without a warning" in str(worse.table())
