"""The reasons that the page keeps with each incident and near miss."""

import pytest
from playwright.sync_api import expect

from penumbra.care.commands import Close
from penumbra.settings import RemoteSettings
from penumbra.setup_page import history as history_module
from penumbra.setup_page.accounts import MOST_LINES, MOST_NEAR_MISSES
from penumbra.setup_page.history import HISTORY_FILE, History
from penumbra.stored.files import StoredFile
from tests.care.room import Room, a_walk, strip
from tests.care.test_falls import BED, HERE, fallen
from tests.support.home import Home, a_fall, lying_still
from tests.support.page import PageClient


def enter(history, room):
    """As the page does on each turn."""
    for event in room.events:
        history.note(event)
    room.events.clear()
    history.note_reasons(room.take_reasons())
    history.save()
    return history


def words_of(history, key):
    return [line.words for line in history.accounts[key]]


@pytest.fixture
def writes(monkeypatch):
    saved, save = [], StoredFile.save
    monkeypatch.setattr(StoredFile, "save", lambda *both: saved.append(1) or save(*both))
    return saved


def test_a_long_incident_keeps_its_decisions_and_writes_only_for_events(tmp_path, writes):
    history, room = History(tmp_path), fallen().wait(16)
    incident = room.open[0].id
    enter(history, room)
    for number in range(20):
        enter(history, room.holds("floor", clear=bool(number % 2)).wait(15))
    assert len(writes) == 1
    enter(history, room.command(Close(incident, "resolved")))

    lines = History(tmp_path).accounts[incident]
    assert len(lines) == MOST_LINES
    decisions = [(line.kind, round(line.after_s)) for line in lines if line.kind != "look"]
    assert decisions == [("countdown", 0), ("ring", 15), ("quiet", 316)]
    assert lines[[line.kind for line in lines].index("ring") - 1].kind == "look"


def test_an_account_goes_on_after_a_restart_without_inventing_times(tmp_path):
    room = fallen().wait(5)
    enter(History(tmp_path), room)
    (lines,) = enter(History(tmp_path), room.restarted().wait(15)).accounts.values()
    assert (lines[0].after_s, lines[-1].after_s, lines[-1].kind) == (0, None, "ring")


def test_a_cancelled_suspicion_is_kept_even_without_near_misses(tmp_path):
    history = enter(History(tmp_path, keeps_near_misses=False), fallen("furniture").wait(16))
    assert "on furniture or upright" in words_of(history, history.described[0]["incident"])[-1]


def test_near_misses_are_shown_at_once_and_written_late(tmp_path, writes, monkeypatch):
    history, room = History(tmp_path), fallen("unsure", 0.2).wait(10)
    (near_miss,) = enter(history, room).near_misses
    assert "nobody was seen on the floor" in near_miss["words"]
    assert "raises no alarm by itself" in words_of(history, near_miss["id"])[0]
    assert writes == []

    later = history_module.time.monotonic() + history_module.SAVE_EVERY_S
    monkeypatch.setattr(history_module.time, "monotonic", lambda: later)
    history.save()
    history.save()
    assert writes == [1]
    assert History(tmp_path).accounts == history.accounts


def test_weak_scores_crowd_out_no_veto(tmp_path):
    history, room = History(tmp_path), Room(BED).falls(0.3).wait(10)
    for _ in range(3 * MOST_NEAR_MISSES):
        enter(history, room.falls(0.3, 0.2).wait(10))
    assert [each["weak"] for each in history.near_misses] == [True] * MOST_NEAR_MISSES + [False]
    assert len(history.accounts) == MOST_NEAR_MISSES + 1


def test_a_wait_that_turns_into_an_alarm_is_no_near_miss(tmp_path):
    history, room = History(tmp_path), Room(BED).see(a_walk(0.6, 0.3)).falls(0.3)
    enter(history, room)
    assert not enter(history, room.wait(2.5).falls(HERE).wait(10)).near_misses
    assert "rest zone" in words_of(history, room.open[0].id)[0]


def test_blindness_enters_the_account_of_an_open_incident(tmp_path):
    room = fallen(room=Room(RemoteSettings(confirm_after_s=20)))
    room.sign = "dark"
    history = enter(History(tmp_path), room.wait(10))
    assert "cannot see well enough (dark)" in words_of(history, room.open[0].id)[-1]


def test_a_near_miss_outlasts_a_restart_unless_the_node_keeps_no_diary(tmp_path, broker, visit):
    sofa = [{"name": "Sofa", "kind": "rest", "polygon": strip(0, 1)}]
    with Home(tmp_path, broker.url, setup_port=0, zones=sofa) as home:
        home.play(a_fall(), lying_still(10))
    with Home(tmp_path, broker.url, setup_port=0) as home:
        visitor = visit(f"{home.page.url}#alerts")
        expect(visitor.page.locator("#near-misses .item")).to_have_count(1)
        visitor.press("Why?")
        expect(visitor.page.get_by_role("dialog")).to_contain_text("ends in a rest zone")
    with Home(tmp_path, broker.url, setup_port=0, zones=sofa, publish_actions=False) as home:
        home.play(a_fall(), lying_still(10))
        assert PageClient(home.page.url).get("state")["near_misses"] == []
    assert not any(b"score" in each.read_bytes() for each in tmp_path.glob(f"{HISTORY_FILE}*"))
