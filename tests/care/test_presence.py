"""Presence, inactivity and modes, from scripted observations."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from penumbra.care.commands import Close, PeerSighting, SetMode
from penumbra.care.modes import Mode
from penumbra.care.person import Place
from penumbra.common.geometry import Box
from penumbra.settings import RemoteSettings
from tests.care import room as scripted
from tests.care.room import a_walk, lying, moving, strip

BATHROOM, BED, MIDDLE, FRONT_DOOR = 0.1, 0.3, 0.6, 0.9
UNSEEN_S = 7200
ZONES = [
    {"name": "bathroom", "kind": "exit", "polygon": strip(0, 0.2), "limit_s": 1200},
    {"name": "bed", "kind": "rest", "polygon": strip(0.2, 0.4), "up_by": "09:00"},
    {"name": "front door", "kind": "front_door", "polygon": strip(0.8, 1)},
]

#: Most have fooled the model, which is the worst that they can do.
NO_PERSON = {
    "cat": moving(
        [Box(n / 40, 0.75, n / 40 + 0.12, 0.85) for n in range(35)],
        track=2,
        label="walk",
        upright=1,
    ),
    "curtain": moving(
        [Box(0.55, 0.1, 0.65 + 0.01 * (n % 12), 0.9) for n in range(25)], track=3, upright=1
    ),
    "moth": [
        replace(each, track=4, upright=n % 4 / 3) for n, each in enumerate(a_walk(0.1, 0.9, 12))
    ],
    "headlights": a_walk(0.021, 0.981, 50, track=5),
    "crawling": moving(
        [Box(0.45 + n / 400, 0.62, 0.75 + n / 400, 0.85) for n in range(30)], upright=0.3
    ),
}


def a_room(hour=12, **changes):
    values = {"inactivity_after_s": 600, "unseen_after_s": UNSEEN_S, "zones": ZONES} | changes
    room = scripted.Room(RemoteSettings(**values), hour=hour)
    room.no_people.add(5)
    return room


def goes_to(room, x, start=None):
    room.holds(None).see(a_walk(start or (0.45 if x >= MIDDLE else 0.7), x))
    if x in (BED, MIDDLE):
        room.see(moving([lying(x)] * 10, label="lie_down")).holds("furniture", lying(x))
    return room.wait(4)


LIMITS = [(MIDDLE, 600, "still"), (BATHROOM, 1200, "out_of_view"), (BED, 21 * 3600, "not_up")]
nuisances = st.lists(st.sampled_from(list(NO_PERSON)), max_size=6)


@pytest.mark.parametrize(
    ("x", "place"),
    [
        (MIDDLE, Place("in_room")),
        (BED, Place("resting", "bed")),
        (BATHROOM, Place("out_of_view", "bathroom")),
        (FRONT_DOOR, Place("out_of_view", "front door")),
    ],
)
def test_the_last_place_is_kept(x, place):
    assert goes_to(a_room(), x).place == place


@pytest.mark.parametrize(("x", "limit_s", "reason"), LIMITS)
@settings(max_examples=10)
@given(before=nuisances, after=nuisances)
def test_nothing_but_a_walk_delays_or_ends_a_wait(x, limit_s, reason, before, after):
    room = goes_to(a_room(), x)
    for name in before:
        room.wait(30).see(NO_PERSON[name])
    assert room.wait(limit_s - 1 - room.t).told == []
    assert room.wait(15).told == [reason]
    for name in after:
        room.wait(30).see(NO_PERSON[name])
    assert room.told == [reason]
    assert room.wait(30).holds(None).see(a_walk(x, 0.75)).told == [reason, "recovered"]


@settings(max_examples=10)
@given(nuisances)
def test_a_home_in_which_nobody_is_ever_seen_is_reported(names):
    room = a_room()
    for name in names:
        room.wait(5).see(NO_PERSON[name])
    assert (room.wait(UNSEEN_S - 10 - room.t).told, room.place) == ([], Place())
    assert room.wait(20).told == ["unseen"]


def test_a_small_figure_who_walks_while_they_sit_resets_no_wait():
    on_screen = [Box(0.7 + n / 200, 0.15, 0.75 + n / 200, 0.4) for n in range(30)]
    room = goes_to(a_room(), MIDDLE).wait(300).see(moving(on_screen, track=6, upright=1))
    assert room.wait(310).told == ["still"]


def test_someone_with_a_walking_frame_is_up_and_moving():
    assert a_room().see(a_walk(0.5, 0.65, steps=60)).latest.status.up_t is not None


def test_there_is_no_limit_beyond_the_front_door_although_the_cat_follows():
    room = a_room().see(a_walk(0.5, FRONT_DOOR)).see(NO_PERSON["cat"][::-1])
    assert room.wait(86400).told == []


@pytest.mark.parametrize("box", [Box(0.72, 0.6, 1, 0.85), Box(0.85, 0.4, 0.97, 0.85)])
def test_coming_to_rest_in_a_doorway_is_not_leaving(box):
    room = a_room().see(a_walk(0.5, FRONT_DOOR)).holds("furniture", box)
    assert room.wait(660).told == ["still"]


def test_halting_in_the_doorway_is_still_leaving():
    walk = a_walk(0.5, 0.94)
    assert a_room().see(walk + walk[-1:] * 3).wait(5).place.zone == "front door"


def test_a_door_frame_may_hide_all_but_a_sliver():
    assert a_room().see(a_walk(0.6, 0.78)).wait(5).place.zone == "front door"


@pytest.mark.parametrize(
    ("start", "step"), [(BED, 0.05), (MIDDLE, -0.004)], ids=["darts", "creeps"]
)
def test_what_leaves_a_sleepers_side_does_not_move_them_in_or_out_of_bed(start, step):
    room = goes_to(a_room(), start).wait(100)
    place = room.place
    path = [start + n * step for n in range(round(0.3 / abs(step)) + 8)]
    assert room.see(moving([lying(x) for x in path], track=2)).wait(10).place == place


@pytest.mark.parametrize(("hour", "told"), [(23, ["not_up"]), (10, []), (None, ["resting"])])
def test_up_by_is_for_the_night_and_needs_a_good_clock(hour, told):
    assert goes_to(a_room(hour), BED).wait(12 * 3600).told == told


def test_a_restart_goes_on_with_the_wait():
    room = goes_to(a_room(), BATHROOM).wait(1000).restarted()
    assert room.wait(190).told == []
    assert room.wait(15).told == ["out_of_view"]


@pytest.mark.parametrize(
    ("x", "rung"), [(MIDDLE, ["still"]), (BATHROOM, ["behind_door"]), (FRONT_DOOR, [])]
)
@pytest.mark.parametrize("cuts", [1, 2])
def test_a_power_cut_changes_no_wait(x, rung, cuts):
    room = goes_to(a_room(), x)
    for _ in range(cuts):
        room.rebooted()
    assert room.wait(UNSEEN_S + 300).rung == rung


def test_the_wait_after_a_pause_starts_at_its_end():
    room = goes_to(a_room(), MIDDLE).holds(None)
    room.command(SetMode(Mode("paused", room.t + 9000)))
    assert room.wait(9000 + 7100).told == []
    assert room.wait(200).told == ["unseen"]


def test_a_pet_does_not_end_away():
    room = goes_to(a_room(), MIDDLE).holds(None).command(SetMode(Mode("away")))
    for detections in NO_PERSON.values():
        room.wait(9000).see(detections)
    assert (room.latest.status.mode.name, room.told) == ("away", [])
    assert goes_to(room.wait(5), MIDDLE).latest.status.mode.name == "watching"


@pytest.mark.parametrize("reason", ["resolved", "false_alarm"])
def test_a_carer_starts_the_wait_again(reason):
    room = goes_to(a_room(), MIDDLE).wait(610)
    room.care.step(Close(room.open[0].id, reason))
    assert room.wait(590).told == ["still"]
    assert room.wait(20).told == ["still", "still"]


@pytest.mark.parametrize(("age_s", "state"), [(1, "elsewhere"), (700, "in_room")])
def test_only_a_later_sighting_in_another_room_ends_the_wait(age_s, state):
    room = a_room().see(a_walk(0.45, MIDDLE)).wait(500).command(PeerSighting(age_s))
    assert room.wait(3600).place.state == state
    assert bool(room.open) == (state == "in_room")


def test_someone_who_sits_in_view_is_not_in_another_room():
    room = goes_to(a_room(), MIDDLE).wait(500).command(PeerSighting(1)).wait(120)
    assert (room.place.state, room.rung) == ("in_room", ["still"])


@pytest.mark.parametrize("where", ["here", "elsewhere"])
def test_somebody_else_who_walks_during_a_bathroom_alert_leaves_it_to_the_carer(where):
    room = goes_to(a_room(), BATHROOM).wait(1210)
    for _ in range(2):
        room.wait(10)
        room.see(a_walk(0.95, 0.5, track=7)) if where == "here" else room.command(PeerSighting(0))
    assert room.told == ["out_of_view", "someone_seen"]
    assert room.open[0].details["someone_seen"] == where


@pytest.mark.parametrize(
    ("gone_out", "repeats", "told"),
    [(False, True, []), (False, False, ["unseen"]), (True, False, [])],
)
def test_another_room_waits_for_them_unless_its_node_falls_silent(gone_out, repeats, told):
    room = goes_to(a_room(), MIDDLE).holds(None).wait(10).command(PeerSighting(0, gone_out))
    for minutes in range(1, 130):
        room.wait(60)
        if repeats:
            room.command(PeerSighting(60 * minutes, repeat=True))
    assert room.told == told


@pytest.mark.parametrize(("sign", "reason"), [("no_frames", "still"), ("dark", "unseen")])
def test_a_stall_or_darkness_during_a_walk_does_not_end_the_wait(sign, reason):
    room = a_room().see(a_walk(0.45, MIDDLE))
    room.sign = sign
    room.wait(2).sign = None
    assert room.wait(UNSEEN_S).rung == [reason]


def test_leaving_by_the_pictures_edge_has_a_deadline():
    room = a_room(zones=[]).see(a_walk(0.5, 0.97)).wait(UNSEEN_S - 10)
    assert (room.place, room.told) == (Place("out_of_view"), [])
    assert room.wait(20).told == ["unseen"]


def test_a_weak_score_does_not_bring_back_someone_who_has_left_by_the_edge():
    room = a_room(zones=[]).see(a_walk(0.5, 0.97)).falls(0.75, confidence=0.2).wait(UNSEEN_S - 60)
    assert (room.place, room.told) == (Place("out_of_view"), [])


@pytest.mark.parametrize(("hour", "told"), [(5, ["unseen"]), (7, [])])
def test_somebody_should_be_up_between_the_nights_end_and_seen_by(hour, told):
    room = a_room(hour, zones=[], seen_by="10:00", unseen_after_s=86400).see(a_walk(0.5, 0.97))
    assert room.wait((10 - hour) * 3600 - 60).told == []
    assert room.wait(120).told == told


@pytest.mark.parametrize(("hour", "alerts"), [(2, 1), (14, 0)])
@pytest.mark.parametrize("x", [MIDDLE, BATHROOM])
def test_limits_may_be_shorter_at_night(x, hour, alerts):
    zones = [ZONES[0] | {"night_limit_s": 300}]
    room = goes_to(a_room(hour, zones=zones, night_inactivity_after_s=300), x)
    assert len(room.wait(320).told) == alerts


@pytest.mark.parametrize(("hour", "told"), [(2, ["out_of_view", "recovered"]), (14, [])])
def test_leaving_bed_at_night_rings_however_much_they_walk_until_they_are_back(hour, told):
    room = goes_to(a_room(hour, zones=[ZONES[1] | {"back_within_s": 300}]), BED).wait(100)
    for _ in range(4):
        room.holds(None).see(a_walk(BED + 0.1, 0.7)).wait(100)
    assert [each.details["not_back_to"] for each in room.open] == ["bed"] * bool(told)
    assert goes_to(room, BED).wait(5).told == told


@pytest.mark.parametrize("hour", [23, 13])
def test_someone_in_bed_has_a_limit_of_their_own_with_no_zone(hour):
    room = a_room(hour, zones=[]).see(a_walk(0.7, BED)).holds("bed", lying(BED))
    assert (room.wait(12 * 3600 - 300).told, room.place) == ([], Place("resting"))
    assert room.wait(600).rung == ["in_bed_too_long"]


def vanishes(room):
    return room.see(a_walk(0.3, MIDDLE))


def test_vanishing_in_the_room_asks_first_and_rings_if_nobody_answers():
    room = vanishes(a_room(zones=[])).wait(620)
    assert (room.told, room.events[-1].details["rings_in_s"]) == (
        ["question"],
        pytest.approx(1800, abs=30),
    )
    assert room.wait(1700).rung == []
    assert room.wait(300).rung == ["still"]


def test_after_its_first_days_it_rings_at_the_limit():
    room = a_room(zones=[], timers_off=["unseen"]).wait(7 * 86400)
    assert vanishes(room).wait(620).told == ["still"]


def test_a_place_where_people_vanish_and_come_back_is_learnt_as_a_door():
    room = a_room(zones=[])
    for _ in range(3):
        vanishes(room).wait(300).see(a_walk(MIDDLE, 0.3))
    assert (vanishes(room.restarted()).wait(3000).told, room.place) == ([], Place("out_of_view"))


@pytest.mark.parametrize(
    ("timer", "what"), [("still", "furniture"), ("in_bed_too_long", "bed"), ("unseen", None)]
)
def test_each_timer_can_be_switched_off_but_not_the_floors(timer, what):
    room = a_room(zones=[], timers_off=[timer]).see(a_walk(0.3, 0.97 if what is None else MIDDLE))
    assert room.holds(what, lying(MIDDLE)).wait(86400).told == []
    assert room.holds("floor", lying(BED)).wait(70).rung == ["on_floor"]


@pytest.mark.parametrize(("top", "told"), [(0.35, ["still"]), (0.1, [])])
def test_someone_who_is_found_at_rest_where_they_were_lost_keeps_their_timer(top, told):
    room = goes_to(a_room(), MIDDLE).wait(200).holds(None).wait(200)
    room.holds("furniture", Box(0.5, top, 0.65, top + 0.25))
    assert room.wait(260).told == told


def test_someone_who_is_seen_on_their_feet_is_at_rest_only_once_they_stop_moving():
    room = a_room().see(a_walk(0.45, MIDDLE)).holds("upright", scripted.standing(MIDDLE))
    (moves,) = room.see(moving([scripted.standing(MIDDLE)] * 20)).care.snapshot().people
    (stands,) = room.wait(3).care.snapshot().people
    assert (moves.rested, stands.rested) == (False, True)
