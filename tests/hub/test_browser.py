"""The dashboard in Chromium, with a finger on a phone and with a mouse at a desk."""

import re
import shutil
import signal
from datetime import date, timedelta
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from penumbra.hub.clock import Clock
from tests.support.broker import PATIENCE_S, Mosquitto, wait_until
from tests.support.hub import PASSWORD, HubProcess, StandInNodes, health, stamp
from tests.support.hub_history import write_history
from tests.support.ntfy import Phone
from tests.support.visitor import middle

SCREENS = {
    "phone": {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True},
    "desk": {"viewport": {"width": 1280, "height": 800}},
}
ROOMS = [f"room-{n}" for n in range(1, 25)]
MARKUP = "<img src=x onerror=alert(1)>"
# Counts the sounds that are looping.
LISTENER = """
window.looping = 0;
for (const [name, step] of [["start", 1], ["stop", -1]]) {
  const real = AudioBufferSourceNode.prototype[name];
  AudioBufferSourceNode.prototype[name] = function () {
    looping += step * this.loop;
    real.call(this);
  };
}
"""
on_both = pytest.mark.parametrize("screen", SCREENS)


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=1000 * PATIENCE_S)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def ward(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ward")
    write_history(folder / "hub-state", Clock(), ROOMS[:1], 10, incidents_a_day=1)
    with (
        Mosquitto(folder) as broker,
        HubProcess(folder, broker.url) as hub,
        StandInNodes(broker, *ROOMS) as nodes,
    ):
        hub.add_user("Ann", "manager")
        yield broker, hub, nodes


@pytest.fixture
def screen():
    return "phone"


@pytest.fixture
def page(browser, ward, screen):
    _, hub, nodes = ward
    with browser.new_context(**SCREENS[screen]) as context:
        page, problems = context.new_page(), []
        page.press_on = lambda target: target.tap() if screen == "phone" else target.click()
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on("console", lambda line: "Security Policy" in line.text and problems.append(line))
        page.on("request", lambda sent: sent.url.startswith(hub.url) or problems.append(sent.url))
        page.add_init_script(LISTENER)
        page.goto(hub.url)
        page.get_by_label("Name").fill("ann")
        page.get_by_label("Password").fill(PASSWORD)
        page.press_on(button(page, "Log in"))
        nodes.show("room-1")  # once it has sent its health, it must not fall silent
        expect(page.locator("#banner")).to_have_text("All 24 rooms are watched")
        yield page
        assert not problems
    for node, incidents in nodes.incidents.items():
        for incident in list(incidents):
            nodes.close(node, incident)
    nodes.commands.clear()


def button(page, name):
    return page.get_by_role("button", name=name).filter(visible=True)


def expect_sound(page, count):
    wait_until(lambda: page.evaluate("looping") == count, "the sound")


def is_too_wide(page):
    return page.evaluate(
        "document.documentElement.scrollWidth > document.documentElement.clientWidth"
    )


@on_both
def test_a_fall_comes_into_view_sounds_and_is_answered(page, ward):
    nodes = ward[2]
    page.evaluate("scrollTo(0, 5000)")
    nodes.fall("room-20", zone=MARKUP)
    expect(button(page, "On my way")).to_be_in_viewport()
    expect(page.locator(".alert")).to_contain_text(MARKUP)
    expect(page.locator(".alert img")).to_have_js_property("naturalWidth", 384)
    expect(page.locator(".room").first).to_contain_text("room-20")
    expect_sound(page, 1)
    assert not is_too_wide(page)
    place = button(page, "All is well").bounding_box()
    page.press_on(button(page, "On my way"))
    expect(page.locator(".progress")).to_have_text("Ann is on the way.")
    expect_sound(page, 0)
    assert button(page, "All is well").bounding_box() == place
    page.press_on(button(page, "All is well"))
    page.get_by_label("Note").fill(MARKUP)
    page.press_on(button(page, "Yes,"))
    expect(page.locator(".alert")).to_have_count(0)
    wait_until(lambda: nodes.commands[-1].get("note") == MARKUP)
    page.press_on(page.get_by_role("link", name="History"))
    page.get_by_label("Home").select_option("room-20")
    expect(page.locator(".past-incident").first).to_contain_text(
        f"All is well \N{EN DASH} “{MARKUP}”"
    )


def test_a_second_tap_closes_nothing_and_answers_no_other_alert(page, ward):
    nodes = ward[2]
    page.set_viewport_size({"width": 390, "height": 720})
    page.clock.install()
    one = nodes.fall("room-2")
    expect(page.locator(".alert")).to_have_count(1)
    nodes.fall("room-3")
    expect(page.locator(".alert img")).to_have_count(2)
    page.wait_for_function("() => [...document.images].every((each) => each.complete)")
    page.evaluate("scrollTo(0, 0)")
    # The page's timers now run only when told to, so each second tap is quick on any machine.
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 2)

    def tap_after_a_while(name):
        wait_until(lambda: page.clock.run_for(1100) or not page.locator(".settling").count())
        page.touchscreen.tap(*(place := middle(button(page, name).first)))
        return place

    coming = middle(button(page, "On my way").first)
    page.touchscreen.tap(*tap_after_a_while("All is well"))
    page.touchscreen.tap(*middle(button(page, "Yes,")))
    expect(page.locator("dialog")).to_contain_text("room-2")
    tap_after_a_while("No, go back")
    expect(page.locator("dialog")).to_have_count(0)
    # Wherever a second tap lands, nothing that the dialog covered takes it.
    for target in button(page, "On my way").all():
        page.touchscreen.tap(*middle(target))

    page.clock.run_for(1100)
    nodes.close("room-2", one)
    expect(page.locator(".alert")).to_have_count(1)
    page.touchscreen.tap(*coming)
    tap_after_a_while("False alarm")
    expect(page.locator("dialog")).to_contain_text("room-3")
    assert not nodes.commands
    tap_after_a_while("No, go back")
    page.touchscreen.tap(*tap_after_a_while("On my way"))
    expect(page.locator(".progress")).to_have_text("Ann is on the way.")
    assert [each["command"] for each in nodes.commands] == ["acknowledge"]


def test_an_answer_is_taken_back_and_a_note_outlasts_its_alert(page, ward):
    nodes = ward[2]
    incident = nodes.fall("room-9")
    page.press_on(button(page, "On my way"))
    page.press_on(button(page, "Take back"))
    page.press_on(button(page, "Yes,"))
    expect(page.locator(".progress")).to_contain_text("Nobody is on the way")
    expect_sound(page, 1)
    page.press_on(button(page, "All is well"))
    page.get_by_label("Note").fill("a bruise")
    nodes.close("room-9", incident)
    expect(page.locator(".alert")).to_have_count(0)
    page.press_on(button(page, "Yes,"))
    expect(page.locator("#toast")).to_contain_text("Your note is kept")
    page.press_on(page.get_by_role("link", name="History"))
    page.get_by_label("Home").select_option("room-9")
    entry = page.locator(".past-incident", has_text="room-9")
    expect(entry).to_contain_text(re.compile("a bruise.*Not answered"))
    page.press_on(button(entry, "Add a note"))
    page.get_by_label("Note").fill("the doctor came")
    page.press_on(button(page, "Yes,"))
    expect(entry).to_contain_text(re.compile("a bruise.*the doctor came"))


def test_the_log_and_the_values_in_force_are_shown(page, ward):
    nodes = ward[2]
    nodes.send("room-8", "config", {"confirm_after_s": 47, "fall_threshold": 0.61})
    page.press_on(page.get_by_role("link", name="Cameras"))
    row = page.locator("#fleet tr", has_text="room-8")
    expect(row).to_contain_text("47")
    page.locator("[name=key]").select_option("fall_threshold")
    expect(row).to_contain_text("0.61")
    page.press_on(page.get_by_role("link", name="Log", exact=True))
    nodes.show("room-8", mode="paused", mode_by=MARKUP)
    try:
        expect(page.locator("#entries")).to_contain_text(f"Paused by {MARKUP}")
    finally:
        nodes.show("room-8", mode="watching", mode_by=None)
    assert not is_too_wide(page)


def test_what_the_page_could_not_do_is_said(page):
    page.add_init_script("delete Navigator.prototype.wakeLock")
    page.reload()
    expect(page.locator("#may-sleep")).to_be_visible()
    assert not is_too_wide(page)
    page.route("**/api/logout", lambda route: route.abort())
    page.press_on(button(page, "Log out"))
    expect(page.locator("#toast")).to_contain_text("still logged in")


def test_a_lost_link_never_looks_calm_and_hides_no_fall(page, ward):
    broker, hub, nodes = ward
    banner = page.locator("#banner")
    broker.stop()
    expect(banner).to_contain_text("Broker offline")
    expect(page.locator(".pill.good")).to_have_count(0)
    expect_sound(page, 1)
    broker.start()
    expect(banner).to_have_class("good")
    page.press_on(page.get_by_role("link", name="Cameras"))
    nodes.fall("room-5")
    expect(banner).to_contain_text("Fall: room-5")
    hub.process.send_signal(signal.SIGSTOP)  # hung, which is harder to notice than dead
    try:
        expect(banner).to_have_text(re.compile("Fall: room-5.*No link to the hub"))
        expect(page.locator(".pill.good")).to_have_count(0)
    finally:
        hub.process.send_signal(signal.SIGCONT)
    expect(banner).to_have_text("Fall: room-5")
    hub.add_user("Ann", "manager")
    expect(banner).to_have_text("Log in to see alerts")
    expect(banner).to_have_class("bad")
    expect_sound(page, 1)


@on_both
def test_the_history_and_the_nodes_fit_the_screen_and_work(page, ward):
    nodes = ward[2]
    nodes.send("room-1", "health", health(version="9.9.9"))
    page.press_on(page.get_by_role("link", name="History"))
    page.get_by_label("Home").select_option("room-1")
    expect(page.locator(".plot")).to_have_count(7)
    expect(page.locator(".past-incident")).to_have_count(9)
    assert not is_too_wide(page)
    with page.expect_download() as download:
        page.press_on(page.get_by_role("link", name="Export"))
    assert download.value.path().read_text().count("room-1,room-1") == 9
    page.press_on(page.get_by_role("link", name="Cameras"))
    expect(page.locator("#fleet")).to_contain_text("9.9.9")
    page.locator("[name=rooms]").select_option("room-7")
    page.get_by_label("Value").fill("900")
    page.press_on(button(page, "Send setting"))
    page.press_on(button(page, "Yes,"))
    expect(page.locator("#results")).to_contain_text("room-7: confirm_after_s: should be less")
    assert not is_too_wide(page)


@pytest.mark.parametrize("screen", ["desk"])
def test_a_manager_adds_a_contact_with_weekly_hours(page, ward, ntfy):
    hub = ward[1]
    page.press_on(page.get_by_role("link", name="Manage"))
    button(page, "Add a contact").press("Enter")
    dialog = page.locator("dialog")
    dialog.get_by_label("Name").fill(MARKUP)
    dialog.get_by_label("ntfy server").fill(ntfy.url)
    dialog.get_by_label("room-3").press("Space")
    button(page, "Add hours").press("Enter")
    for day in ("Mon", "Tue", "Wed", "Thu", "Fri"):
        dialog.get_by_label(day, exact=True).press("Space")
    dialog.get_by_label("From").fill("22:00")
    button(page, "Save").press("Enter")
    expect(page.locator(".code")).not_to_have_js_property("naturalWidth", 0)
    dialog.get_by_role("button", name="Send a test").press("Enter")
    Phone(ntfy, page.locator(".topic").inner_text().rpartition("/")[2]).wait_for("Test: room-3")
    expect(page.locator("#managed")).to_contain_text(f"1. {MARKUP}room-3 · Sat, Sun 22:00")
    assert 'hours = {sat = "22:00-18:00", sun = "22:00-18:00"}' in hub.config.read_text()


def enter(page, *names):
    """Press buttons by key, which does not wait for them to settle as a finger must."""
    for name in names:
        button(page, name).first.press("Enter")


def test_a_carer_gives_a_time_passes_an_alert_on_pauses_and_answers_a_question(page, ward):
    nodes = ward[2]
    incident = nodes.fall("room-4")
    enter(page, "On my way", "15 min")
    expect(page.locator(".answers")).to_contain_text("there in 15 min")
    enter(page, "I cannot go")
    expect(page.locator(".progress")).to_contain_text("Nobody is on the way")
    enter(page, "False alarm", "Yes,")
    wait_until(lambda: nodes.commands[-1].get("learn"))
    assert nodes.commands[-1]["incident"] == incident
    enter(page, "Away")
    page.locator("dialog select").select_option("room-4")
    page.get_by_label("Back on").fill(f"{date.today() + timedelta(days=3)}")
    enter(page, "Yes,")
    expect(page.locator(".room", has_text="room-4")).to_contain_text("Away")
    assert 2 * 86400 - 3600 < nodes.commands[-1]["duration_s"] - 20 * 3600 <= 3 * 86400 + 3600
    enter(page, "Resume")
    page.locator("dialog select").select_option("room-4")
    enter(page, "Yes,")
    expect(button(page, "Resume")).to_have_count(0)
    nodes.show("room-4", questions=[{"question": "q-1", "about": "bed", "since": stamp()}])
    page.locator(".question").get_by_role("button", name="No").press("Enter")
    expect(page.locator(".question")).to_have_count(0)
    assert nodes.commands[-1] == {
        "command": "answer",
        "question": "q-1",
        "answer": "no",
        "by": "Ann",
    }


@pytest.mark.parametrize("screen", ["desk"])
def test_the_longest_report_prints_on_one_page_and_a_missed_fall_is_counted(page, ward):
    _, hub, nodes = ward
    carer = hub.visitor("W" * 64)
    which = {"node": "room-6", "incident": nodes.fall("room-6")}
    carer.wait_for(lambda state: state["alerts"])
    for action in ["acknowledge", *["note"] * 20, "resolve"]:
        carer.get("/api/answer", which | {"action": action, "note": "W" * 1000})
    longest = {"told": 120, "came": 80, "injury": 400, "action": 400}
    carer.get("/api/report", which | {key: "W" * length for key, length in longest.items()})
    page.goto(f"{hub.url}/#report?{urlencode(which)}")
    expect(page.locator("#report")).to_contain_text("left out here: 16")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1
    page.get_by_role("link", name="History").press("Enter")
    page.get_by_label("Home").select_option("room-6")
    enter(page, "Enter a missed fall", "Save", "Enter details")
    page.get_by_label("Injury").fill(MARKUP)
    enter(page, "Save")
    expect(page.locator("#report")).to_contain_text(f"Injury{MARKUP}")
    page.get_by_role("link", name="History").press("Enter")
    expect(page.locator("#totals")).to_contain_text("1Missed falls")
    enter(page, "Remove", "Yes,")
    expect(page.locator("#totals")).to_contain_text("0Missed falls")


def test_a_manager_moves_residents_in_sets_a_gentle_alert_adds_a_login_and_pauses(page, ward):
    _, hub, nodes = ward
    page.set_viewport_size({"width": 390, "height": 720})
    dialog, room = page.locator("dialog"), page.locator("#managed .item", has_text="room-10")
    resident, phone = dialog.get_by_label("Resident"), dialog.get_by_label("Telephone")

    def save():
        enter(page, "Save")
        expect(dialog).to_have_count(0)

    nodes.send("room-10", "config", {"bed_alert": "always"})
    page.get_by_role("link", name="Manage").press("Enter")
    enter(room, "Edit")
    resident.fill("Ada")
    phone.fill("555 0100")
    save()
    enter(room, "Gentle alert")
    dialog.locator("select").select_option("own")
    dialog.get_by_label("Until").fill("06:30")
    save()
    enter(room, "Rename")
    dialog.get_by_label("Name").fill(MARKUP)
    save()
    expect(room).to_contain_text(f"{MARKUP}, room-10Telephone number: 555 0100")
    assert nodes.settings["room-10"] == {"bed_alert": "22:00-06:30", "by": "Ann"}
    enter(room, "Edit")
    for name, number in [("Bea", ""), (MARKUP, "555 0100"), ("Bea", "")]:
        resident.fill(name)
        expect(phone).to_have_value(number)
    expect(dialog.get_by_text("used here before")).to_be_hidden()
    save()
    wait_until(lambda: nodes.settings["room-10"]["bed_alert"] == "off")
    assert "555 0100" not in hub.config.read_text()
    enter(room, "Edit")
    resident.fill(MARKUP.upper())
    expect(dialog.get_by_text("used here before")).to_be_visible()
    enter(page, "Cancel", "Add a login")
    dialog.get_by_label("Name").fill("Son")
    dialog.get_by_label("Password").fill(PASSWORD)
    dialog.get_by_label("Bea").press("Space")
    save()
    son = hub.visitor()
    son.get("/api/login", {"name": "Son", "password": PASSWORD})
    assert [each["node"] for each in son.get("/api/state")["rooms"]] == ["room-10"]
    enter(page.locator("#managed .item", has_text="Son"), "Remove")
    enter(page, "Yes,")
    expect(dialog).to_have_count(0)
    assert son.ask("/api/state")[0] == 401
    assert not is_too_wide(page)
    page.get_by_role("link", name="Now").press("Enter")
    expect(page.locator(".room", has_text="room-10")).to_contain_text("Bea")
    enter(page, "Pause", "Yes,")  # nothing is chosen yet, so this pauses nobody
    dialog.get_by_label("Rooms").select_option("Bea")
    dialog.get_by_label("For how long").select_option("900")
    enter(page, "Yes,")
    expect(page.locator(".room", has_text="room-10")).to_contain_text("Paused")
    nodes.show("room-10", mode="watching", mode_by=None)
    assert nodes.commands == [{"command": "mode", "mode": "paused", "by": "Ann", "duration_s": 900}]
