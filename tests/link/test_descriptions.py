import json

import pytest

from penumbra.contract.topics import encode
from penumbra.link.connection import Message
from penumbra.link.descriptions import EventDescriber

LONG_AGO = "2020-01-01T00:00:00Z"


def event(**fields):
    usual = {"id": "e-1", "event_type": "test", "t": 1, "time": "2020-01-01T00:00:00Z"}
    return Message("penumbra/flat/event", json.dumps(usual | fields).encode(), False)


def test_a_repeated_delivery_is_told_once_and_a_late_one_says_so():
    describer = EventDescriber()
    assert "late" in describer.line(event()).text
    assert describer.line(event()) is None
    assert describer.line(event(id="e-2"))


def test_text_cannot_steer_the_terminal():
    assert EventDescriber().line(event(label="\x1b[2J\nfake")).text.isprintable()


@pytest.mark.parametrize(
    "payload", [b"[]", b"{", b"\xff", b'{"state": 3}', b"[" * 100_000], ids=len
)
@pytest.mark.parametrize("leaf", ["event", "fall", "status"])
def test_rubbish_is_called_unreadable(leaf, payload):
    assert (
        "unreadable" in EventDescriber().line(Message(f"penumbra/flat/{leaf}", payload, False)).text
    )


def test_a_newcomer_is_told_of_an_open_incident_the_mode_and_the_place():
    status = {
        "incidents": [
            {"incident": "i-1", "kind": "inactivity", "since": LONG_AGO, "situation": "on_floor"}
        ],
        "blind": None,
        "mode": "paused",
        "mode_until": "2020-01-01T00:00:00Z",
        "presence": {"state": "out_of_view", "zone": "bathroom"},
    }
    line, _ = EventDescriber().line(
        Message("penumbra/flat/status", json.dumps(status).encode(), True)
    )
    assert "INACTIVITY OPEN  incident i-1 since" in line
    assert ": On the floor, PAUSED until" in line
    assert line.endswith("person out of view (bathroom)")
    assert "can see" not in line


def test_the_residents_all_right_does_not_read_as_an_all_clear():
    assert (
        "still open"
        in EventDescriber().line(event(event_type="resident_all_right", incident="i-1")).text
    )


def test_an_unknown_situation_is_an_alert_and_a_name_raises_none():
    newer = {
        "incident": "i-1",
        "kind": "smoke",
        "since": LONG_AGO,
        "situation": "x",
        "title": "Smoke",
    }
    line = EventDescriber().line(Message("penumbra/a/status", encode({"incidents": [newer]}), True))
    assert line.level == "alert"
    assert "Smoke" in line.text
    assert EventDescriber().line(event(event_type="inactivity")).level == "alert"
    assert EventDescriber().line(event(event_type="closed", by="FALL CONFIRMED")).level == "calm"
