"""What opens, cancels, confirms and ends the incident of someone who is down."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from penumbra.care.commands import AllRight, CameraMoved, Close, SetMode
from penumbra.care.modes import Mode
from penumbra.common.geometry import Box
from penumbra.settings import RemoteSettings
from tests.care.home import HERE, fallen, gets_up
from tests.care.room import Room, a_walk, lying, moving, standing, strip

SUSPECTED = "fall_suspected"
BED = RemoteSettings(zones=[{"name": "bed", "kind": "rest", "polygon": strip(0.1, 0.4)}])


DISTRACTIONS = {
    "passer-by": lambda room: room.see(a_walk(0.05, 0.95, track=7)),
    "visitor who stops there": lambda room: (
        room.see(a_walk(0.05, HERE, track=8)).wait(3).see(a_walk(HERE, 0.95, track=8))
    ),
    "their own track, taken over": lambda room: room.see(a_walk(HERE, 0.95)),
    "door": lambda room: room.see(moving([standing(0.6)] * 30, track=9, upright=1)),
    "struggle": lambda room: room.holds("floor").see(moving([lying(HERE)] * 30, upright=0.9)),
    "stillness": lambda room: room.wait(200),
}


@settings(max_examples=30)
@given(st.lists(st.sampled_from(list(DISTRACTIONS)), min_size=1, max_size=5))
def test_nothing_that_moves_ends_the_fall_of_someone_who_still_lies_there(names):
    room = fallen().wait(4)
    for name in names:
        DISTRACTIONS[name](room).wait(1)
    assert room.wait(20).told == [SUSPECTED, "on_floor"]


@pytest.mark.parametrize(("after_s", "told"), [(5, ["got_up"]), (40, ["on_floor", "recovered"])])
def test_getting_up_ends_it(after_s, told):
    assert gets_up(fallen().wait(after_s)).wait(100).told == [SUSPECTED, *told]


def test_rising_on_the_spot_ends_it():
    room = fallen().wait(30).holds("upright", standing(HERE)).wait(5)
    assert room.told[-1] == "recovered"


@pytest.mark.parametrize(("people", "last"), [(2, "recovered"), (1, "on_floor")])
def test_being_helped_up_ends_it_only_if_both_are_seen_on_their_feet(people, last):
    room = fallen().wait(30).see(a_walk(0.05, HERE, track=7)).holds("nobody", filled=0.0)
    room.see(*[a_walk(HERE, 0.9, track=7), a_walk(HERE, 0.1, track=8)][:people])
    assert room.wait(5).told[-1] == last


def test_someone_who_has_crawled_away_is_not_taken_for_a_later_walker():
    room = fallen().wait(30).holds("nobody", filled=0.0).wait(30).see(a_walk(HERE, 0.9, track=5))
    assert room.wait(5).told == [SUSPECTED, "on_floor"]


@pytest.mark.parametrize(
    ("what", "body", "outcome"),
    [
        ("furniture", {}, "not_on_floor"),
        ("unsure", {}, "cannot_tell"),
        ("nobody", {"filled": 0.0}, "cannot_tell"),
        ("nobody", {}, "cannot_tell"),
        ("nobody", {"filled": None, "clear": False}, "cannot_tell"),
    ],
    ids=["sofa", "unsure", "behind a sofa", "under a blanket", "dark"],
)
def test_the_countdown_ends_by_what_is_seen_and_doubt_rings(what, body, outcome):
    room = fallen(what, **body).wait(14)
    assert room.told == [SUSPECTED]
    assert room.wait(2).told == [SUSPECTED, outcome]


def test_what_was_no_person_is_cancelled():
    room = Room()
    room.no_people.add(1)
    assert fallen("nobody", room=room, filled=0.0).wait(16).told == [SUSPECTED, "nobody_there"]


def test_walking_out_of_the_picture_is_cancelled():
    room = Room().see(a_walk(0.5, 0.9)).holds("nobody", lying(0.9), filled=0.0).falls(0.9, 0.7)
    assert room.see(a_walk(0.9, 0.94, steps=4)).wait(16).told == [SUSPECTED, "nobody_there"]


SLOWLY = pytest.mark.xfail(strict=True, reason="the belief does not weigh how fast a head sinks")


@pytest.mark.parametrize(
    ("steps", "outcome"), [pytest.param(30, "nobody_there", marks=SLOWLY), (8, "cannot_tell")]
)
def test_walking_out_under_the_camera_is_cancelled_and_falling_out_there_is_not(steps, outcome):
    tops = [0.3] * (30 - steps) + [0.3 + 0.65 * n / steps for n in range(steps + 1)]
    room = Room().see(moving([Box(0.45, top, 0.55, 1) for top in tops[:-1]]))
    room.holds("nobody", lying(HERE), filled=0.0).falls(HERE, 0.96)
    room.see(moving([Box(0.45, tops[-1], 0.55, 1)]))
    assert room.wait(16).told == [SUSPECTED, outcome]


def test_a_visitor_who_takes_over_their_track_and_stands_in_front_ends_nothing():
    room = fallen().wait(6).see(a_walk(0.6, HERE, steps=5)).holds("upright")
    room.see(moving([standing(HERE)] * 10, label="get_up")).see(a_walk(HERE, 0.9))
    assert room.holds("floor").wait(10).told == [SUSPECTED, "on_floor"]


def test_a_helper_who_hides_the_fallen_person_cancels_nothing():
    room = fallen("unsure").see(a_walk(0.05, HERE, track=7)).holds("upright")
    assert room.wait(15).told == [SUSPECTED, "cannot_tell"]


@pytest.mark.parametrize("interruption", ["restart", "pause"])
def test_an_empty_place_after_an_interruption_cannot_tell(interruption):
    room = fallen("nobody", filled=0.0).wait(3)
    if interruption == "restart":
        room = room.restarted().holds("nobody", lying(HERE), filled=None)
    else:
        room.command(SetMode(Mode("paused", room.t + 2)))
    assert room.wait(15).told[-1] == "cannot_tell"


def test_a_restart_keeps_the_place_so_that_getting_up_still_ends_it():
    room = fallen().wait(30).restarted().holds("floor", lying(HERE), arrived=False).wait(5)
    assert gets_up(room).wait(2).told == [SUSPECTED, "on_floor", "recovered"]


def test_after_the_camera_has_turned_only_a_carer_ends_a_fall():
    room = fallen().wait(5).command(CameraMoved(True)).holds(None)
    assert room.see(a_walk(HERE, 0.9)).wait(20).told == [SUSPECTED, "cannot_tell"]


@pytest.mark.parametrize(("what", "told"), [("floor", [SUSPECTED, "on_floor"]), ("furniture", [])])
def test_a_weak_score_counts_with_a_body_on_the_floor(what, told):
    assert fallen(what, confidence=0.2).wait(20).told == told


@pytest.mark.parametrize("arrived", [True, False])
def test_someone_on_the_floor_with_no_fall_seen_rings_after_a_minute(arrived):
    room = Room().holds("floor", lying(HERE), arrived=arrived).wait(59)
    assert room.told == []
    (event,) = room.wait(5).events
    assert (event.event_type, event.details["evidence"]) == ("inactivity", "on_floor")
    assert DISTRACTIONS["passer-by"](room).wait(5).told == ["still"]
    assert gets_up(room).wait(2).told == ["still", "recovered"]


@pytest.mark.parametrize(
    ("what", "box"),
    [("nobody", lying(HERE)), ("furniture", lying(HERE)), ("floor", Box(0.5, 0.78, 0.6, 0.85))],
    ids=["a blanket", "a sofa", "a cat"],
)
def test_other_things_at_rest_do_not_ring(what, box):
    assert Room().see(a_walk(0.2, 0.99)).holds(what, box).wait(600).told == []


def test_getting_up_within_the_minute_rings_nobody():
    assert gets_up(Room().holds("floor", lying(HERE)).wait(40)).wait(100).told == []


def test_crawling_out_of_view_within_the_minute_still_rings():
    room = Room().holds("floor", lying(HERE)).wait(20).holds("nobody", filled=0.0).wait(45)
    assert [event.details["evidence"] for event in room.events] == ["cannot_tell"]


@pytest.mark.parametrize("reason", ["resolved", "false_alarm"])
def test_after_an_answer_someone_still_on_the_floor_rings_again_in_five_minutes(reason):
    room = fallen().wait(30)
    room.command(Close(room.open[0].id, reason)).events.clear()
    assert room.wait(295).told == []
    assert room.wait(10).told == ["still"]


def test_false_alarms_do_not_mute_whoever_falls_there_later():
    room = Room().holds("floor", lying(HERE), arrived=False).wait(70).close("false_alarm")
    room.wait(400).close("false_alarm").wait(600)
    assert fallen(room=room).wait(20).rung == ["on_floor", "on_floor", "fall"]


def test_saying_all_right_cancels_a_suspicion_but_not_the_rule_for_the_floor():
    room = fallen().wait(5).command(AllRight())
    assert room.wait(65).told == [SUSPECTED, "resident", "still"]
    assert room.command(AllRight()).told[-1] == "resident_all_right"
    assert len(room.open) == 1


def test_one_emergency_is_one_incident():
    room = fallen(room=Room(RemoteSettings(inactivity_after_s=20))).wait(10).falls(HERE)
    assert room.wait(600).told == [SUSPECTED, "on_floor"]


def test_a_drop_onto_the_bed_does_not_hide_the_fall_off_it():
    room = Room(BED).see(a_walk(0.6, 0.3)).falls(0.3).wait(2.5).falls(HERE).falls(HERE)
    assert room.told == [SUSPECTED]


def test_in_a_rest_zone_it_takes_more_than_doubt():
    assert Room(BED).holds("perhaps floor", lying(0.25)).wait(600).told == []


@pytest.mark.parametrize(
    ("what", "box", "told"),
    [
        ("furniture", lying(HERE), []),
        ("floor", lying(HERE), [SUSPECTED]),
        ("nobody", lying(HERE), [SUSPECTED]),
        ("furniture", Box(0.55, 0.5, 0.75, 0.87), []),
    ],
    ids=["as taught", "on the floor", "vanished", "another posture"],
)
def test_a_lesson_silences_its_place_and_posture_alone(what, box, told):
    room = Room()
    room.taught = (lying(HERE),)
    assert room.see(a_walk(0.2, HERE)).holds(what, box).falls(HERE).wait(10).told == told


@pytest.mark.parametrize(("is_person", "looks_back"), [(True, False), (False, True)])
def test_a_fall_needs_a_look_back_unless_a_sure_walker_fell(is_person, looks_back):
    room = Room()
    room.no_people |= set() if is_person else {1}
    room.see(a_walk(0.2, HERE)).falls(HERE)
    assert bool(room.latest.wanted.questions) == looks_back
