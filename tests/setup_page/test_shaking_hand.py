"""Double taps, swipes and slips on a phone do nothing that was not meant."""

import re
from datetime import datetime

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.broker import wait_until
from tests.support.home import a_fall, lying_still
from tests.support.visitor import is_uncovered, middle

SQUARE = [[0.2, 0.2], [0.5, 0.2], [0.5, 0.6], [0.2, 0.6]]


def incidents(client):
    return client.get("state")["status"]["incidents"]


def test_no_run_of_taps_on_one_place_ends_an_alert(home, client, carer, visitor):
    home.play(a_fall(), lying_still(16))
    visitor.open_tab("Alerts")
    visitor.sees(
        re.compile("Somebody (has|may have) fallen")
    )  # the card is drawn anew as the fall is confirmed
    visitor.tremble("On my way", gaps_s=(0.12, 0.5, 1.8))
    carer.wait_for_event("acknowledged")
    for name in ("All is well", "False alarm"):
        visitor.tremble(name, gaps_s=(0.15, 1.3))
        visitor.press("No, go back")
    assert len(incidents(client)) == len(carer.events("acknowledged")) == 1

    visitor.agree("All is well")
    expect(visitor.page.locator("#ended-incidents")).to_contain_text("Closed by the set-up page")


def test_a_button_that_moves_under_a_finger_takes_no_tap(client, carer, visitor):
    visitor.open_tab("Alerts")
    visitor.wait_until_calm()
    x, y = middle(visitor.page.get_by_role("button", name="Send a test alert"))
    visitor.page.evaluate(
        "new MutationObserver(() => { const b = document.querySelector('#open-incidents button');"
        " if (b) window.met ??= getComputedStyle(b).pointerEvents })"
        ".observe(document.body, {childList: true, subtree: true})"
    )
    visitor.touch("touchStart", {"x": x, "y": y})
    assert client.post("command", command="help")["ok"]
    visitor.sees("On my way")
    visitor.touch("touchEnd")
    assert visitor.page.evaluate("window.met") == "none"
    visitor.wait_until_calm()
    assert not incidents(client)[0]["acknowledged"]
    assert carer.events("test") == []


def test_double_taps_skip_one_step_of_a_calibration_at_most(client, visitor):
    visitor.open_tab("Calibrate")
    visitor.tremble("Start calibration")
    visitor.sees("Step 1 of 4")
    if visitor.page.get_by_role("dialog").count():  # a machine so busy that the taps lay far apart
        visitor.press("No, go back")
    visitor.tremble("Skip")
    visitor.tremble("Yes, skip it")
    visitor.sees("Step 2 of 4")
    assert client.get("state")["calibration"]["step"] == 1


def test_swipes_change_no_setting_and_switching_off_is_asked_and_shown(client, visitor):
    page, before = visitor.page, client.get("state")["config"]
    visitor.open_tab("Settings")
    visitor.wait_until_calm()
    for control in page.locator("select").all():
        control.evaluate("c => c.scrollIntoView({block: 'center'})")
        x, y = middle(control)
        visitor.swipe((x, y), (x - 90, y - 30))
        visitor.swipe((x, y), (x + 20, y - 160))
    assert client.get("state")["config"] == before
    assert not page.get_by_role("dialog").count()

    page.get_by_label("Fall threshold").select_option("1")
    visitor.sees("This switches fall detection off")
    assert client.get("state")["config"] == before
    visitor.press("Yes, change it")
    expect(page.locator("#condition")).to_have_class("pill warn")
    expect(page.locator("header")).to_contain_text(re.compile("switched off"))


def test_alerts_and_a_pause_stay_in_view_however_far_the_page_is_scrolled(home, client, visitor):
    page = visitor.page
    home.play(a_fall(), lying_still(16))
    for _ in range(3):
        assert client.post("command", command="help")["ok"]
    assert client.post("command", command="mode", mode="paused")["ok"]
    banners = [page.locator(".banner", has_text=each) for each in ("fall", "paused")]
    for tab in ("Alerts", "Settings", "Aim"):
        visitor.open_tab(tab)
        page.evaluate("scrollTo(0, 9999)")
        visitor.wait_until_calm()
        assert all(map(is_uncovered, banners))
    visitor.sees("The camera is paused")
    home.close()
    expect(page.locator("#condition")).to_have_text("No answer")
    expect(banners[0]).to_be_in_viewport(ratio=1)
    expect(page.locator("#hint")).to_have_text("No news from the camera")
    expect(page.locator("#health")).not_to_contain_text("Frames a second")


def test_an_unsaved_zone_outlasts_tabs_back_a_reload_and_a_stray_swipe(client, visitor):
    page, shape = visitor.page, visitor.page.locator("polygon.draft")
    visitor.open_tab("Zones")
    visitor.press("Door inside")
    visitor.drag((0.2, 0.2), (0.5, 0.6))
    drawn = shape.get_attribute("points")
    page.get_by_label("Name").fill("Bathroom")
    visitor.drag((0.8, 0.8), (0.65, 0.3))
    expect(shape).to_have_attribute("points", drawn)
    visitor.open_tab("Alerts")
    page.go_back()
    page.reload()
    expect(page.get_by_label("Name")).to_have_value("Bathroom")
    visitor.drag((0.35, 0.4), (0.6, 0.5))
    expect(shape).not_to_have_attribute("points", drawn)
    visitor.press("Undo move")
    expect(shape).to_have_attribute("points", drawn)

    visitor.agree("Save")
    assert "no time limit" in visitor.questions[-1]
    wait_until(lambda: client.get("state")["config"]["zones"])


def test_two_phones_keep_each_others_edits(client, visitor):
    bed = {"name": "Bed", "kind": "rest", "polygon": SQUARE}
    assert client.post("zone", was=None, zone=bed)["ok"]
    visitor.open_tab("Zones")
    visitor.press(re.compile("^Bed Bed"))
    visitor.page.get_by_label("Alert if they stay").select_option("3600")
    assert client.post("zone", was=bed, zone=(sofa := bed | {"name": "Sofa"}))["ok"]
    visitor.agree("Save")
    visitor.sees("Zone saved")
    [zone] = client.get("state")["config"]["zones"]
    assert (zone["name"], zone["limit_s"]) == ("Sofa", 3600)

    visitor.press(re.compile("^Sofa"))
    assert client.post("zone", was=zone, zone=sofa | {"limit_s": 600.0})["ok"]
    visitor.agree("Delete")
    visitor.sees("Not done. Somebody else has just changed this zone")


def test_a_small_zone_is_moved_by_its_middle_and_reshaped_by_the_nearest_corner(client, visitor):
    small = [[0.4, 0.4], [0.46, 0.4], [0.46, 0.47], [0.4, 0.47]]
    assert client.post("zone", was=None, zone={"name": "Lamp", "kind": "ignore", "polygon": small})[
        "ok"
    ]
    visitor.open_tab("Zones")
    visitor.press("Lamp")
    visitor.drag((0.43, 0.435), (0.63, 0.435))
    visitor.drag((0.595, 0.395), (0.495, 0.295))
    visitor.agree("Save")
    visitor.sees("Zone saved")
    [zone] = client.get("state")["config"]["zones"]
    wanted = [[0.5, 0.3], [0.66, 0.4], [0.66, 0.47], [0.6, 0.47]]
    assert np.array(zone["polygon"]) == pytest.approx(np.array(wanted), abs=0.01)


def test_the_question_before_saving_states_the_limits_that_the_zone_will_have(client, visitor):
    bed = {"name": "Bed", "kind": "rest", "polygon": SQUARE, "limit_s": 3600.0}
    assert client.post("zone", was=None, zone=bed)["ok"]
    visitor.open_tab("Zones")
    visitor.press(re.compile("^Bed Bed"))
    visitor.page.get_by_label("At night, instead").select_option("43200")
    visitor.page.get_by_label("Does it lie on the floor?").select_option("true")
    visitor.press("Save")
    visitor.sees("longer than 60 min.")
    assert client.post("zone", was=bed, zone=bed | {"limit_s": 600.0})["ok"]
    for _ in range(2):
        visitor.page.wait_for_event("response", lambda response: "/api/state" in response.url)
    visitor.press("Yes,")
    visitor.sees("longer than 10 min.")
    visitor.sees("from 22:00 to 06:00, the limit is 12 h instead")
    visitor.press("Yes,")
    visitor.sees("Zone saved")
    [zone] = client.get("state")["config"]["zones"]
    assert (zone["limit_s"], zone["night_limit_s"], zone["on_floor"]) == (600, 43200, True)


def test_a_door_becomes_the_front_door(client, visitor):
    door = {"name": "Hall", "kind": "exit", "polygon": SQUARE, "limit_s": 600.0}
    assert client.post("zone", was=None, zone=door)["ok"]
    visitor.open_tab("Zones")
    visitor.press("Hall")
    visitor.page.get_by_label("Kind of door").select_option("front_door")
    visitor.agree("Save")
    visitor.sees("Zone saved")
    assert "has left the home" in visitor.questions[-1]
    assert client.get("state")["config"]["zones"][0]["kind"] == "front_door"


def test_a_pause_ends_by_the_viewers_clock_and_a_timer_is_switched_off(client, visitor):
    visitor.page.clock.set_fixed_time(datetime(2031, 5, 5, 10, 0, 30))
    visitor.open_tab("Settings")
    visitor.page.get_by_label("No movement").select_option(label="Off")
    visitor.press("Yes,")
    client.wait_for(lambda state: state["config"]["timers_off"] == ["still"])
    assert client.post("command", command="mode", mode="paused", duration_s=7200)["ok"]
    visitor.sees(re.compile(r"paused until today 12:00"))
