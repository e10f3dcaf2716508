"""A fall's life, as a subscriber sees it."""

from datetime import datetime, timedelta

import pytest

from penumbra.daemon import wall_clock
from penumbra.daemon.state_saver import StateSaver
from tests.support.broker import wait_until
from tests.support.contract import check_contract
from tests.support.home import Home, a_fall, darkness, lying_still, nothing

FALL, THUMBNAIL = "penumbra/flat/fall", "penumbra/flat/thumbnail"


def command(carer, name, **fields):
    return carer.ask("flat", "command", {"command": name, **fields})


@pytest.mark.parametrize(
    ("afterwards", "reason"), [(lying_still, None), (darkness, "dark"), (nothing, "no_frames")]
)
def test_a_fall_is_confirmed_on_time_whatever_the_camera_does(home, carer, afterwards, reason):
    home.play(a_fall(), afterwards(20))
    confirmed = carer.wait_for_event("fall_confirmed")
    (suspected,) = carer.events("fall_suspected")
    assert confirmed["incident"] == suspected["incident"]
    assert confirmed["t"] - suspected["t"] == pytest.approx(15, abs=0.2)
    assert [event["reason"] for event in carer.events("blind")] == [reason] * bool(reason)

    home.play(lying_still(5))
    assert command(carer, "test")["ok"]
    carer.wait_for_event("test")
    assert len(carer.events("sighted")) == bool(reason)
    assert carer.on("fall")[-1].json["state"] == "confirmed"


def test_a_pictogram_goes_with_the_suspicion_and_again_with_the_confirmation(
    tmp_path, broker, carer
):
    with Home(tmp_path, broker.url, thumbnail_style="pictogram") as home:
        carer.wait_until_online()
        home.play(a_fall(), nothing(20))
        confirmed = carer.wait_for_event("fall_confirmed")
        carer.wait_for("thumbnail", lambda message: confirmed["id"].encode() in message.payload)
    pngs = [message.payload for message in carer.on("thumbnail") if message.payload]
    assert carer.events("fall_suspected")[0]["id"].encode() in pngs[0]
    assert all(b"style\0pictogram" in png for png in pngs)


def test_reminders_rest_after_an_acknowledgement_and_then_resume(home, carer, broker):
    home.play(a_fall(), nothing(15 + 250))
    wait_until(lambda: len(carer.events("reminder")) == 2)
    incident = carer.events("reminder")[0]["incident"]
    assert command(carer, "acknowledge", incident=incident)["ok"]
    assert broker.retained()["penumbra/flat/status"].json["incidents"][0]["acknowledged"]

    home.play(nothing(905))
    wait_until(lambda: len(carer.events("reminder")) == 3)
    rest_s = carer.events("reminder")[2]["t"] - carer.events("acknowledged")[0]["t"]
    assert rest_s == pytest.approx(900, abs=0.2)
    expected = {"event", "fall", "status", "health", "config", "result", "lessons"}
    assert check_contract(carer.messages) == expected


@pytest.mark.parametrize(("name", "reason"), [("resolve", "resolved"), ("false_alarm",) * 2])
def test_a_newcomer_learns_of_an_open_fall_but_not_of_a_closed_one(
    home, carer, broker, name, reason
):
    home.play(a_fall(), nothing(16))
    confirmed = carer.wait_for_event("fall_confirmed")
    incident = confirmed["incident"]
    retained = broker.retained()
    assert (retained[FALL].json["state"], retained[FALL].json["incident"]) == (
        "confirmed",
        incident,
    )
    assert confirmed["id"].encode() in retained[THUMBNAIL].payload

    assert command(carer, name, incident=incident)["ok"]
    assert carer.wait_for_event("closed")["reason"] == reason
    retained = broker.retained()
    assert retained[FALL].json["state"] == "clear"
    assert not retained.keys() & {THUMBNAIL, "penumbra/flat/event"}
    assert "has ended" in command(carer, "acknowledge", incident=incident)["error"]


def test_a_countdown_goes_on_after_a_restart(tmp_path, broker, carer):
    with Home(tmp_path, broker.url) as home:
        home.play(a_fall(), nothing(8))
        suspected = carer.wait_for_event("fall_suspected")
        elapsed_s = len(list(a_fall())) / 10 + 8 - suspected["t"]
    with Home(tmp_path, broker.url) as home:
        home.play(lying_still(15))
        confirmed = carer.wait_for_event("fall_confirmed")
        assert broker.retained()[FALL].json["since"] == suspected["time"]
    assert confirmed["incident"] == suspected["incident"]
    assert confirmed["t"] == pytest.approx(15 - elapsed_s, abs=0.3)


@pytest.mark.parametrize("days", [-1, 1])
def test_a_jump_of_the_wall_clock_moves_no_timer(home, carer, monkeypatch, days):
    class Jumped(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(days=days)

    home.play(a_fall())
    monkeypatch.setattr(wall_clock, "datetime", Jumped)
    home.play(nothing(16))
    confirmed, suspected = map(carer.wait_for_event, ["fall_confirmed", "fall_suspected"])
    assert confirmed["t"] - suspected["t"] == pytest.approx(15, abs=0.2)
    assert (confirmed["time"] > suspected["time"]) == (days > 0)
    assert len({event["id"] for event in carer.events()}) == len(carer.events())


def test_the_alert_goes_out_without_a_state_folder(tmp_path, broker, carer):
    (tmp_path / "file").touch()
    with Home(tmp_path / "file" / "state", broker.url) as home:
        home.play(a_fall())
        carer.wait_for_event("fall_suspected")
        answer = carer.ask("flat", "config/set", {"confirm_after_s": 30})
        assert answer["ok"]
        assert "not stored" in answer["note"]


def test_walking_about_and_a_dead_camera_write_once_in_ten_minutes(home, carer, monkeypatch):
    written, document = [], StateSaver.document
    monkeypatch.setattr(StateSaver, "document", lambda *a: (written.append(1), document(*a))[1])
    home.play(list(a_fall())[:24], nothing(600))
    carer.wait_for_event("blind")
    assert carer.events("action")
    assert len(written) == 1  # the running timer of whoever is expected at home
    assert carer.on("action")[-1].payload == b"idle"
