"""When a body is looked at and checked. The answers are given, so no model runs."""

from dataclasses import replace

import numpy as np
import pytest

from penumbra.capture.frame import Frame
from penumbra.vision.bodies.background import COLUMNS, ROWS
from penumbra.vision.bodies.looker import Jobs
from penumbra.vision.bodies.scene import Look, Question, Watch
from penumbra.vision.bodies.still_bodies import StillBodies
from penumbra.vision.bodies.tracked import TrackedBody
from penumbra.vision.checks.check import Check
from tests.vision.bodies.test_room import LYING, STANDING, showing

DOWN, UP = Look(0, 1, 1, 0, 0, LYING), Look(0, 1, 0, 0, 1, LYING)
ON_THE_FLOOR = Check(floor=1, bed=0, seated=0, upright=0, nobody=0, screen=0)
IN_BED = replace(ON_THE_FLOOR, floor=0, bed=1)


def asked(look, *, moves_until, watched=False, fell=False):
    """The times of the checks in a body's first 16 s."""
    body = TrackedBody(1, 0, LYING, np.zeros((ROWS, COLUMNS), np.float32), arrived=True)
    body.watched, body.fell_t = watched, 0 if fell else -np.inf
    checks = []
    for t in np.arange(0, 16, 0.25).tolist():
        body.note_motion(t, t < moves_until)
        if body.needs_check(t):
            body.ask_check(t)
            checks.append(t)
        if body.needs_look(t):
            body.ask(t)
            body.note_look(replace(look, t=t))
    return checks


@pytest.mark.parametrize(
    ("look", "moves_until", "watched", "fell", "first"),
    [
        (DOWN, 99, True, True, 1.5),
        (DOWN, 99, True, False, 6),
        (UP, 99, True, False, 15),
        (UP, 3, True, False, 4.25),
        (DOWN, 99, False, False, 15),
    ],
)
def test_a_check_waits_for_rest_except_after_a_fall(look, moves_until, watched, fell, first):
    assert asked(look, moves_until=moves_until, watched=watched, fell=fell)[0] == first


def restless(looks, check):
    """The times of the looks and the checks in a minute of a watched body that keeps changing."""
    shape = (ROWS, COLUMNS)
    body = TrackedBody(1, 0, LYING, np.zeros(shape, np.float32), arrived=True)
    body.watched, body.fell_t = True, 0
    looked, checked = [], []
    for t in np.arange(0, 60, 0.25).tolist():
        levels = np.random.default_rng(int(t // 2)).uniform(0, 255, shape).astype(np.float32)
        body.update(t, levels, np.ones(shape, bool), 10)
        body.note_motion(t, moving=True)
        if body.needs_look(t):
            body.ask(t)
            body.note_look(replace(looks(t), t=t))
            looked.append(t)
        if body.needs_check(t):
            body.ask_check(t)
            body.note_check(t, check)
            checked.append(t)
    return np.array(looked), checked


def test_looks_thin_out_only_while_they_keep_giving_one_posture_surely():
    unsure = replace(DOWN, floor=0.6, furniture=0.4)
    looked, _ = restless(lambda t: DOWN if t < 30 else unsure, ON_THE_FLOOR)
    gaps = np.diff(looked)
    assert gaps[(looked[1:] > 10) & (looked[:-1] < 30)].min() == 5
    assert gaps[looked[:-1] >= 30].max() <= 1.5


def test_a_second_check_is_repeated_until_both_models_are_sure_of_one_posture():
    assert len(restless(lambda t: DOWN, ON_THE_FLOOR)[1]) == 1
    assert len(restless(lambda t: DOWN, IN_BED)[1]) > 2
    assert len(restless(lambda t: DOWN, replace(IN_BED, floor=0.6, bed=0.4))[1]) > 2


class FindsOnePerson:
    """Each look finds somebody at `LYING`, who reaches out of its crop."""

    def __init__(self):
        self.looks, self.checks = Jobs("look", waits=True), Jobs("check", waits=True, works=False)
        self.works, self.collect, self.places = True, self.looks.collect, []

    def ask(self, t, pictures, square, focus, use):
        self.places.append(focus)
        self.looks.add(t, lambda: [replace(DOWN, t=t, cut_off=True)] if focus else [], use)


def test_a_watched_place_whose_look_strays_to_another_body_stays_one_body():
    bodies, numbers = StillBodies(FindsOnePerson()), set()
    bodies.push(Frame(0, showing()), {})
    for step in range(1, 40):
        sites = [Watch(box, closely=True) for box in (STANDING, LYING) if step > 10]
        scene = bodies.push(Frame(step / 5, showing(LYING)), {1: LYING}, sites)
        numbers |= {body.number for body in scene.bodies}
    assert numbers == {1, 2}


def test_a_question_that_is_asked_twice_gets_one_look():
    looker = FindsOnePerson()
    StillBodies(looker).push(Frame(0, showing()), {}, questions=[Question(0, LYING)] * 2)
    assert looker.places == [LYING]


def test_motion_that_leaves_no_body_is_searched_for_once_it_has_stopped():
    looker, searched = FindsOnePerson(), set()
    bodies = StillBodies(looker)
    for t in np.arange(0, 120, 0.25).tolist():
        bodies.push(Frame(t, showing()), {1: STANDING} if 10 < t <= 70 else {})
        searched |= {round(t) for place in looker.places if place is None}
        looker.places.clear()
    assert searched == {2, 72}
