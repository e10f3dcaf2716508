"""What `Care` gives as the reasons for its decisions."""

import logging

import pytest

from penumbra.care.commands import CallForHelp, Close, SetMode
from penumbra.care.modes import Mode
from penumbra.care.reasons import WORDS
from penumbra.recognition.observation import Fall
from penumbra.settings import RemoteSettings
from tests.care.room import Room, a_walk, lying, standing
from tests.care.test_falls import BED, HERE, fallen, gets_up


def taught(what):
    room = Room()
    room.taught = (lying(HERE),)
    return fallen(what, room=room)


def resolved():
    room = fallen().wait(16)
    return room.command(Close(room.open[0].id, "resolved"))


SUSPECTED = ["over_threshold", "countdown_ended"]
RANG = ["found_down", *SUSPECTED, "fall_confirmed.on_floor"]
STORIES = {
    "fall": (lambda: fallen().wait(16), RANG),
    "doubt": (lambda: fallen("unsure").wait(16), [*SUSPECTED, "fall_confirmed.cannot_tell"]),
    "sofa": (lambda: fallen("furniture").wait(16), [*SUSPECTED, "fall_cancelled.not_on_floor"]),
    "got up": (
        lambda: gets_up(fallen().wait(5)).wait(30),
        ["found_down", "over_threshold", "fall_cancelled.got_up"],
    ),
    "resolved": (resolved, [*RANG, "closed.resolved"]),
    "weak, down": (lambda: fallen(confidence=0.2).wait(5), ["found_down", "weak", "seen_down"]),
    "weak, unsure": (lambda: fallen("unsure", 0.2).wait(10), ["weak", "nobody_down"]),
    "weak, paused": (
        lambda: fallen("unsure", 0.2).command(SetMode(Mode("paused", 99))),
        ["weak", "interrupted"],
    ),
    "bed": (lambda: Room(BED).see(a_walk(0.6, 0.3)).falls(0.3).falls(0.3), ["rest_zone"]),
    "taught": (lambda: taught("furniture").wait(8), ["near_taught", "taught_place"]),
    "not as taught": (lambda: taught("nobody").wait(8), ["near_taught", "not_as_taught"]),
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
    assert "A fall score of 0.90 reaches the threshold of 0.70" in words
    assert "a countdown of 4 s" in words
    assert "someone on the floor (person 0.99; floor 0.97, furniture 0.02, upright 0.01)" in words
    assert room.take_reasons() == []


def test_an_overdue_wait_says_how_long_it_was():
    room = Room(RemoteSettings(inactivity_after_s=180)).see(a_walk(0.2, HERE)).wait(200)
    (reason,) = [each for each in room.take_reasons() if each.kind == "ring"]
    assert (reason.code, reason.incident) == ("inactivity.still", room.open[0].id)
    assert "for 3 min" in reason.words


def test_a_weak_score_and_the_strong_one_after_it_are_one_case():
    room = fallen("unsure", 0.2).falls(HERE).falls(HERE).falls(HERE)
    reasons = [each for each in room.take_reasons() if each.kind != "look"]
    assert [each.code for each in reasons] == ["weak", "over_threshold", "repeat"]
    assert {each.case for each in reasons} == room.latest.view.watched_cases
    assert [each.incident for each in reasons] == [None, *[room.open[0].id] * 2]


def test_a_high_score_that_a_lesson_lowers_is_not_called_too_low():
    room = Room()
    room._step(0.1, weak_falls=(Fall(1, 0.8, 0, standing(HERE), lying(HERE)),))
    assert "0.80, before any lesson" in room.take_reasons()[0].words


def test_two_people_who_fall_are_two_cases():
    room = Room().falls(0.2).falls(0.8, track=2)
    assert len({(each.case, each.incident) for each in room.take_reasons()}) == 2


def test_a_look_is_told_once():
    room = Room().holds("furniture", lying(HERE)).wait(1).see(a_walk(0.1, 0.11, steps=5))
    assert [each.code for each in room.take_reasons()].count("look") == 1


def test_weak_scores_and_looks_stay_out_of_the_log(caplog):
    caplog.set_level(logging.DEBUG)
    fallen("furniture", 0.2).wait(20)
    Room(BED).falls(0.3, 0.2)
    assert caplog.messages == []
