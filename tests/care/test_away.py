"""An absence with an end outlasts visitors, until somebody stays."""

import json

import pytest

from penumbra.care import Moment
from penumbra.care.commands import PeerSighting, SetMode
from penumbra.care.entry import Care
from penumbra.care.modes import Mode
from penumbra.daemon.state_reader import read_state
from tests.care.home import (
    BATHROOM,
    BATHROOM_S,
    BED,
    CHAIR,
    FRONT_DOOR,
    UNSEEN_S,
    ZONES,
    a_flat,
    goes_to,
    visitor_comes,
    visitor_goes,
)
from tests.care.room import a_walk

MINUTE, HOUR, DAY = 60, 3600, 86400


def away(room=None, seconds=7 * DAY):
    room = room or a_flat()
    return room.command(SetMode(Mode("away", room.t + seconds)))


def visited(room, seconds):
    return visitor_goes(visitor_comes(room, CHAIR).wait(seconds), CHAIR)


@pytest.mark.parametrize(
    ("zones", "visit_s", "between_s"),
    [(ZONES, 5 * MINUTE, 2 * HOUR), ([], 5 * MINUTE, 2 * HOUR), (ZONES, 100 * MINUTE, 10 * MINUTE)],
)
def test_separate_visits_are_no_homecoming(zones, visit_s, between_s):
    room = away(a_flat(zones=zones))
    for _ in range(3):
        visited(room, visit_s).wait(between_s)
    assert (room.wait(DAY).mode, room.told) == ("away", [])


def stayed(room=None):
    room = goes_to(away(room), CHAIR).wait(HOUR).restarted()
    assert room.wait(55 * MINUTE).asking == []
    assert room.wait(10 * MINUTE).asking == ["back"]
    return room


def test_without_an_answer_it_watches_again_and_its_timers_start_then():
    room = stayed().wait(30 * MINUTE).restarted()
    assert (room.wait(20 * MINUTE).mode, room.asking) == ("away", ["back"])
    assert (room.wait(10 * MINUTE).mode, room.endings) == ("watching", ["unanswered"])
    assert (room.rung, room.wait(15 * MINUTE).rung) == ([], ["still"])


def test_a_yes_resumes_also_after_a_pause():
    assert stayed().answers(yes=True).mode == "watching"
    room = stayed()
    room.command(SetMode(Mode("paused", room.t + 600))).answers(yes=True)
    assert (room.mode, room.wait(601).mode) == ("paused", "watching")


def test_a_no_holds_for_a_day_of_that_stay_but_not_for_the_next_stay():
    room = stayed().answers(yes=False).restarted()
    assert (room.wait(23 * HOUR).mode, room.told) == ("away", ["question"])
    assert room.wait(70 * MINUTE).asking == ["back"]
    room = visitor_comes(away(), CHAIR).wait(130 * MINUTE).answers(yes=False)
    visitor_goes(room, CHAIR).wait(HOUR)
    assert goes_to(room, CHAIR).wait(130 * MINUTE).asking == ["back"]


def test_a_new_end_withdraws_the_question():
    room = away(stayed(), DAY)
    assert (room.wait(90 * MINUTE).mode, room.endings) == ("away", ["withdrawn"])


@pytest.mark.parametrize("off_at_the_end", [False, True])
def test_at_its_end_nothing_rings_for_what_went_before(off_at_the_end):
    bed = {"name": "bed", "kind": "rest", "polygon": ZONES[1]["polygon"], "back_within_s": 60}
    room = away(goes_to(a_flat(1, zones=[ZONES[0], bed]), BED), HOUR).holds(None)
    goes_to(room.wait(30 * MINUTE), BATHROOM).wait(29 * MINUTE)
    if off_at_the_end:
        room.restarted(mode=Mode())
    assert (room.wait(UNSEEN_S - 10 * MINUTE).mode, room.told) == ("watching", [])
    assert room.wait(30 * MINUTE).rung == ["unseen"]


def together(seconds, *rooms):
    """Each tells the others what `Neighbours` would, every five minutes."""
    for _ in range(seconds // 300):
        for room in rooms:
            if visit := room.wait(300).latest.status.visit:
                for other in set(rooms) - {room}:
                    other.command(visit)


@pytest.mark.parametrize(("yes", "mode"), [(True, "watching"), (None, "watching"), (False, "away")])
def test_one_node_of_a_home_asks_and_the_others_follow(yes, mode):
    rooms = kitchen, lounge, hall = [away(a_flat(zones=[])) for _ in range(3)]
    visitor_comes(kitchen, CHAIR)
    together(70 * MINUTE, *rooms)
    visitor_goes(kitchen, CHAIR).command(PeerSighting(0))
    visitor_comes(lounge, CHAIR)
    together(HOUR, *rooms)
    assert [room.asking for room in rooms] == [[], ["back"], []]
    if yes is not None:
        lounge.answers(yes=yes)
    visitor_comes(kitchen, CHAIR)
    together(70 * MINUTE, *rooms)
    assert [room.mode for room in rooms] == [mode] * 3
    assert "question" not in kitchen.told + hall.told
    away(hall)
    together(10 * MINUTE, *rooms)
    assert hall.mode == "away"


def test_a_sighting_elsewhere_ends_only_an_absence_without_an_end():
    assert away().command(PeerSighting(1)).mode == "away"
    assert a_flat().command(SetMode(Mode("away"))).command(PeerSighting(1)).mode == "watching"


def test_coming_and_going_between_rooms_adds_up_to_a_stay():
    room = away(a_flat(zones=[])).see(a_walk(0.5, 0.97))
    for _ in range(4):
        room.wait(35 * MINUTE).command(PeerSighting(1))
    assert (room.asking, room.see(a_walk(0.97, 0.5)).asking) == ([], ["back"])


def home_early_and_in_the_bathroom():
    return goes_to(goes_to(away(), CHAIR).wait(10 * MINUTE), BATHROOM, start=CHAIR)


def test_whoever_never_comes_out_of_the_bathroom_has_stayed():
    room = home_early_and_in_the_bathroom()
    assert (room.wait(2 * HOUR).asking, room.wait(HOUR).mode) == (["back"], "watching")
    assert room.wait(BATHROOM_S + MINUTE).rung == ["behind_door"]


def test_resuming_while_she_is_in_the_bathroom_keeps_its_timer():
    room = home_early_and_in_the_bathroom().wait(5 * MINUTE).command(SetMode(Mode()))
    assert room.wait(BATHROOM_S - MINUTE).rung == []
    assert room.wait(2 * MINUTE).rung == ["behind_door"]


def test_a_visitor_who_used_the_bathroom_has_not_stayed():
    room = away().see(a_walk(FRONT_DOOR, BATHROOM)).wait(5 * MINUTE)
    room.see(a_walk(BATHROOM, FRONT_DOOR))
    assert (room.wait(DAY).mode, room.told) == ("away", [])


def test_an_older_release_s_absence_that_ran_out_during_the_upgrade_leaves_a_timer():
    mode = {"name": "away", "until": "2020-01-01T00:00:00Z", "duration_s": DAY}
    saved = read_state(json.dumps({"version": 2, "people": [], "mode": mode}))
    care = Care(a_flat().settings, saved, saved.mode.resumed())
    assert [e.details["situation"] for e in care.step(Moment(UNSEEN_S)).events] == ["unseen"]
