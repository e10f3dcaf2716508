"""The bed alert and the pace of a walk, from scripted observations."""

from dataclasses import replace

import pytest
from pydantic import ValidationError

from penumbra.care.commands import SetMode
from penumbra.care.modes import Mode
from penumbra.care.pace import pace_of
from penumbra.common.geometry import Box
from penumbra.contract.beds import names_a_bed
from penumbra.recognition.observation import Action
from penumbra.settings import RemoteSettings
from tests.care.room import Room, a_walk, lying, moving, seated, standing, strip

BED = 0.3
ZONES = {"none": [], "bed": [{"name": "bed", "kind": "rest", "polygon": strip(0.15, 0.45)}]}
with_and_without_a_zone = pytest.mark.parametrize("zones", ZONES.values(), ids=ZONES)


def goes_to_bed(room, sight="bed", box=None):
    box = box or lying(BED)
    room.holds(None).see(a_walk(0.7, BED)).see(moving([box] * 10, label="lie_down"))
    return room.holds(sight, box).wait(300)


def asleep(zones=(), hour=2, bed_alert="night"):
    return goes_to_bed(Room(RemoteSettings(zones=zones, bed_alert=bed_alert), hour))


def sits_up(room):
    return room.see(moving([seated(BED)] * 15)).holds("furniture", seated(BED)).wait(10)


def stands_up(room):
    return room.holds(None).see(moving([standing(BED)] * 15, label="stand_up"))


def gets_up(room):
    return stands_up(sits_up(room)).see(a_walk(BED, 0.8)).holds("upright", standing(0.8)).wait(30)


def told(room):
    return [each.event_type for each in room.events if each.event_type != "action"]


@with_and_without_a_zone
def test_each_getting_up_is_told_once_and_before_she_walks(zones):
    room = sits_up(sits_up(asleep(zones)))
    assert told(room) == ["sat_up"]
    stood_t = room.t
    assert stands_up(room).events[-1].t - stood_t < 1
    assert room.events[-1].details == {"zone": "bed" if zones else None}
    room.see(a_walk(BED, 0.8)).wait(600)
    assert told(room) == ["sat_up", "left_bed"]
    assert told(gets_up(goes_to_bed(room))) == ["sat_up", "left_bed"] * 2
    assert not room.open


@with_and_without_a_zone
def test_she_may_walk_straight_off(zones):
    room = asleep(zones).holds(None).see(a_walk(BED, 0.8)).wait(60)
    assert told(room) == ["left_bed"]


@with_and_without_a_zone
@pytest.mark.parametrize("sight", ["bed", "furniture", "nobody"])
def test_turning_over_raises_nothing_whatever_is_seen_after_it(zones, sight):
    room, on_her_side = asleep(zones), replace(lying(BED), top=0.62)
    room.see(moving([on_her_side] * 30, label="get_up")).holds(sight, on_her_side).wait(120)
    assert told(room) == []


@with_and_without_a_zone
def test_a_pet_on_the_bed_raises_nothing(zones):
    leaps = [Box(BED + n / 60, 0.6, BED + n / 60 + 0.12, 0.72) for n in range(30)]
    room = asleep(zones).holds("bed").see(moving(leaps, track=2, label="walk", upright=1)).wait(60)
    assert told(room) == []
    assert told(gets_up(room)) == ["sat_up", "left_bed"]


@with_and_without_a_zone
def test_a_visitor_at_the_bedside_raises_nothing_and_is_company(zones):
    room = asleep(zones)
    assert not room.latest.status.company
    room.see(a_walk(0.95, 0.02, 60, track=2)).wait(5).see(a_walk(0.02, BED, track=3))
    room.holds("bed").holds("upright", standing(BED + 0.1), who="visitor").wait(200)
    assert room.latest.status.company
    room.holds(None, who="visitor").holds("bed").see(a_walk(BED + 0.1, 0.95, track=4)).wait(60)
    assert told(room) == []
    assert told(gets_up(room))[-1:] == ["left_bed"]


@pytest.mark.parametrize(("name", "expected"), [("armchair", []), ("Omas Bett", ["left_bed"])])
def test_somebody_who_is_never_seen_to_lie_counts_only_in_a_bed(name, expected):
    settings = RemoteSettings(zones=[ZONES["bed"][0] | {"name": name}], bed_alert="always")
    assert told(gets_up(goes_to_bed(Room(settings), "furniture", seated(BED)))) == expected


@pytest.mark.parametrize(
    ("bed_alert", "hour", "is_told"),
    [
        ("off", 2, False),
        ("night", 12, False),
        ("always", 12, True),
        ("21:30-7:00", 6, True),
        ("13:00-15:00", 2, False),
        ("night", None, True),
    ],
)
def test_it_is_told_only_in_its_hours_or_if_the_hour_is_unknown(bed_alert, hour, is_told):
    assert bool(told(gets_up(asleep(hour=hour, bed_alert=bed_alert)))) == is_told


def test_nothing_is_told_while_away_or_of_a_pause_and_it_works_after_a_restart():
    assert told(gets_up(asleep().command(SetMode(Mode("away", 1e6))))) == []
    assert told(asleep().holds(None).paused(60).see(a_walk(BED, 0.8)).wait(30)) == []
    assert told(gets_up(asleep().restarted().wait(30))) == ["sat_up", "left_bed"]


def test_the_setting_is_off_and_takes_hours_as_people_type_them():
    typed = {" Night ": "night", "9:30 \N{EN DASH} 24:00": "09:30-00:00", "0:00-24:00": "always"}
    assert RemoteSettings().bed_alert == "off"
    assert {each: RemoteSettings(bed_alert=each).bed_alert for each in typed} == typed
    for wrong in "22-7", "", True, None, "22:00-25:00":
        with pytest.raises(ValidationError, match='should be "off"'):
            RemoteSettings(bed_alert=wrong)


def test_a_bed_is_known_by_its_name():
    assert all(map(names_a_bed, ["Mum's Bed", "bed_2", "Pflegebett", "la cama", "lit", "letto"]))
    assert not any(map(names_a_bed, ["bedroom chair", "little sofa", "Betty's chair"]))


def crossing(height, heights_a_second, growth=0.0):
    xs = [(n / 10, 0.2 + n / 10 * heights_a_second * height * 3 / 4) for n in range(25)]
    return [(t, Box(x, 0.9 - height * (1 + growth * t), x + height / 5, 0.9)) for t, x in xs]


@pytest.mark.parametrize("height", [0.2, 0.6])
def test_the_pace_does_not_depend_on_the_distance(height):
    assert pace_of(crossing(height, 0.5), 4 / 3) == pytest.approx(0.5)


def test_a_walk_that_is_short_or_towards_the_camera_has_no_pace():
    assert pace_of(crossing(0.3, 0.5)[:12], 4 / 3) is None
    assert pace_of(crossing(0.2, 0.5, growth=1), 4 / 3) is None


@pytest.mark.parametrize(("no_people", "pace"), [(set(), 0.4), ({1}, None)])
def test_only_a_persons_walk_is_timed(no_people, pace):
    room = Room()
    room.no_people = no_people
    room.see(a_walk(0.17, 0.83, 40))._step(0.1, actions=(Action(1, "walk", 0.9, 0, room.t),))
    assert room.events[-1].details.get("pace") == pace
