"""A night in which the node did not watch is not shown as a quiet one."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from penumbra.setup_page import unwatched
from penumbra.setup_page.history import History
from tests.support.home import Home, darkness, lying_still
from tests.support.page import PageClient

HOUR_S = 3600


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1e9, trusted=True)
    monkeypatch.setattr(unwatched, "time", SimpleNamespace(time=lambda: clock.now))
    monkeypatch.setattr(unwatched, "clock_is_synchronised", lambda: clock.trusted)
    return clock


def live(history, clock, *spells):
    t = 0
    for cause, seconds in (*spells, (None, 0)):
        history.unwatched.follow(t, cause)
        t, clock.now = t + seconds, clock.now + seconds
    return history


def lengths(history):
    spells = history.unwatched.describe()["spells"]
    return [(each["cause"], each["until"]["at"] - each["since"]["at"]) for each in spells[::-1]]


@pytest.mark.parametrize(("stopping", "off"), [(True, "off"), (False, "cut_off")])
def test_blind_paused_and_off_are_kept_but_not_a_moment_s_trouble(
    tmp_path, clock, stopping, off, monkeypatch
):
    monkeypatch.setattr("penumbra.setup_page.history.SAVE_EVERY_S", 0)  # the hourly save is due
    day = ("dark", HOUR_S), (None, 100), ("covered", 20), (None, 100), ("paused", 600)
    live(History(tmp_path), clock, *day).save(stopping=stopping)
    clock.now += 8 * HOUR_S
    assert lengths(History(tmp_path)) == [("dark", HOUR_S), ("paused", 600), (off, 8 * HOUR_S)]


def test_a_night_off_is_told_before_the_clock_is_set_and_measured_after(tmp_path, clock):
    History(tmp_path).save(stopping=True)
    clock.trusted = False
    history = History(tmp_path)
    assert lengths(history) == [("off", 0)]
    clock.now, clock.trusted = clock.now + 8 * HOUR_S + 30, True
    history.unwatched.follow(30, None)
    assert lengths(history) == [("off", 8 * HOUR_S)]


def test_trouble_that_comes_and_goes_is_one_spell(tmp_path, clock):
    history = live(History(tmp_path), clock, *[("flicker", 40), (None, 10)] * 100)
    assert lengths(history) == [("flicker", 4990)]


def test_it_claims_to_be_complete_only_since_the_last_spell_that_it_dropped(tmp_path, clock):
    began = clock.now
    history = live(History(tmp_path), clock, *[("dark", 100), (None, 100)] * 23)
    assert len(lengths(history)) == unwatched.MOST_SPELLS
    assert history.unwatched.describe()["known_since"]["at"] == began + 500


@pytest.mark.parametrize("screen", ["phone", "desktop"])
def test_the_page_says_when_the_node_was_not_watching(tmp_path, broker, visit):
    with Home(tmp_path, broker.url, setup_port=0) as home:
        client, visitor = PageClient(home.page.url), visit(f"{home.page.url}#alerts")
        home.play(lying_still(1))
        visitor.sees("It has been watching")
        assert client.post("command", command="mode", mode="paused", duration_s=3 * HOUR_S)["ok"]
        home.wait(3 * HOUR_S + 1)
        home.play(darkness(80))
        visitor.sees("It is too dark to see.")
    stored = History(tmp_path).unwatched.describe()["spells"]
    assert [each["cause"] for each in stored][-2:] == ["dark", "paused"]
    with Home(tmp_path, broker.url, setup_port=0) as home:
        visitor = visit(f"{home.page.url}#alerts")
        for words in "For 3 h", "The camera was paused.", "It is too dark to see.":
            expect(visitor.page.locator("#unwatched")).to_contain_text(words)
        visitor.sees("None was raised, but the camera was not always watching")
