"""Whole stories before a real node, with a real broker and both real models."""

import itertools

import cv2
import pytest

from penumbra.capture.file import VideoFile
from penumbra.contract.event_types import STARTS_RINGING
from penumbra_calibration.data.conditions import at_rate
from penumbra_calibration.scenes import body
from tests.care.days import SETTINGS, Resident, Visitor
from tests.support.home import STEP_S, Home, a_fall, darkness, fall_pictures, with_noise
from tests.support.living_room import room

#: Longer than someone must be on the floor to ring, with time for looks and a second check.
LONG_ENOUGH_S = 85


def held(picture, seconds):
    return with_noise(itertools.repeat(picture, round(seconds / STEP_S)))


def rings(carer):
    """Once all that the node has sent so far has arrived."""
    told = len(carer.events("test"))
    assert carer.ask("flat", "command", {"command": "test"})["ok"]
    carer.wait_for("event", lambda _: len(carer.events("test")) > told)
    return [event for event in carer.events() if event["event_type"] in STARTS_RINGING]


def test_a_seated_resident_keeps_her_deadline_while_a_visitor_comes_and_goes(
    tmp_path, broker, carer
):
    resident, visitor = Resident(0), Visitor(1)
    resident.to_the_chair()
    *sitting_down, seated = resident.pictures(room())
    visitor.in_to_talk()
    visitor.stay("stand", 5, fidget=1)
    visitor.out()
    with Home(tmp_path, broker.url, encoder=True, zones=SETTINGS.zones, inactivity_after_s=60) as h:
        carer.wait_until_online()
        h.play(held(room(), 3), with_noise(sitting_down))
        due = h.camera.now + 60
        h.play(held(seated, 10), with_noise(visitor.pictures(seated)))
        assert h.camera.now < due - 15
        h.play(held(seated, due + 5 - h.camera.now))
        (ring,) = rings(carer)
    assert (ring["event_type"], ring["reason"]) == ("inactivity", "still")
    assert ring["t"] == pytest.approx(due, abs=10)


def test_a_fall_stays_open_through_a_helper_darkness_and_a_restart(tmp_path, broker, carer):
    lying, helper = fall_pictures()[-1], Visitor(1)
    helper.walk_to(-0.7, -0.5, speed=0.9)
    helper.move(body.STOOPING, 1.5, loose=3)
    helper.move(body.STANDING, 1.5, loose=3)
    helper.stay("stand", 6, fidget=1)
    helper.out()
    with Home(tmp_path, broker.url, encoder=True) as home:
        carer.wait_until_online()
        home.play(a_fall(), held(lying, 16))
        (ring,) = rings(carer)
        home.play(with_noise(helper.pictures(lying)), darkness(10), held(lying, 10))
    with Home(tmp_path, broker.url, encoder=True, remind_every_s=20) as home:
        carer.wait_until_online()
        home.play(held(lying, 25))
        assert rings(carer) == [ring]
        assert carer.on("fall")[-1].json["state"] == "confirmed"
    assert carer.events("reminder")
    told = [e for e in carer.events() if "incident" in e and e["event_type"] != "reminder"]
    assert [each["event_type"] for each in told] == ["fall_suspected", "fall_confirmed"]
    assert carer.events("blind")[0]["reason"] == "dark"


def photograph(path):
    return [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)]


def video(path):
    return [frame.luma for frame in at_rate(VideoFile(path), 10)]


def on_a_television(programme):
    """The set is a third as wide as the picture, and stands on a cabinet."""
    background = room().copy()
    cv2.rectangle(background, (100, 126), (215, 155), (80,), cv2.FILLED)
    cv2.rectangle(background, (145, 118), (170, 126), (25,), cv2.FILLED)
    cv2.rectangle(background, (101, 36), (214, 121), (20,), cv2.FILLED)
    for picture in programme:
        background[40:118, 106:210] = cv2.resize(picture, (104, 78), interpolation=cv2.INTER_AREA)
        yield background.copy()


SIGHTS = {
    "laundry": lambda data: photograph(data / "stills/clutter/messy_00098.jpg"),
    "a dog": lambda data: video(data.parent / "troubles/dog.mp4"),
    "a fall on television": lambda data: on_a_television(video(data / "home/le2i/001.mp4")),
    "sitting on the floor": lambda data: photograph(data / "stills/floor/har_sitting_00444.jpg"),
}


@pytest.mark.parametrize("sight", SIGHTS)
def test_with_no_settings_only_a_person_on_the_floor_rings(data, tmp_path, broker, carer, sight):
    pictures = [cv2.resize(each, (320, 240)) for each in SIGHTS[sight](data)]
    with Home(tmp_path, broker.url, encoder=True) as home:
        carer.wait_until_online()
        home.play(with_noise(pictures), held(pictures[-1], LONG_ENOUGH_S))
        evidence = [ring["evidence"] for ring in rings(carer)]
    assert evidence == (["on_floor"] if sight == "sitting on the floor" else [])
    assert not carer.events("blind")
    assert carer.on("status")[-1].json["faults"] == []
