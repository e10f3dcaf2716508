import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penumbra.link.requests import BURST, Inbox
from tests.support.contract import schema


@pytest.mark.parametrize(
    ("payload", "cause"),
    [
        (b"", "not valid JSON"),
        (b"PRESS", "not valid JSON"),
        (b"[1]", "not a JSON object"),
        (b"0.6", "not a JSON object"),
        (b'{"a": "\xff"}', "not UTF-8"),
        ('{"a": 1}'.encode("utf-16"), "not UTF-8"),
        (b'{"a": "' + b"x" * 70_000 + b'"}', "too large"),
        (b'{"a": ' + b"[" * 20 + b"]" * 20 + b"}", "too deep"),
        (b"[" * 30_000, "recursion limit"),
        (b'{"request_id": NaN}', "request_id"),
        (b'{"request_id": {}}', "request_id"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_request_is_refused_with_its_cause(payload, cause):
    inbox = Inbox()
    assert cause in json.loads(inbox.put("config/set", payload, 0))["error"]
    assert inbox.take() == []


@given(st.binary() | st.text('{}[]":,\\ud801eE-.NaInfity').map(str.encode))
def test_any_bytes_are_queued_or_answered(payload):
    inbox = Inbox()
    answer = inbox.put("command", payload, 0) or inbox.take()[0].answer()
    schema("result").validate(json.loads(answer))


def test_ten_a_second_are_taken_for_ever():
    inbox = Inbox()
    for tenth in range(1000):
        assert inbox.put("config/set", b"{}", tenth / 10) is None
        inbox.take()


def test_a_flood_is_refused_and_holds_up_neither_commands_nor_later_changes():
    inbox = Inbox()
    answers = [inbox.put("config/set", b'{"request_id": 7}', 0) for _ in range(500)]
    assert answers.count(None) == BURST
    assert json.loads(answers[-1]) == {
        "code": "too_frequent",
        "ok": False,
        "error": "too frequent: send at most 10 a second",
        "request_id": 7,
    }
    assert inbox.put("command", b"{}", 0) is None
    assert inbox.put("config/set", b"{}", 0.2) is None
