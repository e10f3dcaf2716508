"""The resident's say, as a subscriber sees it."""

from datetime import datetime, timedelta, timezone

import pytest
from click.testing import CliRunner

from penumbra.cli import penumbra
from penumbra.daemon import wall_clock
from tests.support.broker import wait_until
from tests.support.cameras import MjpegCamera
from tests.support.contract import schema
from tests.support.home import Home, a_fall, lying_still, nothing
from tests.support.living_room import a_tour, filmed
from tests.support.node import NodeProcess


class WatchedCamera(MjpegCamera):
    viewers = 0

    def finish_request(self, *request):
        self.viewers += 1
        try:
            super().finish_request(*request)
        finally:
            self.viewers -= 1


def command(carer, name, **fields):
    return carer.ask("flat", "command", {"command": name, **fields})


def status(carer):
    return carer.on("status")[-1].json


def test_a_pause_closes_the_camera_ends_by_itself_and_is_no_blindness(home, carer):
    home.play(lying_still(1))
    assert command(carer, "mode", mode="paused", duration_s=60)["ok"]
    assert not home.camera.is_open
    left = datetime.fromisoformat(status(carer)["mode_until"]) - datetime.now(timezone.utc)
    assert 0 < left.total_seconds() <= 60

    home.wait(55)
    assert not home.camera.is_open
    home.wait(6)
    wait_until(lambda: home.camera.is_open)
    home.play(a_fall())
    carer.wait_for_event("fall_suspected")
    assert (status(carer)["mode"], status(carer)["mode_until"]) == ("watching", None)
    assert not carer.events("blind")


def test_the_end_of_a_pause_is_dated_anew_when_the_clock_is_set(home, carer, monkeypatch):
    def left_s():
        until = datetime.fromisoformat(status(carer)["mode_until"])
        return (until - datetime.now(timezone.utc)).total_seconds()

    home.play(lying_still(1))
    with monkeypatch.context() as patch:
        patch.setattr(wall_clock, "now", lambda: datetime.now(timezone.utc) - timedelta(days=3))
        assert command(carer, "mode", mode="paused", duration_s=3600)["ok"]
        assert left_s() < 0
    home.wait(5)
    wait_until(lambda: 3500 < left_s() <= 3600)


def test_a_paused_node_hangs_up_on_a_real_camera(tmp_path, broker, carer):
    with WatchedCamera() as camera, NodeProcess(tmp_path, camera.url, broker.url):
        carer.wait_until_online()
        wait_until(lambda: camera.viewers == 1)
        assert command(carer, "mode", mode="paused")["ok"]
        wait_until(lambda: camera.viewers == 0)
        assert command(carer, "mode", mode="watching")["ok"]
        wait_until(lambda: camera.viewers == 1)


def test_a_pause_outlasts_a_restart_without_opening_the_camera(tmp_path, broker, carer):
    with Home(tmp_path, broker.url):
        carer.wait_until_online()
        assert command(carer, "mode", mode="paused")["ok"]
        until = status(carer)["mode_until"]
    with Home(tmp_path, broker.url) as home:
        home.wait(3000)
        assert home.camera.times_opened == 0
        carer.wait_until_online()
        assert status(carer)["mode_until"] == until
        home.wait(601)
        wait_until(lambda: home.camera.is_open)


@pytest.mark.parametrize("mode", ["paused", "away"])
def test_no_mode_silences_an_open_incident_or_a_call_for_help(home, carer, mode):
    home.play(a_fall())
    assert command(carer, "mode", mode=mode)["ok"]
    assert command(carer, "help")["ok"]
    home.wait(20)
    home.wait(121)
    wait_until(lambda: {each["kind"] for each in carer.events("reminder")} == {"fall", "help"})
    assert [each["kind"] for each in status(carer)["incidents"]] == ["fall", "help"]


def test_away_waits_for_nobody_and_ends_when_somebody_comes_home(tmp_path, broker, carer):
    with Home(tmp_path, broker.url, inactivity_after_s=20) as home:
        carer.wait_until_online()
        home.play(filmed(a_tour()))
        assert command(carer, "mode", mode="away")["ok"]
        home.play(nothing(60))
        assert command(carer, "test")["ok"]
        assert (status(carer)["mode"], status(carer)["incidents"]) == ("away", [])
        home.play(a_fall())
        carer.wait_for_event("fall_suspected")
        assert status(carer)["mode"] == "watching"


def test_the_shell_sets_the_mode_and_the_status_says_who_asked(home, carer, broker):
    def shell(words):
        result = CliRunner().invoke(penumbra, [*words.split(), "--broker", broker.url])
        assert result.exit_code == 0, result.output
        wait_until(lambda: status(carer)["mode"] == result.stdout.split()[1])
        return status(carer)["mode"], status(carer)["mode_by"]

    assert shell("away flat --by Ann") == ("away", "Ann")
    assert shell("pause flat --for 1m --by Bo") == ("paused", "Bo")
    home.wait(61)
    wait_until(lambda: (status(carer)["mode"], status(carer)["mode_by"]) == ("away", "Ann"))
    assert shell("resume flat") == ("watching", None)
    assert carer.ask("flat", "config/set", {"confirm_after_s": 600, "by": "Cy"})["ok"]
    wait_until(lambda: status(carer)["changed_by"] == "Cy")


def test_ending_a_pause_early_brings_back_the_absence(home, carer):
    for before in "away", "watching":
        assert command(carer, "mode", mode=before)["ok"]
        assert command(carer, "mode", mode="paused")["ok"]
        for _ in range(2):
            assert command(carer, "end_pause")["ok"]
            assert (status(carer)["mode"], home.camera.is_open) == (before, True)


def test_status_says_which_timers_are_off_and_who_did_it_also_after_a_restart(
    tmp_path, broker, carer
):
    def restarted(**settings):
        carer.sync()
        carer.messages.clear()
        with Home(tmp_path, broker.url, **settings):
            carer.wait_until_online()
            assert command(carer, "test")["ok"]
            shell = CliRunner().invoke(penumbra, ["status", "--broker", broker.url])
            assert "TIMERS OFF (still, unseen)" in shell.stdout
            return status(carer)["timers_off"], status(carer)["changed_by"]

    off = ["still", "unseen"]
    with Home(tmp_path, broker.url):
        carer.wait_until_online()
        assert carer.ask("flat", "config/set", {"timers_off": off, "by": "Cy"})["ok"]
        wait_until(lambda: status(carer)["timers_off"] == off)
    assert restarted() == (off, "Cy")
    assert restarted(confirm_after_s=600) == (off, None)  # an edit of the file is not theirs


def test_only_a_carer_ends_a_call_for_help(home, carer):
    assert command(carer, "help")["ok"]
    incident = carer.wait_for_event("help")["incident"]
    home.play(filmed(a_tour()))
    assert command(carer, "resolve", incident=incident)["ok"]
    assert carer.wait_for_event("closed")["reason"] == "resolved"


def test_a_mode_that_makes_no_sense_is_refused(home, carer):
    for fields in [
        {},
        {"mode": "off"},
        {"mode": "paused", "duration_s": 0},
        {"mode": "paused", "duration_s": "60"},
        {"mode": "paused", "duration_s": 86401},
        {"mode": "away", "duration_s": 1e300},
    ]:
        assert not schema("command").is_valid({"command": "mode", **fields})
        assert not command(carer, "mode", **fields)["ok"]
    assert status(carer)["mode"] == "watching"


def test_a_day_can_be_kept_private_and_alerts_still_go(tmp_path, broker, carer):
    private = {"publish_actions": False, "publish_presence": False}
    with Home(tmp_path, broker.url, **private) as home:
        carer.wait_until_online()
        assert not carer.ask("flat", "config/set", {"publish_actions": True})["ok"]
        home.play(a_fall(), nothing(30))
        carer.wait_for_event("fall_confirmed")
    assert not carer.events("action")
    assert {message.payload for message in carer.on("action")} == {b""}
    assert {message.json["presence"]["state"] for message in carer.on("status")} == {"private"}
