"""Presence, inactivity and modes, from scripted observations."""

from dataclasses import replace
from datetime import datetime, time, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from penumbra.care import Care, CareState
from penumbra.care.commands import Close, PeerSighting, PowerCut, SetLocalTime, SetMode
from penumbra.care.modes import Mode
from penumbra.care.presence import Place
from penumbra.geometry import Box
from penumbra.recognition.observation import Observation, Sighting
from penumbra.settings import RemoteSettings


def strip(left, right):
    return [[left, 0], [right, 0], [right, 1], [left, 1]]


BATHROOM, BED, MIDDLE, FRONT_DOOR = 0.1, 0.3, 0.6, 0.9
SETTINGS = RemoteSettings(
    inactivity_after_s=600,
    unseen_after_s=7200,
    zones=[
        {"name": "bathroom", "kind": "exit", "polygon": strip(0, 0.2), "limit_s": 1200},
        {"name": "bed", "kind": "rest", "polygon": strip(0.2, 0.4), "up_by": "09:00"},
        {"name": "front door", "kind": "exit", "polygon": strip(0.8, 1)},
    ],
)


def standing(x):
    return Box(x - 0.06, 0.3, x + 0.06, 0.85)


def moving(boxes, *, track=1, label=None, upright=0.0):
    return [Sighting(track, box, boxes[0], label, upright) for box in boxes]


def a_walk(start, end, steps=30):
    boxes = [standing(start + (end - start) * n / steps) for n in range(steps + 1)]
    return moving(boxes, label="walk", upright=1)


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
    "crawling": moving(
        [Box(0.45 + n / 400, 0.62, 0.75 + n / 400, 0.85) for n in range(30)], upright=0.3
    ),
}


class Room:
    def __init__(self, saved=None, hour=12):
        self.care = Care(SETTINGS, saved)
        self.t, self.events = 0.0, []
        self.start = None if hour is None else datetime.combine(datetime.min, time(hour))

    @property
    def place(self):
        return self.care.status.place

    @property
    def told(self):
        return [e.details.get("reason") for e in self.events if e.event_type != "reminder"]

    def wait(self, seconds):
        end = self.t + seconds
        while self.t < end:
            self._advance(min(end - self.t, 4 if end - self.t > seconds - 4 else 60))
        return self

    def see(self, sightings):
        for sighting in sightings:
            self._advance(0.1)
            self.events += self.care.observe(Observation(self.t, (sighting,)))
        return self

    def goes_to(self, x):
        self.see(a_walk(0.45 if x >= MIDDLE else 0.7, x))
        if x in (BED, MIDDLE):
            self.see(moving([Box(x - 0.14, 0.6, x + 0.14, 0.85)] * 10, label="lie_down"))
        return self.wait(4)

    def restarted(self):
        return Room(CareState.model_validate_json(self.care.snapshot().model_dump_json()))

    def _advance(self, seconds):
        self.t += seconds
        self.care.command(SetLocalTime(self.start and (self.start + timedelta(0, self.t)).time()))
        self.events += self.care.tick(self.t)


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
    assert Room().goes_to(x).place == place


@pytest.mark.parametrize(("x", "limit_s", "reason"), LIMITS)
@settings(max_examples=15)
@given(before=nuisances, after=nuisances)
def test_nothing_but_a_walk_delays_or_ends_a_wait(x, limit_s, reason, before, after):
    room = Room().goes_to(x)
    for name in before:
        room.wait(30)
        if x == MIDDLE or name != "crawling":
            room.see(NO_PERSON[name])
    assert room.wait(limit_s - 1 - room.t).told == []
    assert room.wait(15).told == [reason]
    for name in after:
        room.wait(30).see(NO_PERSON[name])
    assert room.told == [reason]
    assert room.wait(30).see(a_walk(x, 0.75)).told == [reason, "recovered"]


@settings(max_examples=15)
@given(nuisances)
def test_a_room_in_which_nobody_was_seen_raises_nothing(names):
    room = Room()
    for name in names:
        room.wait(5).see(NO_PERSON[name])
    room.care.command(PowerCut())
    assert (room.wait(86400).told, room.place) == ([], Place())


def test_someone_with_a_walking_frame_is_up_and_moving():
    assert Room().see(a_walk(0.5, 0.65, steps=60)).care.status.up_t is not None


def test_there_is_no_limit_beyond_the_front_door_although_the_cat_follows():
    room = Room().see(a_walk(0.5, FRONT_DOOR)).see(NO_PERSON["cat"][::-1])
    assert room.wait(3 * 86400).told == []


def test_lying_down_in_a_doorway_is_not_leaving():
    room = Room().see(a_walk(0.5, FRONT_DOOR))
    room.see(moving([Box(0.72, 0.6, 1, 0.85)] * 10, label="lie_down"))
    assert room.wait(660).told == ["still"]


def test_falling_unnoticed_at_the_pictures_edge_is_not_leaving():
    room = Room().see(a_walk(0.4, MIDDLE))
    drop = [Box(0.54, 0.3 + n / 22, 0.66 + n / 80, min(0.85 + n / 30, 1)) for n in range(11)]
    room.see(moving(drop + drop[-1:] * 4, upright=1)).see(moving(drop[-1:] * 10))
    assert room.wait(660).told == ["still"]


def test_halting_in_the_doorway_is_still_leaving():
    walk = a_walk(0.5, 0.94)
    assert Room().see(walk + walk[-1:] * 3).wait(5).place.zone == "front door"


def test_a_door_frame_may_hide_all_but_a_sliver():
    assert Room().see(a_walk(0.6, 0.78)).wait(5).place.zone == "front door"


@pytest.mark.parametrize(
    ("start", "step"), [(BED, 0.05), (MIDDLE, -0.004)], ids=["darts", "creeps"]
)
def test_what_leaves_a_sleepers_side_does_not_move_them_in_or_out_of_bed(start, step):
    room = Room().goes_to(start).wait(100)
    place = room.place
    path = [start + n * step for n in range(round(0.3 / abs(step)) + 8)]
    room.see(moving([Box(x - 0.14, 0.6, x + 0.14, 0.85) for x in path], track=2))
    assert room.wait(10).place == place


@pytest.mark.parametrize(("hour", "told"), [(23, ["not_up"]), (10, []), (None, [])])
def test_up_by_is_for_the_night_and_needs_a_good_clock(hour, told):
    assert Room(hour=hour).goes_to(BED).wait(12 * 3600).told == told


def test_a_restart_goes_on_with_the_wait():
    room = Room().goes_to(BATHROOM).wait(1000).restarted()
    assert room.wait(190).told == []
    assert room.wait(15).told == ["out_of_view"]


@pytest.mark.parametrize(
    ("x", "told"),
    [(MIDDLE, ["unseen"]), (BED, ["unseen"]), (BATHROOM, ["unseen"]), (FRONT_DOOR, [])],
)
@pytest.mark.parametrize("cuts", [1, 2])
def test_after_a_power_cut_whoever_was_at_home_should_turn_up(x, told, cuts):
    room = Room().goes_to(x)
    for _ in range(cuts):
        room = room.restarted()
        room.care.command(PowerCut())
    assert room.wait(7190).told == []
    assert room.wait(15).told == told


def test_the_wait_after_a_pause_starts_at_its_end():
    room = Room().goes_to(MIDDLE)
    room.care.command(SetMode(Mode("paused", room.t + 9000)))
    assert room.wait(9000 + 7100).told == []
    assert room.wait(200).told == ["unseen"]


def test_a_pet_does_not_end_away():
    room = Room().goes_to(MIDDLE)
    room.care.command(SetMode(Mode("away")))
    for sightings in NO_PERSON.values():
        room.wait(9000).see(sightings)
    assert (room.care.mode.name, room.told) == ("away", [])
    assert room.wait(5).goes_to(MIDDLE).care.mode.name == "watching"


@pytest.mark.parametrize(("reason", "alerts"), [("resolved", 2), ("false_alarm", 1)])
def test_a_carer_starts_the_wait_again_or_drops_it(reason, alerts):
    room = Room().goes_to(MIDDLE).wait(610)
    room.care.command(Close(room.events[0].details["incident"], reason))
    assert room.wait(590).told == ["still"]
    assert room.wait(20).told == ["still"] * alerts


@pytest.mark.parametrize(("age_s", "state"), [(1, "elsewhere"), (700, "in_room")])
def test_only_a_later_sighting_in_another_room_ends_the_wait(age_s, state):
    room = Room().goes_to(MIDDLE).wait(610)
    room.care.command(PeerSighting(age_s))
    assert room.wait(3600).place.state == state
    assert bool(room.care.status.incidents) == (state == "in_room")
