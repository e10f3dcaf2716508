import pytest

from tests.support.broker import Mosquitto, wait_until
from tests.support.contract import ACL, schema
from tests.support.home import Home, a_fall, nothing

CONFIG = "penumbra/flat/config"


def test_a_change_applies_to_a_running_countdown_and_outlasts_a_restart(tmp_path, broker, carer):
    with Home(tmp_path, broker.url) as home:
        carer.wait_until_online()
        home.play(a_fall())
        assert carer.ask("flat", "config/set", {"confirm_after_s": 5})["ok"]
        home.play(nothing(6))
        carer.wait_for_event("fall_confirmed")
    broker.stop()
    broker.start()
    carer = broker.subscribe()
    with Home(tmp_path, broker.url):
        carer.wait_until_online()
        assert broker.retained()[CONFIG].json["confirm_after_s"] == 5
        assert carer.ask("flat", "command", {"command": "reset_config"})["ok"]
        assert broker.retained()[CONFIG].json["confirm_after_s"] == 15


def test_bad_changes_are_answered_and_change_nothing(home, carer, broker):
    before = broker.retained()[CONFIG].json
    payloads = [
        b'{"confirm_after_s": 20, "fall_threshold": NaN}',
        b'{"confirm_after_s": 20, "source": "other.mp4"}',
        b'{"\\ud800": 1}',
        b'{"zones": [{"name": "\\u0000"}]}',
        b'{"confirm_after_s": 1' + b"0" * 400 + b"}",
        b"\xff\xfe",
        b"[]",
        b"[" * 50_000,
        bytes(2_000_000),
    ]
    for payload in payloads:
        carer.publish("penumbra/flat/config/set", payload)
    wait_until(lambda: len(carer.on("config/result")) == len(payloads))
    assert not any(answer.json["ok"] for answer in carer.on("config/result"))
    assert broker.retained()[CONFIG].json == before


def test_a_flood_of_changes_holds_up_no_alert(home, carer):
    for _ in range(300):
        carer.publish("penumbra/flat/config/set", {"remind_every_s": 60}, wait=False)
    home.play(a_fall())
    carer.wait_for_event("fall_suspected")
    carer.wait_for("config/result", lambda answer: answer.json.get("code") == "too_frequent")


def test_bad_commands_are_refused_as_the_schema_says(home, carer):
    for fields in [{}, {"command": "reboot"}, {"command": "resolve"}, {"command": "test", "x": 1}]:
        assert not schema("command").is_valid(fields)
        assert carer.ask("flat", "command", fields)["code"] == "invalid"
    ended = {"command": "resolve", "incident": "i-0"}
    assert carer.ask("flat", "command", ended)["code"] == "unknown_incident"
    assert not carer.events()


def test_old_retained_requests_are_ignored_and_logged(tmp_path, broker, carer, caplog):
    carer.publish("penumbra/flat/command", {"command": "test"}, retain=True)
    carer.publish("penumbra/flat/config/set", {"fall_threshold": 1}, retain=True)
    with Home(tmp_path, broker.url):
        wait_until(lambda: caplog.text.count("Ignored an old retained message") == 2)
        assert carer.ask("flat", "config/set", {})["ok"]
    assert not carer.events()
    assert broker.retained()[CONFIG].json["fall_threshold"] < 1


@pytest.mark.parametrize("account", ["family", "flat"])
def test_under_the_example_acl_only_the_carer_commands(tmp_path, caplog, account):
    users = dict.fromkeys(["flat", "carer", "family"], "secret")
    with Mosquitto(tmp_path, users=users, acl=ACL) as broker:
        carer, other = (broker.subscribe(user=u, password="secret") for u in ["carer", account])
        with Home(tmp_path, broker.url.replace("//", "//flat:secret@")) as home:
            home.play(a_fall())
            incident = carer.wait_for_event("fall_suspected")["incident"]
            other.publish("penumbra/flat/command", {"command": "false_alarm", "incident": incident})
            other.publish("penumbra/flat/config/set", {"fall_threshold": 1})
            assert carer.ask("flat", "config/set", {"confirm_after_s": 20})["ok"]
            assert carer.ask("flat", "command", {"command": "resolve", "incident": incident})["ok"]
            assert len(carer.on("result")) == 2
            assert carer.wait_for_event("closed")["reason"] == "resolved"
            carer.wait_for("penumbra_flat/config")
    assert "refused" not in caplog.text
