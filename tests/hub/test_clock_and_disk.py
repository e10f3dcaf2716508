"""Ringing needs no right clock and no disk."""

import resource

import pytest

from penumbra.hub import database
from tests.support.hub import HubProcess, StandInNodes, contact, event, status
from tests.support.hub_core import Core, contacts

YEAR_S = 365 * 86400


@pytest.mark.parametrize("step_s", [-2 * YEAR_S, -30, 13 * 3600, 2 * YEAR_S])
def test_a_step_of_the_clock_moves_no_ring_and_kills_no_button(tmp_path, step_s):
    core = Core(tmp_path)
    core.fall()
    core.clock.offset += step_s
    core.wait(59)
    assert len(core.sent) == 1
    core.wait(1)
    assert core.rings("Second")
    core.press(core.sent[0])
    assert core.commands


@pytest.mark.parametrize("step_s", [-2 * YEAR_S, 2 * YEAR_S])
def test_a_start_with_a_wrong_clock_loses_no_button_answer_or_message(tmp_path, step_s):
    core = Core(tmp_path)
    core.fall()
    core.broken = {"First"}
    core.hub.on_link("gone")
    core.press(core.sent[0], "resolve")
    core.broken, core.clock.offset = set(), core.clock.offset + step_s
    core.restart()
    core.say("status", status())
    core.wait(2)
    assert core.commands[0][2]["command"] == "resolve"
    assert core.to("First")[-1].title == "All clear: bedroom"


def test_an_untrusted_time_is_not_shown_and_is_put_right_later(tmp_path):
    core = Core(tmp_path, start="2026-07-02T08:54")
    core.clock.synchronised = False
    core.event("help", time_trusted=False)
    assert core.sent[0].text == "Someone called for help in the bedroom at an unknown time."
    core.wait(30)
    core.clock.offset, core.clock.synchronised = core.clock.offset + 13 * 3600, True
    core.wait(30)
    assert "at 21:54." in core.rings("Second")[0].text


def test_an_untrusted_time_stays_hidden_after_a_restart(tmp_path):
    core = Core(tmp_path, start="2026-07-02T08:54")
    core.clock.synchronised = False
    core.event("help", time_trusted=False)
    core.clock.offset, core.clock.synchronised = core.clock.offset + 13 * 3600, True
    core.restart()
    core.wait(1)
    assert "at an unknown time." in core.rings("Second")[0].text


def test_a_nodes_trusted_time_is_shown_by_a_hub_that_has_none(tmp_path):
    core = Core(tmp_path, start="1970-01-02T00:00")
    core.clock.synchronised = False
    core.say("event", event("help", "i-1") | {"time": "2026-07-02T20:54:00Z"})
    assert "at 21:54 on Thu 2 Jul" in core.sent[0].text


def test_hours_of_duty_leave_nobody_out_while_the_clock_is_untrusted(tmp_path):
    core = Core(tmp_path, contacts(Day='hours = "07:00-22:00"', Night='hours = "22:00-07:00"'))
    core.clock.synchronised = False
    core.fall()
    core.wait(60)
    assert {ring.to for ring in core.rings()} == {"Night", "Day"}


def test_a_hub_without_a_state_folder_rings_and_stores_it_all_once_it_can(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_RETRY_S", 0)
    (tmp_path / "card").touch()
    core = Core(tmp_path / "card" / "hub")
    core.fall()
    assert core.rings()
    assert "cannot store anything" in core.hub.own_troubles()["disk"]
    (tmp_path / "card").unlink()
    core.wait(1)
    assert "disk" not in core.hub.own_troubles()
    core.restart()
    assert core.hub.incidents.open["bedroom/i-1"].rung


def test_a_hub_that_starts_on_a_full_disk_remembers_rings_and_says_so(tmp_path, broker, first):
    def fill_the_disk():
        # No file may grow past this, which leaves room for the log alone.
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    settings = f"offline_after_s = 1\n{contact('First', first)}"
    with StandInNodes(broker, "hall", "attic") as nodes:
        with HubProcess(tmp_path, broker.url, settings):
            nodes.fall("hall")
            ring = first.wait_for("hall")
        with HubProcess(tmp_path, broker.url, settings, preexec_fn=fill_the_disk):
            nodes.fall("attic")
            first.wait_for("attic", "&priority=5")
            first.wait_for("cannot store anything")
            first.press(ring)
            first.wait_for("First is on the way")
