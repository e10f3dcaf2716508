"""The floor and the resting places that a node learns."""

import pytest

from penumbra.care.commands import ApplySettings
from penumbra.care.floor import Floor
from penumbra.care.person_size import PersonSize
from penumbra.care.state import SavedFloor
from penumbra.common.geometry import Box
from penumbra.settings import RemoteSettings
from tests.care.room import Room, a_walk, lying

WALKER = Box(0.4, 0.25, 0.5, 0.75)
SEED = PersonSize(far_row=0.5, far_height=0.3, near_row=0.9, near_height=0.6)


def walked(steps, seed=None):
    floor = Floor()
    for _ in range(steps):
        floor.measure(WALKER)
    floor = Floor(SavedFloor.model_validate_json(floor.saved().model_dump_json()))
    floor.seed = seed
    return floor


@pytest.mark.parametrize(
    ("steps", "seed", "length", "row", "fits"),
    [
        (20, None, 0.18, 0.75, False),
        (0, None, 0.18, 0.75, True),
        (0, None, 0.12, 0.75, False),
        (20, None, 0.18, 0.35, True),
        (0, SEED, 0.18, 0.9, False),
        (0, SEED, 0.14, 0.5, True),
    ],
    ids=["a cat", "nobody has walked", "a hand", "further than any walk", "seeded", "seeded, far"],
)
def test_only_what_is_surely_too_small_is_no_person(steps, seed, length, row, fits):
    assert walked(steps, seed).fits_person(length, row) == fits


def test_walks_refine_what_calibration_seeded():
    statures = [walked(steps, SEED).stature_at(0.75) for steps in (0, 20, 200)]
    assert statures == pytest.approx([0.4875, 0.494, 0.499], abs=0.001)


def test_the_floor_is_where_feet_have_been():
    floor = walked(20)
    assert floor.is_under(Box(0.3, 0.65, 0.6, 0.78))
    assert not floor.is_under(Box(0.3, 0.4, 0.6, 0.55))


def rests(room, seconds, *, helped=False):
    room.see(a_walk(0.8, 0.3)).holds("furniture", lying(0.3)).wait(seconds)
    if helped:
        room.see(a_walk(0.95, 0.4, track=2))
    walks = a_walk(0.3, 0.8), *[a_walk(0.4, 0.95, track=2)] * helped
    return room.holds(None).see(*walks).wait(2)


@pytest.mark.parametrize(
    ("times", "seconds", "helped", "proposed"),
    [(3, 200, False, 1), (2, 200, False, 0), (3, 30, False, 0), (3, 200, True, 0)],
)
def test_a_place_is_proposed_after_three_unaided_rests(times, seconds, helped, proposed):
    room = Room()
    for _ in range(times):
        room = rests(room, seconds, helped=helped).restarted()
    assert len(room.latest.status.proposed_zones) == proposed


def test_a_proposal_mutes_nothing_until_it_is_accepted():
    room = Room()
    for _ in range(3):
        rests(room, 200)
    assert room.falls(0.3).told == ["fall_suspected"]
    room.command(ApplySettings(RemoteSettings(zones=room.latest.status.proposed_zones)))
    assert room.wait(5).falls(0.3, track=3).told == ["fall_suspected"]
    assert room.latest.status.proposed_zones == ()
