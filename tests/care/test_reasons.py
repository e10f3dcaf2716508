"""What `Care` gives as the reasons for its decisions."""

import logging

import pytest

from penumbra.care.commands import CallForHelp, Close
from penumbra.care.reasons import WORDS
from penumbra.settings import RemoteSettings
from tests.care.home import HERE, fallen, gets_up
from tests.care.room import Room, a_walk, lying
from tests.care.test_falls import BED


def taught(what):
    room = Room()
    room.taught = (lying(HERE),)
    return fallen(what, room=room)


def resolved():
    room = fallen().wait(16)
    return room.command(Close(room.open[0].id, "resolved"))


RANG = ["over_threshold", "fall_confirmed.on_floor"]
STORIES = {
    "fall": (lambda: fallen().wait(16), RANG),
    "doubt": (lambda: fallen("unsure").wait(16), ["over_threshold", "fall_confirmed.cannot_tell"]),
    "sofa": (
        lambda: fallen("furniture").wait(16),
        ["over_threshold", "fall_cancelled.not_on_floor"],
    ),
    "got up": (
        lambda: gets_up(fallen().wait(5)).wait(30),
        ["over_threshold", "fall_cancelled.got_up"],
    ),
    "resolved": (resolved, [*RANG, "closed.resolved"]),
    "weak, down": (lambda: fallen(confidence=0.2).wait(5), ["weak", "seen_down"]),
    "weak, unsure": (lambda: fallen("unsure", 0.2).wait(10), ["weak", "nobody_down"]),
    "bed": (
        lambda: Room(BED).see(a_walk(0.6, 0.3)).falls(0.3).falls(0.3).wait(10),
        ["resting_place", "rested"],
    ),
    "taught": (lambda: taught("furniture").wait(10), ["resting_place", "rested"]),
    "not as taught": (lambda: taught("nobody").wait(10), ["resting_place", "not_seen_up"]),
    "slide": (
        lambda: Room().holds("floor", lying(HERE)).wait(65),
        ["found_down", "down_too_long.on_floor"],
    ),
    "help": (lambda: Room().command(CallForHelp()), ["help"]),
}


@pytest.mark.parametrize("name", STORIES)
def test_each_decision_has_its_reasons_in_order(name):
    story, codes = STORIES[name]
    reasons = story().take_reasons()
    assert [each.code for each in reasons if each.kind != "look"] == codes
    assert all(each.code in WORDS and each.words.endswith(".") for each in reasons)
    assert len({each.case for each in reasons} - {None}) <= 1


def test_the_words_give_the_numbers_in_force():
    room = fallen(room=Room(RemoteSettings(fall_threshold=0.7, confirm_after_s=4))).wait(5)
    words = " ".join(each.words for each in room.take_reasons())
    assert "a fall score of 0.90 reaches the threshold of 0.70" in words
    assert "a countdown of 4 s" in words
    assert "someone on the floor (person 0.99; floor 0.95, furniture 0.04, upright 0.01)" in words
    assert room.take_reasons() == []


def test_an_overdue_wait_says_how_long_it_was():
    room = Room(RemoteSettings(inactivity_after_s=180)).holds("furniture", lying(HERE)).wait(200)
    (reason,) = [each for each in room.take_reasons() if each.kind == "ring"]
    assert (reason.code, reason.incident) == ("inactivity.still", room.open[0].id)
    assert "for 3 min" in reason.words


def test_a_weak_score_and_the_strong_one_after_it_are_one_case():
    room = fallen("unsure", 0.2).falls(HERE).falls(HERE).falls(HERE)
    reasons = [each for each in room.take_reasons() if each.kind != "look"]
    assert [each.code for each in reasons] == ["weak", "over_threshold"]
    assert {each.case for each in reasons} == room.latest.view.watched_cases
    assert [each.incident for each in reasons] == [None, room.open[0].id]


def test_a_decision_comes_first_and_then_the_evidence_that_moved_the_belief():
    ring = fallen().wait(16).take_reasons()[-1].words
    assert ring.startswith("It rings: someone is on the floor. The chance")
    for source in "the fall score (+", "the second check (+", "the look (+":
        assert source in ring


def test_two_people_who_fall_are_two_cases():
    room = Room().falls(0.2).wait(5).falls(0.8, track=2)
    assert len({(each.case, each.incident) for each in room.take_reasons() if each.case}) == 2


def test_a_look_is_told_once():
    room = Room().holds("furniture", lying(HERE)).wait(1).see(a_walk(0.1, 0.11, steps=5))
    assert [each.code for each in room.take_reasons()].count("look") == 1


def test_weak_scores_and_looks_stay_out_of_the_log(caplog):
    caplog.set_level(logging.DEBUG)
    fallen("furniture", 0.2).wait(20)
    Room(BED).falls(0.3, 0.2)
    assert caplog.messages == []
