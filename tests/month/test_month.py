"""From `setup` through a month, with real Mosquitto, ntfy and Chromium, and no shell after it."""

import re
import shutil
from datetime import date, datetime

import pytest
from playwright.sync_api import expect, sync_playwright

from penumbra_calibration.scenes import falls, routines
from tests.month.household import ZONE, Household, crossing
from tests.support.boards import TemporaryBoard
from tests.support.broker import PATIENCE_S, free_port, wait_until
from tests.support.home import STEP_S, with_noise
from tests.support.living_room import perform, room
from tests.support.ntfy import NtfyServer, Phone, fetch
from tests.support.scenes import actor_at

FIRST_MONDAY = datetime(2025, 5, 5, 1, tzinfo=ZONE)
BRISK, SLOW = 1.2, 0.7  # metres a second


class Reader(Phone):
    """Reads each message once."""

    def __init__(self, server, link):
        super().__init__(server, link.removesuffix("?secure=false").rpartition("/")[2])
        self._read = set()

    def next(self, words):
        def found():
            new = (each for each in self.messages() if each["id"] not in self._read)
            return next((m for m in new if words in f"{m.get('title')} {m['message']}"), None)

        try:
            message = wait_until(found, f"{words!r} on the phone")
        except AssertionError:
            print(*(f"{m.get('title')}: {m['message']}" for m in self.messages()), sep="\n")
            raise
        self._read.add(message["id"])
        return message

    def alerts(self):
        """The first sentence of each that has rung, with its time. A repeat is no further one."""
        return {ring["message"].partition(".")[0] for ring in self.rings()}

    def write(self, words):
        fetch(self.url, words.encode())


def a_fall(start_x, fall, z=0):
    """The pictures of going down, of lying for 20 s, and of getting up and leaving."""
    actor = actor_at(start_x, seed=1)
    actor.walk_to(start_x / 6, z, speed=1.0, halt=False)
    fall(actor, 1.0)
    lying_from = round(actor.t / STEP_S)
    routines.get_up(actor)
    actor.walk_to(-start_x * 1.1, 0, speed=1.0, halt=False)
    pictures = list(perform(actor))
    down, up = pictures[:lying_from], pictures[lying_from:]
    return list(with_noise(down + down[-1:] * 200)), list(with_noise(up + [room()] * 50))


def live(home, until, speed=BRISK, hours=(6, 14, 22)):
    while home.now.date() < until:
        home.leap()
        if home.now.hour in hours:
            home.play(crossing(speed))


@pytest.fixture
def ntfy(tmp_path):
    with NtfyServer(tmp_path) as server:
        yield server


@pytest.fixture
def page():
    expect.set_options(timeout=1000 * PATIENCE_S)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport={"width": 390, "height": 720}, has_touch=True)


@pytest.mark.timeout(600)
def test_a_month_without_a_shell(tmp_path, ntfy, page, monkeypatch):
    with TemporaryBoard(tmp_path / "board", ["mosquitto"]) as board:
        answers = (
            f"{board.as_first} --source rtsp://127.0.0.1:9/hall --room Hall --person Mum "
            f"--contact Ann --contact Ben --ntfy-server {ntfy.url} --timezone oslo "
            f"--dashboard-port {free_port()} --key-holder 'the neighbour at no. 4'"
        )
        assert board.setup(answers) == 0
        ann, ben = (Reader(ntfy, link) for link in board.script.links[:2])
        with Household(board, monkeypatch, FIRST_MONDAY) as home:
            live(home, date(2025, 5, 6))
            a_false_alarm_is_taught(home, ann)
            live(home, date(2025, 5, 9))
            a_fall_is_answered_and_closed(home, ann, ben)
            a_hospital_stay_passes(home, ann, ben)
            cara = a_contact_is_changed(board, page, ntfy)
            heard_by_ben = len(ben.messages())
            ben.write("pause")
            live(home, date(2025, 5, 26))
            live(home, date(2025, 6, 3), SLOW)

            for phone in (ann, cara):
                note = phone.next("Changed last week: Mum")
                assert re.search(r"Walking was about \d+% slower", note["message"])
                assert note["priority"] < 4
            assert sum("Changed last week" in m.get("title", "") for m in ann.messages()) == 1
            assert len(ben.messages()) == heard_by_ben + 1  # his own word, unanswered
            assert len(ann.alerts()) == 2
            the_history_tells_it_all(page)


def a_false_alarm_is_taught(home, ann):
    down, up = a_fall(-3.2, falls.fall_onto_bed, z=1.5)  # she drops onto a couch
    home.play(down)
    ann.press(ann.next("Mum had a fall"))
    ann.press(ann.next("Ann is on the way"), "False alarm")
    ann.next("has learnt")
    home.play(up)
    home.leap()
    home.play(down, up)
    assert len(ann.alerts()) == 1


def a_fall_is_answered_and_closed(home, ann, ben):
    down, up = a_fall(3.2, falls.fall_forwards)
    home.leap()
    home.play(down)
    wait_until(lambda: len(ann.alerts()) == 2, "the second alert")
    ring = ann.rings()[-1]
    assert "the neighbour at no. 4" in ring["message"]
    assert (ring["priority"], ring["actions"][0]["label"]) == (5, "On my way")

    # Neither a forged code nor the buttons of the last alert answer this one.
    fetch(ring["actions"][0]["url"], b"x" * 24)
    for label in ("On my way", "All is well"):
        ann.press(ann.rings()[0], label)
    ann.press(ring, "I cannot go")
    ben.press(ben.next(ring["message"].partition(".")[0]))
    ann.next("Ben is on the way")
    ben.press(ben.next("Ben is on the way"), "All is well")
    ann.next("Ben said at")
    home.play(up)


def a_hospital_stay_passes(home, ann, ben):
    ann.write("Away until 14 May ")
    ann.next("Done")
    assert "Ann" in ben.next("Away: Mum")["message"]
    live(home, date(2025, 5, 13), hours=[10])  # somebody feeds the cat
    ann.write("STATUS")
    assert "way until" in ann.next("Status")["message"]
    live(home, date(2025, 5, 14), hours=[10])
    live(home, date(2025, 5, 15))
    ann.write("status")
    assert "way until" not in ann.next("Status")["message"]


def a_contact_is_changed(board, page, ntfy):
    name, password = re.search(r"Name: (.+)\n  Password: (\S+)", board.script.text).groups()
    page.goto(board.script.links[2])
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    press(page, "Log in")
    page.get_by_role("link", name="Manage").press("Enter")
    press(page, "Add a contact")
    page.locator("dialog").get_by_label("Name").fill("Cara")
    press(page, "Save")
    cara = Reader(ntfy, page.locator(".topic").inner_text())
    page.keyboard.press("Escape")
    press(page.locator("#managed .item", has_text="Ben"), "Remove…")
    press(page, "Yes, remove")
    expect(page.locator("#managed")).not_to_contain_text("Ben")
    return cara


def the_history_tells_it_all(page):
    page.get_by_role("link", name="History").press("Enter")
    expect(page.locator("body")).to_contain_text("slower than usual")
    page.get_by_role("link", name="Log").press("Enter")
    for words in ("Cara is now a contact", "Ben is no longer a contact"):
        expect(page.locator("body")).to_contain_text(words)


def press(within, name):
    """By key, since the pages ignore a tap that follows another at once."""
    within.get_by_role("button", name=name).filter(visible=True).first.press("Enter")
