"""Who is who, when there is more than one person, or the node has not been looking."""

import pytest

from penumbra.care.commands import CallForHelp, PeerSighting
from penumbra.care.person import Place
from penumbra.common.geometry import Box
from penumbra.recognition.observation import Fall
from penumbra.settings import RemoteSettings
from tests.care.home import (
    BATHROOM,
    BATHROOM_S,
    CHAIR,
    FRONT_DOOR,
    HERE,
    STILL_S,
    UNSEEN_S,
    VISITOR,
    ZONES,
    a_flat,
    fallen,
    gets_up,
    goes_to,
    visitor_comes,
    visitor_goes,
)
from tests.care.room import Room, a_walk, lying, seated, standing, strip

EVERYWHERE = {"name": "sofa", "kind": "rest", "polygon": strip(0, 1)}


@pytest.mark.parametrize("beside", [0.4, CHAIR])
def test_a_visitor_who_leaves_by_the_front_door_ends_no_deadline(beside):
    room = visitor_goes(visitor_comes(goes_to(a_flat(), CHAIR).wait(300), beside), beside)
    assert room.wait(STILL_S - 10 - room.t).rung == []
    assert room.wait(60).rung == ["still"]


def test_nor_that_of_somebody_who_is_out_of_sight():
    room = a_flat(zones=ZONES[2:]).see(a_walk(0.5, 0.03)).wait(600)
    visitor_goes(visitor_comes(room, HERE), HERE)
    assert room.wait(UNSEEN_S + 300 - room.t).rung == ["unseen"]


def test_the_home_is_empty_when_both_have_left():
    room = visitor_goes(visitor_comes(goes_to(a_flat(), CHAIR), 0.4), 0.4)
    goes_to(room, FRONT_DOOR, start=CHAIR).wait(86400)
    assert (room.told, room.place) == ([], Place("out_of_view", "front door"))


def test_a_visitor_who_leaves_by_an_edge_is_not_waited_for():
    room = goes_to(a_flat(zones=[], inactivity_after_s=86400), CHAIR)
    room.see(a_walk(0.05, 0.4, track=VISITOR)).see(a_walk(0.4, 0.03, track=VISITOR))
    assert room.wait(3 * UNSEEN_S).told == []


def test_only_a_front_door_ends_a_deadline():
    room = a_flat(zones=[{"name": "bathroom", "kind": "exit", "polygon": strip(0, 0.14)}])
    assert goes_to(room, BATHROOM).wait(UNSEEN_S + 300).rung == ["unseen"]


@pytest.mark.parametrize("checks", [True, False])
def test_doubt_that_lasts_rings(checks):
    room = Room(checks=checks).holds("perhaps floor", lying(HERE)).wait(400)
    assert len(room.rung) == 1


@pytest.mark.parametrize("how", ["comes in the dark", "is there at a restart"])
def test_a_helper_who_stands_over_her_closes_nothing(how):
    room = fallen().wait(30)
    if how == "comes in the dark":
        room.loses("dark", 20)
    else:
        room.see(a_walk(0.9, HERE, track=VISITOR)).restarted()
    room.holds("upright", standing(HERE), arrived=False).wait(30)
    room.holds("floor", lying(HERE)).see(a_walk(HERE, 0.9, track=VISITOR)).wait(30)
    assert (room.rung, len(room.open)) == (["fall"], 1)
    assert gets_up(room, to=0.1).wait(5).told[-1] == "recovered"


def test_someone_found_on_the_floor_rings_after_a_restart_in_the_dark():
    room = Room().holds("floor", lying(HERE)).wait(20).restarted()
    assert room.loses("dark", 60).rung == ["maybe_on_floor"]


def test_a_fall_that_takes_the_lamp_with_it_rings():
    room = Room().see(a_walk(0.2, HERE)).falls(HERE, 0.5)
    assert room.loses("dark", 60).rung == ["possible_fall"]


def test_five_seconds_on_the_floor_and_then_darkness_is_only_a_maybe():
    room = Room().holds("floor", lying(HERE)).wait(5)
    assert room.loses("dark", 90).rung == ["maybe_on_floor"]


def _false_alarm(room):
    return room.command(CallForHelp()).close("false_alarm")


@pytest.mark.parametrize("step", [Room.rebooted, lambda room: room.paused(300), _false_alarm])
def test_the_elapsed_time_is_kept(step):
    room = step(goes_to(a_flat(), BATHROOM).wait(BATHROOM_S - 70))
    room.events.clear()
    assert room.wait(30).rung == []
    assert room.wait(60).rung == ["behind_door"]


def test_someone_who_came_out_during_a_pause_is_not_waited_for():
    room = goes_to(a_flat(inactivity_after_s=86400), BATHROOM).paused(3600)
    assert room.holds("furniture", lying(CHAIR), arrived=False).wait(2 * BATHROOM_S).told == []


def test_one_false_alarm_for_someone_plainly_on_the_floor_rings_again_and_two_are_believed():
    room = fallen().wait(30).close("false_alarm").wait(330)
    assert room.rung == ["fall", "on_floor"]
    assert room.close("false_alarm").wait(3600).rung == ["fall", "on_floor"]


@pytest.mark.parametrize("partner", [0.8, HERE + 0.17])
def test_getting_up_beside_a_partner_cancels(partner):
    room = fallen(room=visitor_comes(Room(), partner)).wait(4)
    assert gets_up(room, to=0.1).wait(120).told == ["fall_suspected", "got_up"]


def test_someone_in_another_room_leaves_an_alert_to_the_carer():
    room = a_flat(zones=[]).see(a_walk(0.5, 0.97)).wait(UNSEEN_S + 300).command(PeerSighting(0))
    assert (room.wait(5).told, len(room.open)) == (["unseen", "someone_seen"], 1)


def test_someone_in_another_room_does_not_move_whoever_lies_here():
    room = fallen().wait(30).command(PeerSighting(0)).wait(5)
    assert room.place == Place("in_room")


@pytest.mark.parametrize("score", [0.9, 0.3, None], ids=["strong", "weak", "unscored"])
def test_a_mirror_makes_no_second_incident(score):
    room = fallen()
    if score:
        room.falls(0.85, score, track=3)
    assert room.holds("floor", lying(0.85), who="image").wait(600).rung == ["fall"]


def test_of_two_who_fall_together_both_must_get_up():
    room = fallen().falls(0.85, track=3).holds("floor", lying(0.85), who="him").wait(30)
    assert len(gets_up(room, to=0.1).wait(30).open) == 1


def test_a_second_person_who_falls_later_rings_again():
    room = fallen().wait(60).see(a_walk(0.95, 0.8, track=VISITOR)).falls(0.8, track=VISITOR)
    assert room.holds("floor", lying(0.8), who="him").wait(30).rung == ["fall", "fall"]


@pytest.mark.parametrize(("on_floor", "rung"), [(False, ["fall"]), (True, [])])
def test_a_rest_zone_over_the_floor_mutes_only_if_its_bed_lies_on_the_floor(on_floor, rung):
    room = Room(RemoteSettings(zones=[EVERYWHERE | {"on_floor": on_floor}]))
    assert fallen(room=room).wait(120).rung == rung


@pytest.mark.parametrize("what", ["bed", "nobody"])
def test_dropping_into_a_rest_zone_raises_nothing(what):
    assert fallen(what, room=Room(RemoteSettings(zones=[EVERYWHERE]))).wait(600).told == []


@pytest.mark.parametrize("what", ["laundry", "television"])
def test_what_only_the_look_takes_for_a_person_runs_no_timer(what):
    room = a_flat(zones=[]).holds(what, lying(HERE), arrived=False).wait(UNSEEN_S - 300)
    assert (room.told, room.place) == ([], Place())


def test_a_fall_on_television_is_cancelled():
    assert fallen("television").wait(120).told == ["fall_suspected", "nobody_there"]


def test_a_score_that_a_lesson_has_lowered_raises_nothing_at_once():
    room = Room()
    room._step(0.1, weak_falls=(Fall(1, 0.99, 0, standing(HERE), lying(HERE)),))
    assert room.holds("furniture", lying(HERE)).wait(60).told == []


def test_a_cat_that_drops_beside_her_chair_takes_no_deadline_with_it():
    room = goes_to(a_flat(), CHAIR).wait(300)
    room._step(0.1, weak_falls=(Fall(2, 0.3, room.t - 1, seated(CHAIR), lying(FRONT_DOOR)),))
    assert room.wait(STILL_S + 40 - room.t).rung == ["still"]


def test_a_look_that_takes_in_the_helper_does_not_move_her():
    room = fallen().wait(30)
    for step in range(1, 5):
        top = 0.65 - 0.1 * step
        room.holds("perhaps floor", Box(HERE - 0.06, top, HERE + 0.06, 0.85)).wait(3)
    assert room.latest.view.places[room.open[0].id] == lying(HERE)


def test_an_unnoticed_visitor_who_stands_in_front_of_her_chair_takes_nothing_over():
    room = goes_to(a_flat(), CHAIR).wait(300).holds("upright", standing(CHAIR)).wait(10)
    room.holds("furniture", seated(CHAIR)).see(a_walk(CHAIR, FRONT_DOOR, track=VISITOR))
    assert room.wait(STILL_S + 40 - room.t).rung == ["still"]


def test_a_look_from_the_middle_of_a_fall_cancels_nothing_when_the_light_then_fails():
    room = fallen("upright", 0.6).wait(1)
    assert room.loses("dark", 30).rung == ["possible_fall"]


def test_a_grainy_picture_is_no_interruption():
    room = fallen().wait(30)
    room.hindrance = "grainy"
    assert gets_up(room).wait(5).told[-1] == "recovered"


def test_a_state_that_names_an_incident_which_is_not_open_still_rings():
    room = fallen().wait(30)
    room._start(room.care.snapshot().model_copy(update={"incidents": ()}))
    assert room.holds("floor").wait(70).rung == ["fall", "on_floor"]


def test_one_false_alarm_teaches_no_place():
    room = fallen("unsure").wait(20).holds("furniture").wait(5).close("false_alarm")
    assert room.care.snapshot().usual_places == ()
