"""Double taps, swipes and slips on a phone do nothing that was not meant."""

import re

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
    visitor.sees("Fall, and not up again")  # the card is drawn anew as the fall is confirmed
    visitor.tremble("I'm on my way", gaps_s=(0.12, 0.5, 1.8))
    carer.wait_for_event("acknowledged")
    for name in ("All is well now", "False alarm"):
        visitor.tremble(name, gaps_s=(0.15, 1.3))
        visitor.press("No, go back")
    assert len(incidents(client)) == len(carer.events("acknowledged")) == 1

    visitor.agree("All is well now")
    expect(visitor.page.locator("#ended-incidents")).to_contain_text("Fall, and not up again")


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
    visitor.sees("I'm on my way")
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
    banners = [page.locator(".banner", has_text=each) for each in ("Fall, and not up", "paused")]
    for tab in ("Alerts", "Settings", "Aim"):
        visitor.open_tab(tab)
        page.evaluate("scrollTo(0, 9999)")
        visitor.wait_until_calm()
        assert all(map(is_uncovered, banners))
    visitor.sees("The camera is paused")
    home.close()
    expect(page.locator("#condition")).to_have_text("No answer")
    expect(banners[0]).to_be_in_viewport(ratio=1)
    expect(page.locator("#hint")).to_have_text("No news from the node")
    expect(page.locator("#health")).not_to_contain_text("Frames a second")


def test_an_unsaved_zone_outlasts_tabs_back_a_reload_and_a_stray_swipe(client, visitor):
    page, shape = visitor.page, visitor.page.locator("polygon.draft")
    visitor.open_tab("Zones")
    visitor.press("Door")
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
