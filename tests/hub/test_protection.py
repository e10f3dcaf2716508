"""Lowered protection is told, with who did it, and is kept in a log."""

import pytest

from penumbra.hub.dashboard import history_views
from penumbra.hub.residents import owner_now
from tests.support.hub import stamp, status
from tests.support.hub_core import Core

BED = {"name": "bed", "kind": "rest", "polygon": [[0, 0], [1, 0], [1, 1]]}
CONFIG = {"confirm_after_s": 15.0, "unseen_after_s": 43200.0, "zones": [BED]}


@pytest.fixture
def core(tmp_path):
    core = Core(tmp_path)
    core.say("config", CONFIG)
    core.wait(3)
    return core


def log(core):
    return [
        (each["kind"], each["by"])
        for each in history_views.protection(core.hub, [owner_now(core.settings, "bedroom")])
    ]


def test_a_pause_is_told_again_each_day_and_so_is_its_end(core):
    until = stamp(core.clock.now() + 3600)
    core.say("status", status(mode="paused", mode_until=until, mode_by="Ann"))
    core.wait(1)
    (notice,) = core.to("First")
    assert (notice.title, notice.text) == (
        "Paused: bedroom",
        "03:14 · Paused by Ann until 04:14. A fall there would not be reported.",
    )
    core.restart()
    core.say("status", status(mode="paused", mode_until=until, mode_by="Ann"))
    core.wait(25 * 3600, 1800)
    core.say("status", status())
    core.wait(1)
    texts = [each.text.partition(" · ")[2][:19] for each in core.to("First")]
    assert texts == ["Paused by Ann until", "Still paused by Ann", "Watched again."]
    assert log(core) == [("watching", None), ("paused", "Ann"), ("paused", "Ann")]


@pytest.mark.parametrize(("days", "repeats"), [(None, 9), (30, 1)])
def test_an_absence_is_repeated_only_by_day_and_with_an_end_only_weekly(core, days, repeats):
    until = days and stamp(core.clock.now() + days * 86400)
    core.say("status", status(mode="away", mode_until=until))
    core.wait(10 * 86400, 3600)
    times = [each.at for each in core.to("First") if "Still set" in each.text]
    assert [core.clock.local(at).hour for at in times] == [9] * repeats


def test_each_new_end_of_an_absence_is_told_and_several_rooms_are_named(core):
    for days in (14, 3, 10):
        core.say("status", status(mode="away", mode_until=stamp(core.clock.now() + days * 86400)))
        core.wait(1)
    assert len(core.to("First")) == 3
    for node in ("bedroom", "hall"):
        core.say("status", status(mode="paused"), node)
    core.wait(1)
    lines = core.to("First")[-1].text.splitlines()
    assert [line.split()[2] for line in lines] == ["bedroom:", "hall:"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"confirm_after_s": 600.0}, "Bob changed confirm_after_s from 15 to 600."),
        ({"unseen_after_s": None}, "Bob changed unseen_after_s from 43200 to off."),
        ({"zones": []}, 'Bob removed the rest zone "bed".'),
        ({"zones": [BED | {"limit_s": 9}]}, 'Bob changed the rest zone "bed".'),
        ({"zones": [BED, BED | {"name": "tv", "kind": "ignore"}]}, 'added the ignore zone "tv".'),
    ],
)
@pytest.mark.parametrize("hub_was_down", [False, True])
def test_a_changed_setting_or_zone_is_told(core, change, words, hub_was_down):
    if hub_was_down:
        core.restart()
    core.say("config", CONFIG | change, retained=hub_was_down)
    core.say("status", status(changed_by="Bob"), retained=hub_was_down)
    core.wait(4)
    (notice,) = core.to("First")
    assert notice.text.endswith(words)
    assert log(core) == [("settings", "Bob")]


def test_an_upgrade_that_adds_fields_is_no_change(core):
    core.say("config", CONFIG | {"new_s": 5, "zones": [BED | {"limit_s": None, "on_floor": False}]})
    core.wait(4)
    assert not core.sent


def test_many_changes_share_messages_and_the_last_is_told(core):
    for value in range(20, 60):
        core.say("config", CONFIG | {"confirm_after_s": value})
        core.wait(4)
    core.wait(600, 20)
    assert len(core.to("First")) == 7
    assert core.to("First")[-1].text.endswith("from 58 to 59.")
    assert len(log(core)) == 40


def test_a_room_that_cannot_be_answered_for_is_logged(core):
    core.say("status", status(blind="covered"))
    core.wait(310, 5)
    core.say("status", status())
    core.wait(70, 5)
    assert log(core) == [("trouble_over", None), ("trouble", None)]
