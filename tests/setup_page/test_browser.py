"""The page in Chromium, against a real node and broker."""

import base64
import itertools
import re
import threading
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import expect

from penumbra.care.places import Places
from penumbra.care.zones import Zone
from penumbra.vision.motion.salience_map import GRID
from tests.support import living_room
from tests.support.broker import wait_until
from tests.support.home import a_fall, darkness, fall_pictures, lying_still
from tests.support.visitor import SCREENS, is_uncovered

TABS = ("Aim", "Zones", "Calibrate", "Alerts", "Settings")
SQUARE = [[0.2, 0.2], [0.5, 0.2], [0.5, 0.6], [0.2, 0.6]]
MARKUP = "<img src=x onerror=alert(1)>\"'&{token}"
on_both = pytest.mark.parametrize("screen", SCREENS)


@contextmanager
def playing(home, pictures):
    """Again and again, at about a camera's speed."""
    stop = threading.Event()
    looped = itertools.takewhile(lambda _: not stop.wait(0.1), itertools.cycle(pictures))
    thread = threading.Thread(target=home.play, args=[living_room.filmed(looped)])
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def zones_of(client):
    return client.get("state")["config"]["zones"]


def is_painted(canvas):
    return canvas.evaluate(
        "c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data"
        ".some((level, index) => index % 4 == 3 && level > 50)"
    )


@on_both
def test_every_tab_fits_the_screen_with_long_names_that_stay_text(client, visitor):
    names = [MARKUP, "W" * 40, "Großmutters Bett 🛏"]
    zones = [{"name": name, "kind": "rest", "polygon": SQUARE} for name in names]
    assert client.post("config/set", zones=zones)["ok"]
    assert client.post("command", command="help")["ok"]
    page = visitor.page
    expect(page.locator("#zone-names span")).to_have_text(names)
    visitor.sees("Call for help")
    for tab in TABS:
        visitor.open_tab(tab)
        assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
        for control in page.locator(":is(a, button, input, select):visible").all():
            box = control.bounding_box()
            assert min(box["width"], box["height"]) >= 44, control.evaluate("c => c.outerHTML")
    visitor.open_tab("Zones")
    visitor.press(MARKUP)
    expect(page.get_by_label("Name")).to_have_value(MARKUP)
    page.get_by_label("Name").fill(names[1])
    visitor.agree("Save")
    visitor.sees("two zones are named")
    visitor.agree("Delete")
    visitor.sees("Zone deleted")
    assert visitor.questions[-1].startswith(f"Delete “{MARKUP}”?")
    assert page.locator("img").count() == 1


@on_both
def test_a_zone_is_drawn_moved_reshaped_and_deleted(client, carer, visitor):
    def corners():
        return np.array(zones_of(client)[0]["polygon"])

    page = visitor.page
    visitor.open_tab("Zones")
    visitor.press("Bed or sofa")
    expect(page.get_by_role("button", name="Save")).to_be_disabled()
    visitor.drag((0.2, 0.2), (0.5, 0.6))
    page.get_by_label("Alert if still here at").fill("09:30")
    expect(page.locator("#picture")).to_be_in_viewport(ratio=1)
    visitor.agree("Save")
    visitor.sees(re.compile("up by 09:30$"))
    assert corners() == pytest.approx(np.array(SQUARE), abs=0.01)
    carer.wait_for("flat/config", lambda message: message.json["zones"])

    visitor.drag((0.35, 0.4), (0.35, 0.4))
    visitor.sees("Drag the shape")
    visitor.drag((0.35, 0.4), (0.65, 0.95))  # it stops at the lower edge
    visitor.drag((0.5, 0.6), (0.4, 0.5))
    visitor.agree("Save")
    visitor.sees("Add a zone")
    assert corners() == pytest.approx(
        np.array([[0.4, 0.5], [0.8, 0.6], [0.8, 1], [0.5, 1]]), abs=0.01
    )
    assert zones_of(client)[0]["up_by"].startswith("09:30")

    saved = corners()
    visitor.press("up by 09:30")
    visitor.drag((0.65, 0.8), (0.3, 0.4))
    visitor.agree("Cancel")
    visitor.press("up by 09:30")
    assert (corners() == saved).all()
    expect(page.locator("polygon")).to_have_attribute("points", re.compile(r"^0\.(39|4)"))
    visitor.agree("Delete")
    expect(page.locator("polygon")).to_have_count(0)
    assert zones_of(client) == []


def test_a_tap_straight_after_a_quick_drag_counts(visitor):
    visitor.open_tab("Zones")
    for _ in range(4):  # a fling would swallow about one in four
        visitor.press("Bed or sofa")
        visitor.drag((0.2, 0.2), (0.8, 0.6))
        visitor.agree("Cancel")
        expect(visitor.page.locator("polygon")).to_have_count(0)


def test_a_walk_shows_live_and_leaves_a_trace(home, visitor):
    page = visitor.page
    visitor.sees("Waiting for a picture")
    assert not is_painted(page.locator("#coverage"))
    with playing(home, living_room.a_tour()):
        expect(page.locator(".track", has_text="walking")).to_be_visible()
        assert is_painted(page.locator("#salience"))
        assert is_painted(page.locator("#coverage"))


def test_someone_who_lies_still_and_the_floor_that_they_walked_are_shown(home, client, visitor):
    page = visitor.page
    assert not is_painted(page.locator("#floor"))
    home.play(living_room.filmed(living_room.empty(2), living_room.a_tour()))
    wait_until(lambda: is_painted(page.locator("#floor")), "the floor")
    home.play(living_room.filmed(living_room.empty(3)), a_fall(), lying_still(3))
    with playing(home, fall_pictures()[-1:]):
        expect(page.locator(".track.still")).not_to_have_count(0)
        assert is_painted(page.locator("#silhouettes"))
        cells = base64.b64decode(wait_until(lambda: client.get("live")["still"])["silhouettes"])
    assert (len(cells), set(cells)) == (GRID * GRID, {0, 255})


def test_a_proposed_resting_place_becomes_a_zone_only_when_it_is_saved(
    monkeypatch, home, client, visitor
):
    place = Zone(name="resting place 1", kind="rest", polygon=SQUARE)

    def draw(places, zones):
        places.zones, places.proposals = zones, () if zones else (place,)

    monkeypatch.setattr(Places, "draw", draw)
    assert client.post("config/set", confirm_after_s=20)["ok"]  # it proposes anew on each change
    visitor.open_tab("Zones")
    expect(visitor.page.locator("polygon.suggested")).to_have_count(1)
    visitor.press("resting place 1")
    visitor.page.get_by_label("not back in it after").select_option("1800")
    assert zones_of(client) == []
    visitor.agree("Save")
    visitor.sees("back within 30 min")
    expect(visitor.page.locator("polygon.suggested")).to_have_count(0)

    visitor.open_tab("Settings")
    for label, value in [("09:30", "09:30:00"), ("Off", None)]:
        visitor.page.locator("#seen_by").select_option(label=label)
        visitor.press("Yes")
        client.wait_for(lambda state, value=value: state["config"]["seen_by"] == value)
        expect(visitor.page.locator("#toast")).to_contain_text(label)


def test_the_guide_draws_the_sofa_round_whoever_sits_on_it(home, client, visitor):
    page = visitor.page
    visitor.open_tab("Zones")
    visitor.press("Bed or sofa")
    sitting = list(living_room.on_the_sofa())[-60:]
    home.play(living_room.filmed(sitting))
    with playing(home, sitting[::-1] + sitting):
        page.clock.install()
        visitor.press("Find it for me")
        for words in ("Sit on the bed or sofa now", "Move your arms and legs"):
            visitor.sees(words)
            page.clock.set_system_time(page.evaluate("Date.now()") / 1000 + 10)
        visitor.sees("Drag the shape")
    visitor.agree("Save")
    visitor.sees("Add a zone")
    x, z = living_room.SOFA
    assert Zone(**zones_of(client)[0]).contains(living_room.place_of(x, 0.8, z))


def test_controls_change_the_node_and_follow_it(home, client, carer, visitor):
    page = visitor.page
    visitor.open_tab("Settings")
    setting = page.get_by_label("Confirm a fall after", exact=True)
    setting.select_option(label="20 s")
    visitor.press("Yes")
    carer.wait_for("flat/config", lambda message: message.json["confirm_after_s"] == 20)
    visitor.sees("Confirm a fall after: 20 s")
    setting.select_option(label="45 s")
    visitor.press("No, go back")
    expect(setting).to_have_value("20")
    assert carer.ask("flat", "config/set", {"confirm_after_s": 37})["ok"]
    expect(setting).to_have_value("37")

    visitor.agree("Pause for 30 minutes")
    visitor.sees("The camera is paused until")
    assert not home.camera.is_open
    visitor.press("Resume")
    expect(page.locator("#condition")).to_have_text("Watching")

    visitor.open_tab("Alerts")
    visitor.press("Send a test alert")
    carer.wait_for_event("test")
    visitor.sees("reached the MQTT broker")


def test_it_never_says_watching_when_the_node_is_not(home, broker, visitor):
    condition = visitor.page.locator("#condition")
    broker.stop()
    try:
        expect(condition).to_have_text("Cannot alert")
        visitor.open_tab("Alerts")
        visitor.press("Send a test alert")
        visitor.sees("has not left the camera")
    finally:
        broker.start()
    visitor.sees("reached the MQTT broker")
    home.play(darkness(16))
    expect(condition).to_have_text("Cannot see")
    visitor.sees("too dark")
    home.close()
    expect(condition).to_have_text("No answer")


def test_a_fall_is_answered_replayed_taught_and_untaught(home, client, carer, visitor, monkeypatch):
    # No generated motion both alarms and is unlike a real fall, so the guard has to stand aside.
    monkeypatch.setattr("penumbra.learning.learner.ALLOWED_LOSS", 1.0)
    visitor.open_tab("Settings")
    visitor.page.get_by_role("button", name="Undo all changes").scroll_into_view_if_needed()
    home.play(a_fall(), lying_still(1))
    expect(visitor.page.get_by_role("button", name="Review")).to_be_in_viewport(ratio=1)
    visitor.press("Review")
    visitor.press("On my way")
    carer.wait_for_event("acknowledged")
    visitor.press("Replay")
    expect(visitor.page.locator("canvas.replay")).to_be_visible()
    assert client.post("command", command="help")["ok"]  # the list changes under the replay
    visitor.sees("Call for help")
    expect(visitor.page.locator("canvas.replay")).to_be_visible()
    visitor.press("Close")
    call = client.get("state")["status"]["incidents"][-1]["incident"]
    assert client.post("command", command="resolve", incident=call, by=MARKUP)["ok"]
    visitor.sees(f"Closed by {MARKUP}")
    visitor.agree("False alarm")
    carer.wait_for("event", lambda message: message.json.get("reason") == "false_alarm")
    assert client.get("state")["lessons"] == {"lessons": []}

    visitor.sees("Teach: not a fall")
    with monkeypatch.context() as full:
        full.setattr("penumbra.learning.learner.MOST_LESSONS", 0)
        visitor.agree("Teach: not a fall")
        visitor.sees("Not done. The camera holds as many lessons as it can")
    visitor.agree("Teach: not a fall")
    visitor.sees("1. The alarm of today")
    assert "nobody fell" in visitor.questions[-1]
    assert [each["kind"] for each in client.get("state")["lessons"]["lessons"]] == ["false_alarm"]
    expect(visitor.page.get_by_role("button", name="Teach")).to_have_count(0)
    visitor.agree(re.compile("^Undo$"))
    visitor.sees("Teach: not a fall")
    assert client.get("state")["lessons"] == {"lessons": []}


def test_calibration_changes_only_what_was_shown_and_ticked(home, client, visitor):
    page, before = visitor.page, client.get("state")["config"]
    visitor.open_tab("Calibrate")
    visitor.press("Start calibration")
    for scene in (living_room.empty(18), living_room.a_tour()):
        visitor.press("I'm ready")
        visitor.sees("Get into place")
        assert is_uncovered(page.locator(".count"))
        home.play(living_room.filmed(living_room.with_television(scene)))
        page.reload()  # as when a phone's screen has been off
        visitor.agree("Finish this step")
    for step in ("Step 3 of 4", "Step 4 of 4"):
        visitor.sees(step)
        visitor.agree("Skip")
    visitor.sees("Ignore what moves by itself at the top right")
    expect(page.locator("polygon.proposed")).to_have_count(1)
    state = client.get("state")
    assert (state["config"], state["lessons"]) == (before, {"lessons": []})

    page.get_by_label("Remember a person's size").uncheck()
    page.get_by_label("Learn these movements").check()
    page.reload()
    expect(page.get_by_label("Remember a person's size")).not_to_be_checked()
    visitor.press("Apply")
    visitor.sees("Calibrated today")
    name, picture = (page.locator(each).bounding_box() for each in ("#zone-names span", "#picture"))
    assert name["x"] + name["width"] <= picture["x"] + picture["width"]
    state = client.get("state")
    assert state["config"] | {"zones": []} == before
    assert Zone(**state["config"]["zones"][0]).contains(living_room.TELEVISION.centre)
    assert [each["kind"] for each in state["lessons"]["lessons"]] == ["ordinary"]
    assert (home.settings.state_folder / "lessons.npz").exists()

    assert client.post(
        "zone", was=None, zone=(bed := {"name": "Bed", "kind": "rest", "polygon": SQUARE})
    )["ok"]
    visitor.agree("Undo this calibration")
    visitor.sees("Start calibration")
    state = client.get("state")
    assert state["config"] == before | {"zones": [Zone(**bed).model_dump(mode="json")]}
    assert state["lessons"] == {"lessons": []}


def test_a_link_without_the_token_opens_only_in_a_browser_that_has_been_there(client, visitor):
    context, bare = visitor.page.context, client.url.partition("?")[0]
    page = context.new_page()
    page.goto(bare)
    expect(page.locator("#condition")).to_have_text("Watching")
    page.evaluate("localStorage.clear()")
    page.goto(bare)
    expect(page.get_by_text("Open the whole address")).to_be_visible()
