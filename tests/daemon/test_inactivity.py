"""Inactivity across restarts and between the nodes of one home."""

import pytest

from penumbra.daemon import saved_state
from tests.support.broker import wait_until
from tests.support.home import Home
from tests.support.living_room import a_short_walk, filmed

SHARING = {"home": "Mum's", "inactivity_after_s": 20}


def settle(carer):
    """Once this returns, the node has dealt with all that was sent to it before."""
    for _ in range(2):
        assert carer.ask("flat", "config/set", {})["ok"]


def walk_and_stop(home):
    home.play(filmed(a_short_walk()))


def test_someone_seen_in_the_bedroom_is_told_of_and_the_carer_decides(tmp_path, broker, carer):
    with (
        Home(tmp_path / "flat", broker.url, **SHARING) as living_room,
        Home(tmp_path / "bedroom", broker.url, node="bedroom", **SHARING) as bedroom,
    ):
        walk_and_stop(living_room)
        living_room.wait(25)
        incident = carer.wait_for_event("inactivity")["incident"]
        wait_until(lambda: len(carer.on("availability")) == 2)
        walk_and_stop(bedroom)
        seen = carer.wait_for_event("someone_seen")
        assert (seen["incident"], seen["where"]) == (incident, "elsewhere")
        assert not carer.events("closed")
        assert carer.on("flat/status")[-1].json["presence"]["state"] == "elsewhere"


def test_no_late_repeat_no_other_home_and_no_rubbish_ends_a_wait(tmp_path, broker, carer):
    seen = {"home": "Mum's", "sighting": "s-1", "age_s": 500}
    with Home(tmp_path, broker.url, **SHARING) as home:
        carer.wait_until_online()
        walk_and_stop(home)
        home.wait(25)
        carer.wait_for_event("inactivity")
        next_door = {"home": "next door", "sighting": "s-2", "age_s": 0}
        for payload in (seen, seen | {"age_s": 1}, next_door, b"\xff"):
            carer.publish("penumbra/bedroom/seen", payload)
        settle(carer)
        carer.messages[:] = [each for each in carer.messages if each.payload != b"\xff"]
        assert not carer.events("someone_seen")
        carer.publish(
            "penumbra/bedroom/seen", {"home": " mum\u2019s", "sighting": "s-3", "age_s": 1}
        )
        carer.wait_for_event("someone_seen")


@pytest.mark.parametrize(("rebooted", "reason"), [(False, "still"), (True, "unseen")])
def test_a_wait_outlasts_a_restart_and_a_power_cut(
    tmp_path, broker, carer, monkeypatch, rebooted, reason
):
    limits = {"inactivity_after_s": 60, "unseen_after_s": 40}
    with Home(tmp_path / "state", broker.url, **limits) as home:
        walk_and_stop(home)
        home.wait(30)
    if rebooted:
        monkeypatch.setattr(saved_state, "BOOT_ID", tmp_path / "boot")
        saved_state.BOOT_ID.write_text("another")
    with Home(tmp_path / "state", broker.url, **limits) as home:
        home.wait(41)
        assert carer.wait_for_event("inactivity")["reason"] == reason
