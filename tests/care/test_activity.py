"""Postures confirm the actions that the motion model names."""

from dataclasses import replace

import pytest

from penumbra.capture.file import VideoFile
from penumbra.care import Moment
from penumbra.care.commands import SetMode
from penumbra.care.modes import Mode
from penumbra.pipeline import Pipeline
from penumbra.pipeline.inputs import Finish
from penumbra.recognition.observation import Action, Observation
from penumbra.settings import RemoteSettings
from tests.care.room import Room, lying, moving, seated, standing
from tests.support.scenes import looker, shipped_model

BOXES = {"floor": lying, "bed": lying, "furniture": seated, "upright": standing}


class Stream(Room):
    """A room whose observations say that more will follow."""

    can_look = True

    def command(self, given):
        if isinstance(given, Moment) and (seen := given.observation) and seen.scene:
            scene = replace(seen.scene, can_look=self.can_look)
            given = given._replace(observation=replace(seen, scene=scene, goes_on=True))
        return super().command(given)

    def rests(self, what, x=0.5, who="her"):
        return self.holds(what, BOXES[what](x), who=who)

    def does(self, label, x=0.5, track=1):
        start = self.t
        self.see(moving([seated(x)] * 15, label=label, track=track))
        self._step(0.1, actions=(Action(track, label, 0.8, start, self.t),))
        return self

    @property
    def actions(self):
        return [event.details for event in self.events if event.event_type == "action"]

    @property
    def labels(self):
        return [each["label"] for each in self.actions]


@pytest.mark.parametrize(
    ("before", "named", "published"),
    [
        ("furniture", "stand_up", ["stand_up"]),
        ("furniture", "get_up", ["stand_up"]),
        ("floor", "stand_up", ["get_up"]),
        ("bed", "get_up", ["get_up"]),
        ("upright", "stand_up", []),
    ],
)
def test_a_rise_is_confirmed_by_the_posture_before_it(before, named, published):
    room = Stream().rests(before).wait(8).does(named).rests("upright").wait(6)
    assert room.labels == published


@pytest.mark.parametrize(
    ("named", "after", "published"),
    [
        ("sit_down", "furniture", ["sit_down"]),
        ("sit_down", "upright", ["sit_down"]),
        ("sit_down", "bed", ["lie_down"]),
        ("lie_down", "floor", ["lie_down"]),
        ("lie_down", "upright", []),
    ],
)
def test_going_down_is_confirmed_by_the_posture_after_it(named, after, published):
    assert Stream().does(named).rests(after).wait(6).labels == published


def test_pieces_are_one_action_from_the_first_to_the_last():
    room = Stream().does("sit_down").wait(3).does("lie_down", track=2).wait(6)
    assert room.actions == [{"label": "lie_down", "confidence": 0.8, "start": 0, "end": 6.1}]


def test_sitting_down_twice_is_not_joined_across_standing_up():
    room = Stream().does("sit_down").does("stand_up").does("sit_down").wait(6)
    assert room.labels == ["sit_down", "stand_up", "sit_down"]


def test_people_elsewhere_are_neither_joined_nor_asked():
    room = Stream().rests("bed", 0.15, who="him").wait(8)
    room.does("stand_up").does("stand_up", 0.85, track=2).wait(6)
    assert room.labels == ["stand_up", "stand_up"]


def test_pieces_that_never_end_are_published_all_the_same():
    room = Stream()
    for _ in range(14):
        room.does("sit_down")
    assert room.labels == ["sit_down"]


def test_a_walk_and_a_fall_wait_for_nothing():
    room = Stream().does("stand_up").does("walk")
    assert room.labels == ["walk"]
    assert room.falls(0.5).labels == ["walk", "fall"]


def test_the_end_of_a_stream_loses_no_action_to_a_posture_that_may_be_out_of_date():
    room = Stream().rests("upright").wait(8).does("lie_down")
    assert room.labels == []
    assert room.command(Moment(room.t, None, Observation(room.t))).labels == ["lie_down"]


def test_going_away_loses_no_action():
    room = Stream().does("stand_up").command(SetMode(Mode("away")))
    assert room.wait(1).labels == ["stand_up"]


def test_without_an_encoder_each_action_is_published_at_once_as_it_was_named():
    room = Stream()
    room.can_look = False
    assert room.does("get_up").does("stand_up").labels == ["get_up", "stand_up"]


def test_a_real_file_that_ends_while_an_action_waits_loses_none(data):
    pipeline = Pipeline(RemoteSettings(), shipped_model(), looker=looker())
    results = [pipeline.step(frame) for frame in VideoFile(data / "home/le2i/200.mp4")]
    during = [e.details.get("label") for result in results for e in result.events]
    at_the_end = [e.details.get("label") for e in pipeline.step(Finish()).events]
    assert [each for each in during if each not in ("walk", None)] == ["lie_down"]
    assert [each for each in at_the_end if each not in ("walk", None)] == ["get_up"]
