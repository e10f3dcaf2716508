import json

import pytest

from penumbra.link.connection import Message
from penumbra.link.descriptions import EventDescriber


def event(**fields):
    usual = {"id": "e-1", "event_type": "test", "t": 1, "time": "2020-01-01T00:00:00Z"}
    return Message("penumbra/flat/event", json.dumps(usual | fields).encode(), False)


def test_a_repeated_delivery_is_told_once_and_a_late_one_says_so():
    describer = EventDescriber()
    assert "late" in describer.line(event())
    assert describer.line(event()) is None
    assert describer.line(event(id="e-2"))


def test_text_cannot_steer_the_terminal():
    assert EventDescriber().line(event(label="\x1b[2J\nfake")).isprintable()


@pytest.mark.parametrize(
    "payload", [b"[]", b"{", b"\xff", b'{"state": 3}', b"[" * 100_000], ids=len
)
@pytest.mark.parametrize("leaf", ["event", "fall", "status"])
def test_rubbish_is_called_unreadable(leaf, payload):
    assert "unreadable" in EventDescriber().line(Message(f"penumbra/flat/{leaf}", payload, False))


def test_a_newcomer_is_told_of_an_open_incident_the_mode_and_the_place():
    status = {
        "incidents": [{"incident": "i-1", "kind": "inactivity"}],
        "blind": None,
        "mode": "paused",
        "mode_until": "2020-01-01T00:00:00Z",
        "presence": {"state": "out_of_view", "zone": "bathroom"},
    }
    line = EventDescriber().line(Message("penumbra/flat/status", json.dumps(status).encode(), True))
    assert "INACTIVITY OPEN  incident i-1, PAUSED until" in line
    assert line.endswith("person out of view (bathroom)")
    assert "can see" not in line


def test_the_residents_all_right_does_not_read_as_an_all_clear():
    assert "still open" in EventDescriber().line(
        event(event_type="resident_all_right", incident="i-1")
    )
