"""What the node asks, and what each answer does."""

import pytest

from penumbra.care import UnknownQuestionError
from penumbra.care.commands import AllRight, ApplySettings, CameraMoved
from penumbra.settings import RemoteSettings
from tests.care.home import BED, CHAIR, HERE, ZONES, a_flat, fallen, goes_to
from tests.care.room import Room, a_walk, lying, moving, standing, strip

HOUR, DAY = 3600, 86400


def vanished():
    return a_flat(zones=[]).see(a_walk(0.3, HERE)).wait(620)


def test_a_yes_starts_a_guessed_timer_again_and_a_no_rings_at_once():
    assert vanished().answers(yes=False).wait(1).rung == ["still"]
    room = vanished().restarted().wait(30).answers(yes=True)
    assert (room.wait(500).asking, room.endings) == ([], ["yes"])
    assert (room.wait(1500).asking, room.rung) == (["all_well"], [])


@pytest.mark.parametrize(
    ("then", "ending"),
    [
        (lambda room: room.wait(2000), "unanswered"),
        (lambda room: room.see(a_walk(HERE, 0.3)), "withdrawn"),
        (lambda room: room.paused(60), "withdrawn"),
        (lambda room: room.command(AllRight()), "yes"),
    ],
)
def test_a_question_that_is_over_takes_no_answer(then, ending):
    room = vanished()
    (question,) = room.latest.status.questions
    assert (then(room).asking, room.endings) == ([], [ending])
    with pytest.raises(UnknownQuestionError):
        room.answers(yes=True, question=question)


def rests(room, x, seconds=300):
    goes_to(room, x).wait(seconds)
    room.holds("bed" if x == BED else "furniture").see(moving([standing(x)] * 10, label="get_up"))
    return room.holds(None).see(a_walk(x, 0.7 if x == BED else 0.45)).wait(5)


def settled_in(*places, hour=12):
    room = a_flat(hour, zones=[], timers_off=["still", "unseen", "in_bed_too_long"])
    for x in places * 4:
        rests(room, x)
    return room.wait(70)


def test_places_are_asked_about_once_one_a_day_and_not_at_night():
    room = settled_in(BED, CHAIR)
    assert room.asking == ["bed"]
    assert room.restarted().answers(yes=True).wait(23 * HOUR).asking == []
    assert room.wait(2 * HOUR).asking == ["seat"]
    assert (room.wait(9 * DAY).told, room.endings) == (["question"] * 2, ["yes", "unanswered"])
    at_night = settled_in(CHAIR, hour=1)
    assert (at_night.asking, at_night.wait(8 * HOUR).asking) == ([], ["seat"])


def test_a_no_forgets_the_place_for_a_month():
    room = settled_in(CHAIR)
    assert room.latest.status.proposed_zones
    room.answers(yes=False)
    for days, asking in (2, []), (29, ["seat"]):
        room.wait(days * DAY)
        for _ in range(4):
            rests(room, CHAIR)
        assert room.wait(70).asking == asking
        assert bool(room.latest.status.proposed_zones) == bool(asking)


@pytest.mark.parametrize("change", [CameraMoved(True), ApplySettings(RemoteSettings(zones=ZONES))])
def test_a_drawn_zone_or_a_turned_camera_withdraws_the_question(change):
    assert settled_in(BED).command(change).endings == ["withdrawn"]


def test_no_yes_silences_somebody_on_the_floor_at_that_place():
    def lies_down(room):
        return room.see(a_walk(0.7, BED)).holds("floor", lying(BED)).wait(80)

    before = lies_down(settled_in(BED))
    assert (before.endings, before.rung) == (["withdrawn"], ["on_floor"])
    assert lies_down(settled_in(BED).answers(yes=True)).rung == ["on_floor"]


def test_dropping_into_a_confirmed_bed_starts_no_countdown():
    def told(room):
        room.see(a_walk(0.7, BED)).falls(BED).holds("bed", lying(BED))
        return "fall_suspected" in room.wait(30).told

    assert told(settled_in(BED))
    assert not told(settled_in(BED).answers(yes=True))


def test_the_status_says_whether_somebody_is_in_the_room_and_in_bed():
    def shown(room):
        return room.latest.status.occupied, room.latest.status.in_bed

    room = a_flat()
    assert shown(room.wait(5)) == (False, False)
    assert shown(goes_to(room, CHAIR)) == (True, False)
    assert shown(goes_to(a_flat(), BED)) == (True, True)
    armchair = {"name": "armchair", "kind": "rest", "polygon": strip(0.55, 0.8)}
    assert shown(goes_to(a_flat(zones=[armchair]), CHAIR)) == (True, False)
    assert shown(goes_to(a_flat(), 0.07).wait(20)) == (False, False)
    assert shown(fallen(room=Room()).wait(30)) == (True, False)
