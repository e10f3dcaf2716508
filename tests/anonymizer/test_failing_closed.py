"""Every pixel of a person is covered in every frame, though no detector finds them."""

import numpy as np
import pytest

from penumbra.anonymizer import still_people, upright_people
from penumbra.anonymizer.detectors import DetectorHit
from penumbra.anonymizer.stages import deidentify, find_cover
from penumbra.common.geometry import Box
from penumbra.deidentify.methods import RECIPES
from penumbra_calibration.audit.masks import score_output, score_parts
from tests.support.footage import RATE_HZ, filmed, nobody, stay, together, walk

CROSSING = walk(-20, 212, 3)


@pytest.fixture
def blind_detectors(monkeypatch):
    for module, name in (
        (still_people, "people"),
        (still_people, "faces"),
        (upright_people, "people"),
    ):
        monkeypatch.setattr(module, f"find_{name}", lambda picture: [])


def covers(footage):
    results = deidentify(find_cover(footage.frames), RECIPES["silhouette"], RATE_HZ)
    return np.array([result.covered for result in results])


def frames_with_someone_showing(footage, covered):
    return np.flatnonzero((np.array(footage.truths) & ~covered).any(axis=(1, 2))).tolist()


SCENES = {
    "walking through": CROSSING,
    "crawling": walk(-40, 232, 3, y=120, lying=True),
    "half in view": walk(-20, 212, 3, y=144),
    "close to the lens": nobody(2) + walk(-60, 250, 2, y=170, height=330),
    "far away": walk(-10, 202, 3, height=24),
    "there for one frame": CROSSING + nobody(0.5) + stay(90, 0.1) + nobody(0.5),
    "there in the last, odd frame": CROSSING + stay(90, 0.1),
    "still from the first frame, then leaving": stay(60, 5) + walk(60, 212, 2),
    "falling and lying to the end": walk(-20, 120, 2) + stay(120, 5, y=120, lying=True),
    "falling beside where they stood, while another passes later": together(
        stay(60, 0.2) + stay(85, 7.8, y=110, lying=True),
        nobody(2) + walk(-20, 212, 3, y=30, height=40) + nobody(3),
    ),
    "lying until the last moment, while another passes": together(
        stay(85, 7.8, y=110, lying=True) + stay(60, 0.2),
        nobody(2) + walk(-20, 212, 3, y=30, height=40) + nobody(3),
    ),
    "never moving": stay(96, 2),
    "swaying on the spot": (stay(95, 0.3) + stay(97, 0.3)) * 4,
    "a video of one frame": stay(96, 0.1),
    "motionless while another shifts in a seat": together(
        stay(40, 3, y=120, lying=True),
        walk(130, 155, 1.5, height=24) + walk(155, 130, 1.5, height=24),
    ),
    "lying throughout, and turning over once": stay(96, 2.4, y=100, height=120, lying=True)
    + stay(96, 0.6, y=112, height=120, lying=True),
    "seated and stirring while another passes": together(
        CROSSING, (stay(94, 0.3, y=25, height=36) + stay(98, 0.2, y=25, height=36)) * 6
    ),
}


@pytest.mark.usefixtures("blind_detectors")
@pytest.mark.parametrize("scene", SCENES)
def test_nobody_shows(scene):
    footage = filmed(SCENES[scene])
    assert frames_with_someone_showing(footage, covers(footage)) == []


@pytest.mark.usefixtures("blind_detectors")
@pytest.mark.parametrize("scene", ["walking through", "falling and lying to the end"])
def test_the_room_stays_clear(scene):
    footage = filmed(SCENES[scene])
    assert covers(footage)[~np.array(footage.truths)].mean() < 0.15


@pytest.mark.usefixtures("blind_detectors")
@pytest.mark.parametrize("detector", ["find_people", "find_faces"])
def test_furniture_taken_for_a_person_does_not_uncover_someone_lying_still(monkeypatch, detector):
    sofa = DetectorHit(Box(0.8, 0.1, 0.9, 0.3), is_sure=True)
    monkeypatch.setattr(still_people, detector, lambda picture: [sofa])
    footage = filmed(stay(60, 2, y=120, lying=True))
    assert frames_with_someone_showing(footage, covers(footage)) == []


@pytest.mark.usefixtures("blind_detectors")
def test_a_detected_person_who_stirs_on_the_spot_leaves_the_room_clear(monkeypatch):
    person = DetectorHit(Box(0.38, 0.25, 0.62, 0.87), is_sure=True)
    monkeypatch.setattr(still_people, "find_people", lambda picture: [person])
    footage = filmed((stay(93, 0.3) + stay(99, 0.3)) * 4)
    covered = covers(footage)
    assert frames_with_someone_showing(footage, covered) == []
    assert covered.mean() < 0.4


UPSETS = {
    "a lamp goes on": {"light": lambda t: 0.6 if t < 3 else 1.0},
    "a lamp goes off": {"light": lambda t: 1.0 if t < 3 else 0.5},
    "a flash": {"light": lambda t: 1.25 if t == 3 else 1.0},
    "a knock": {"pan": lambda t: 0 if t < 3 else 5},
    "a pan": {"pan": lambda t: round(30 * np.clip(t - 2.9, 0, 1))},
}


@pytest.mark.usefixtures("blind_detectors")
@pytest.mark.parametrize("upset", UPSETS)
def test_an_upset_covers_everything_and_someone_who_lies_through_it_stays_covered(upset):
    fallen = walk(-20, 100, 2) + stay(100, 5, y=125, lying=True)
    passing = nobody(4) + walk(-20, 212, 3, y=40, height=50)
    footage = filmed(together(fallen, passing), **UPSETS[upset])
    covered = covers(footage)
    assert covered[3 * RATE_HZ : 3 * RATE_HZ + 5].all()
    assert frames_with_someone_showing(footage, covered) == []
    assert covered[-1].mean() < 0.5


@pytest.mark.usefixtures("blind_detectors")
def test_only_a_seed_replays_the_randomness():
    planes = list(find_cover(filmed(CROSSING).frames))

    def video(*source):
        return [each.picture for each in deidentify(planes, RECIPES["lic-blur"], RATE_HZ, *source)]

    assert not np.array_equal(video(), video())
    assert np.array_equal(*(video(np.random.default_rng(0).bytes) for _ in range(2)))


@pytest.mark.extended
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("name", ["candela", "caviar1", "hallandmonitor", "ibmtest2", "office"])
def test_real_people_are_covered_and_lose_their_detail(data, name):
    coverage, detail = score_output(data / "people-masks" / f"{name}.mp4")
    assert coverage.foreground >= 0.99
    assert coverage.background <= 0.15
    assert detail <= 0.15


@pytest.mark.extended
def test_the_papers_own_steps_find_real_walkers(data):
    cut, _ = score_parts(data / "people-masks" / "hallandmonitor.mp4")
    assert cut.foreground > 0.5
    assert cut.background < 0.05
