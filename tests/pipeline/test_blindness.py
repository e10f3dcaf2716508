"""The node sees, or says within 30 s that it cannot, and why."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from penumbra.capture.frame import Frame
from penumbra.care.blindness import CAUSES
from penumbra.pipeline import Pipeline
from penumbra.pipeline.inputs import Tick
from penumbra.settings import RemoteSettings
from tests.support.contract import schema
from tests.support.scenes import actor_at, events_of, film, room, shipped_model

RELEASED_REASONS = {"no_frames", "dark", "covered", "frozen", "disturbed", "moved"}
RANDOM = np.random.default_rng(0)
NOISE = RANDOM.normal(0, 1, (13, 120, 160)).astype(np.float32)
PATTERN = cv2.GaussianBlur(RANDOM.normal(0, 40, (120, 160)), (0, 0), 1)
ROOM = (0.8 * cv2.resize(room(), (160, 120), interpolation=cv2.INTER_AREA) + PATTERN).astype("f4")


def seen(picture, step, noise=1.0):
    return (picture + noise * NOISE[step % len(NOISE)]).clip(0, 255).astype(np.uint8)


def frozen_under_a_clock(step):
    picture = seen(ROOM, 0)
    picture[2:10, 4:50] = 0
    return cv2.putText(picture, f"03:12:{step // 10 % 60:02}", (4, 9), 0, 0.28, (255,))


def busy(step):
    picture = ROOM.copy()
    picture[:, :76] = np.roll(ROOM, 5 * step * (step % 7 < 4), axis=0)[:, :76]
    return seen(picture, step)


#: By cause: the picture at each tenth of a second, if there is one.
HOPELESS = {
    "no_frames": lambda step: None,
    "slow": lambda step: None if step % 5 else seen(ROOM, step),
    "dark": lambda step: seen(0 * ROOM + 8, step),
    "grainy": lambda step: seen(ROOM * 0.22 + 20, step, noise=6),
    "frozen": frozen_under_a_clock,
    "flicker": lambda step: seen(ROOM * (0.4 if step % 2 else 1), step),
    "busy": busy,
}
SPELLS = {
    **HOPELESS,
    "a pan": lambda step: seen(np.roll(ROOM, 3 * step, axis=1), step),
    "a frame every 7 s": lambda step: None if step % 70 else seen(ROOM, step),
    "stalls between bursts": lambda step: None if step % 50 > 12 else seen(ROOM, step),
    "dark most of the time": lambda step: seen(ROOM * (step % 60 > 44), step),
}


class Node:
    def __init__(self):
        self.pipeline = Pipeline(RemoteSettings(), shipped_model(), live=True)
        self.events, self._step = [], 0
        self.show(lambda step: seen(ROOM, step), 2)

    def show(self, picture_at, seconds, until=lambda: False):
        for _ in range(seconds * 10):
            self._step += 1
            picture, t = picture_at(self._step), self._step / 10
            self.events += (
                self.pipeline.step(Tick(t)).events
                if picture is None
                else self.pipeline.step(Frame(t, picture)).events
            )
            if until():
                return

    def told(self):
        return [each for each in self.events if each.event_type in ("blind", "sighted")]


@pytest.mark.parametrize("cause", HOPELESS)
def test_each_cause_is_named_with_a_remedy_and_a_released_reason(cause):
    node = Node()
    node.show(HOPELESS[cause], 30, until=lambda: node.pipeline.latest.status.blind)
    (event,) = node.told()
    assert (event.details["cause"], event.details["remedy"]) == (cause, CAUSES[cause].remedy)
    assert event.details["reason"] in RELEASED_REASONS
    schema("event").validate({**event.to_json(), "file": "camera"})


@settings(max_examples=8, derandomize=True, deadline=None)
@given(
    before=st.lists(st.tuples(st.sampled_from(list(SPELLS)), st.integers(1, 6)), max_size=3),
    lasting=st.sampled_from(list(SPELLS)),
)
def test_whatever_came_before_lasting_trouble_is_told_and_so_is_its_end(before, lasting):
    node = Node()
    for name, seconds in before:
        node.show(SPELLS[name], seconds)
    node.show(SPELLS[lasting], 30)
    assert node.pipeline.latest.status.blind in RELEASED_REASONS

    node.show(
        lambda step: seen(ROOM, step), 30, until=lambda: not node.pipeline.latest.status.blind
    )
    assert node.told()[-1].event_type == "sighted"


def test_five_frames_a_second_are_enough():
    node = Node()
    node.show(lambda step: None if step % 2 else seen(ROOM, step), 30)
    assert not node.told()


@pytest.mark.parametrize(("turns", "causes"), [(0, []), (1, ["sideways"]), (3, ["sideways"])])
def test_people_who_walk_sideways_ask_for_a_rotation(turns, causes):
    actor = actor_at(-2)
    for x in (2, -2):
        actor.walk_to(x, 0, speed=0.9)
    events = events_of(Frame(frame.t, np.rot90(frame.luma, turns)) for frame in film(actor))
    assert [each.details["cause"] for each in events if each.event_type == "blind"] == causes
