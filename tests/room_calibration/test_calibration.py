"""Calibration on generated rooms, through the real pipeline."""

import itertools
from functools import cache

import cv2
import numpy as np
import pytest

from penumbra.capture.frame import Frame
from penumbra.care.zones import ignored_cells
from penumbra.common.geometry import Box
from penumbra.learning.learner import Learner
from penumbra.pipeline import Pipeline
from penumbra.pipeline.inputs import Configure
from penumbra.room_calibration.calibration import Calibration
from penumbra.room_calibration.steps import STEPS, Step, recorded_steps
from penumbra.settings import RemoteSettings
from penumbra.settings.changes import RefusedError
from tests.support.home import STEP_S, a_fall, darkness, lying_still
from tests.support.living_room import (
    TELEVISION,
    a_tour,
    empty,
    filmed,
    on_the_sofa,
    place_of,
    with_television,
)
from tests.support.living_room import room as empty_room
from tests.support.scenes import shipped_model

TIME = "2026-01-01T12:00:00.000+00:00"
EVERYDAY = Step("Everyday", "", seconds=999, lead_in_s=0)
tour = cache(lambda: list(a_tour()))


class Room:
    def __init__(self, steps=None, **settings):
        self.learner = Learner(shipped_model())
        self.pipeline = Pipeline(RemoteSettings(**settings), shipped_model(), learner=self.learner)
        self.calibration = Calibration(self.pipeline, steps or recorded_steps(999))
        self._times = itertools.count(0, STEP_S)

    def play(self, pictures):
        """Returns the events, and in how many maps something was tracked."""
        events, tracked = [], 0
        for picture in pictures:
            events += self.pipeline.step(Frame(next(self._times), picture)).events
            self.calibration.watch()
            tracked += bool(self.pipeline.latest.observation.detections)
        return [event.event_type for event in events], tracked

    def calibrate(self, *scenes):
        """One for each step. Any further steps are skipped."""
        for scene in scenes:
            self.calibration.begin_step()
            self.play(scene)
            self.calibration.end_step()
        while self.calibration.phase != "proposal":
            self.calibration.end_step()
        return self

    def found(self, words):
        [finding] = [each for each in self.calibration.proposal if words in each.title]
        return finding

    def apply(self, chosen=lambda finding: finding.advised):
        indices = [i for i, each in enumerate(self.calibration.proposal) if chosen(each)]
        return self.calibration.apply(indices, self._change, TIME)

    def _change(self, values):
        self.pipeline.step(
            Configure(RemoteSettings(**self.pipeline.latest.settings.model_dump() | values))
        )


def blocky(pictures, strength):
    """A starved video encoder: blocks flicker here and there."""
    random = np.random.default_rng(0)
    for picture in pictures:
        blocks = random.normal(0, strength, (30, 40)) * (random.random((30, 40)) < 0.1)
        enlarged = cv2.resize(blocks, (320, 240), interpolation=cv2.INTER_NEAREST)
        yield (picture + enlarged).clip(0, 255).astype(np.uint8)


def test_a_television_gets_a_zone_that_hides_it_but_no_fall():
    room = Room().calibrate(filmed(with_television(empty(8))), filmed(with_television(tour())))
    assert room.pipeline.latest.settings == RemoteSettings()
    assert room.found("calm")
    zone = room.found("Ignore what moves by itself at the top right").zone
    assert zone.contains(TELEVISION.centre)
    assert ignored_cells([zone]).mean() < 3 * TELEVISION.area
    assert room.play(filmed(with_television(empty(4))))[1] > 25

    assert room.apply() is None
    room.play(filmed(with_television(empty(2))))
    assert room.play(filmed(with_television(empty(4))))[1] == 0
    assert [each["kind"] for each in room.learner.summary()] == ["ordinary"]
    assert "fall_suspected" in room.play(a_fall())[0]


def test_a_persons_size_is_right_near_and_far():
    room = Room([EVERYDAY]).calibrate(filmed(tour()))
    room.apply()
    for x, z in [(-0.6, 1.6), (0.4, 0.3), (0, -0.5)]:
        feet, head = place_of(x, 0, z)[1], place_of(x, 1.7, z)[1]
        assert room.pipeline.latest.settings.person_size.height_at(feet) == pytest.approx(
            feet - head, 0.15
        )


def test_a_size_that_is_far_too_large_hides_no_fall():
    giant = {"far_row": 0.1, "far_height": 1.0, "near_row": 0.9, "near_height": 1.0}
    assert "fall_suspected" in Room(person_size=giant).play(a_fall())[0]


def test_a_calm_empty_room_changes_nothing():
    room = Room().calibrate(filmed(empty(6)), filmed(empty(3)))
    assert not any(each.is_change for each in room.calibration.proposal)
    assert room.found("size was not measured")


def test_someone_who_passes_through_the_empty_room_gets_no_zone():
    scene = filmed(tour()[60:100], empty(16))
    assert not any(each.is_change for each in Room().calibrate(scene).calibration.proposal)


def test_noise_lowers_the_sensitivity_and_calm_raises_it_again():
    room = Room().calibrate(blocky(filmed(empty(7)), 3))
    assert room.found("Lower motion sensitivity").advised
    before = room.play(blocky(filmed(empty(4)), 3))[1]
    room.apply()
    room.play(blocky(filmed(empty(1)), 3))
    assert room.play(blocky(filmed(empty(4)), 3))[1] < before / 2
    assert "fall_suspected" in room.play(a_fall())[0]

    lowered = room.pipeline.latest.settings.motion_sensitivity
    calm = Room(motion_sensitivity=lowered).calibrate(filmed(empty(6)))
    assert calm.found("Raise").settings == {"motion_sensitivity": 0.5}


@pytest.mark.parametrize("strength", [6, 12])
def test_too_much_noise_gets_advice_and_hides_nothing(strength):
    room = Room().calibrate(blocky(filmed(empty(7)), strength))
    assert "add light" in room.found("too restless").detail
    assert not any(each.is_change for each in room.calibration.proposal)


def test_two_things_in_one_corner_can_be_told_apart():
    scene = with_television(empty(7), Box(0.88, 0.02, 0.98, 0.14))
    room = Room().calibrate(filmed(with_television(scene, Box(0.65, 0.22, 0.74, 0.34))))
    titles = [
        each.title.partition(" at the ")[2] for each in room.calibration.proposal if each.zone
    ]
    assert titles == ["top right", "top right, no. 2"]


def test_a_dark_room_is_not_called_calm():
    room = Room().calibrate(darkness(16))
    assert "could not see (dark)" in room.found("empty room was not measured").detail


@pytest.mark.parametrize(
    ("screen", "settings", "caution"),
    [
        (Box(0.3, 0.55, 0.5, 0.75), {}, "walked or sat there"),
        (Box(0.4, 0.0, 1.0, 0.4), {}, "Much of the room"),
        (
            TELEVISION,
            {"zones": [{"name": "Bed", "kind": "rest", "polygon": [(0.7, 0), (1, 0), (1, 0.5)]}]},
            "overlaps a bed",
        ),
    ],
)
def test_a_zone_that_could_hide_a_fall_is_not_advised(screen, settings, caution):
    walk = filmed(tour() if "walked" in caution else ())
    room = Room(**settings).calibrate(filmed(with_television(empty(8), screen)), walk)
    zones = [each for each in room.calibration.proposal if each.zone]
    assert caution in zones[0].caution
    assert not zones[0].advised


@pytest.mark.parametrize("stays", [False, True])
def test_someone_who_sits_in_the_empty_room_is_not_advised_away(stays):
    sitting = list(on_the_sofa())[-70:]
    walk = tour()[:70]
    if stays:  # while somebody else walks about
        walk = [
            np.where(seated != empty_room(), seated, each)
            for seated, each in zip(sitting, walk, strict=True)
        ]
    room = Room().calibrate(filmed(sitting), filmed(walk))
    assert not room.found("Ignore").advised
    assert room.found("Ignore").caution


def daylight(seconds, brightest):
    """The sun comes and goes on stripes of the floor."""
    rows, columns = np.mgrid[:240, :320]
    stripes = cv2.GaussianBlur(((rows > 90) & ((columns + rows // 2) % 50 > 25)) * 1.0, (0, 0), 1.5)
    for t in np.arange(0, seconds, STEP_S):
        yield (empty_room() * (1 + brightest * stripes * (1 + np.sin(1.6 * t)))).clip(0, 255)


@pytest.mark.parametrize("brightest", [0.2, 0.4, 0.6])
def test_daylight_neither_lowers_the_sensitivity_nor_hides_the_floor(brightest):
    room = Room().calibrate(filmed(daylight(8, brightest)))
    assert not any(each.advised or each.settings for each in room.calibration.proposal)
    assert not any("bits" in each.detail for each in room.calibration.proposal)


def test_a_calibration_is_undone_as_one_but_for_what_was_changed_since():
    bed = {"name": "Bed", "kind": "rest", "polygon": [(0, 0.5), (0.1, 0.5), (0, 0.6)]}
    room = Room(zones=[bed], motion_sensitivity=0.3)
    before = room.pipeline.latest.settings
    room.calibrate(filmed(with_television(empty(7))), filmed(with_television(tour())))
    room.apply()
    applied, calibrated = room.calibration.applied, room.pipeline.latest.settings
    assert len(applied.changes) == 4
    assert applied.undo(room.pipeline, room._change) == []
    assert (room.pipeline.latest.settings, room.learner.lessons) == (before, [])

    room.pipeline.step(Configure(calibrated.model_copy(update={"motion_sensitivity": 0.7})))
    assert applied.undo(room.pipeline, room._change) == ["Motion sensitivity"]
    assert room.pipeline.latest.settings == before.model_copy(update={"motion_sensitivity": 0.7})

    *own, added = calibrated.zones
    for edit in {"name": "Telly"}, {"kind": "rest"}, {"polygon": own[0].polygon}:
        zones = (*own, edited := added.model_copy(update=edit))
        room.pipeline.step(Configure(calibrated.model_copy(update={"zones": zones})))
        assert applied.undo(room.pipeline, room._change) == [edited.name]
        assert room.pipeline.latest.settings.zones == zones


def test_what_is_already_ignored_is_not_proposed_again():
    first = Room().calibrate(filmed(with_television(empty(7))))
    again = Room(zones=[first.found("Ignore").zone]).calibrate(filmed(with_television(empty(7))))
    assert not any(each.is_change for each in again.calibration.proposal)


def test_a_fall_during_a_step_alarms_and_is_not_learnt_unasked():
    room = Room([EVERYDAY])
    room.calibration.begin_step()
    assert "fall_suspected" in room.play(itertools.chain(a_fall(), lying_still(1)))[0]
    room.calibrate()
    assert "nobody really fell" in room.found("Learn").caution
    room.apply()
    assert room.learner.lessons == []


def test_nothing_is_learnt_between_steps_or_from_a_discarded_calibration():
    room = Room([EVERYDAY, EVERYDAY])
    room.calibration.begin_step()
    room.calibration.end_step()
    room.play(a_fall())
    assert not any(each.teaches for each in room.calibrate().calibration.proposal)

    room = Room([EVERYDAY])
    room.calibration.begin_step()
    room.play(a_fall())
    room.calibration.discard()
    room.play(a_fall())
    assert room.learner.ordinary_windows == 0


def test_a_refused_lesson_is_said_and_the_rest_is_applied(monkeypatch):
    monkeypatch.setattr("penumbra.learning.learner.MOST_LESSONS", 0)
    room = Room([EVERYDAY]).calibrate(filmed(tour()))
    assert "were not learnt" in room.apply(lambda finding: finding.is_change)
    assert room.pipeline.latest.settings.person_size


def test_refused_settings_teach_nothing_and_keep_the_proposal():
    def refuse(_):
        raise RefusedError("no")

    room = Room([EVERYDAY]).calibrate(filmed(tour()))
    with pytest.raises(RefusedError):
        room.calibration.apply(range(len(room.calibration.proposal)), refuse, TIME)
    assert room.learner.lessons == []
    room.apply(lambda finding: finding.teaches)
    assert len(room.learner.lessons) == 1


def test_a_step_waits_to_be_begun_and_counts_the_cameras_time():
    room = Room([Step("Short", "", seconds=2, lead_in_s=1, empty=True), EVERYDAY])
    phases = []
    for seconds in (5, 0.5, 1, 2):
        room.play(filmed(empty(seconds)))
        phases.append((room.calibration.index, room.calibration.phase))
        room.calibration.begin_step()
    assert phases == [(0, "waiting"), (0, "lead_in"), (0, "measuring"), (1, "waiting")]


def test_it_takes_a_few_minutes_and_nobody_is_asked_to_fall():
    assert sum(step.lead_in_s + step.seconds for step in STEPS) < 240
    assert not any(word in step.instruction for step in STEPS for word in ("fall", "floor"))
