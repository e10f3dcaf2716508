import json
from pathlib import Path

import pytest
from pydantic import ValidationError

from penumbra.event_types import RINGS, STARTS_RINGING, EventType
from penumbra.settings import Settings

SCHEMA = Path(__file__).parents[1] / "docs/schemas/event.json"


def test_the_types_are_those_of_the_contract():
    listed = json.loads(SCHEMA.read_text())["properties"]["event_type"]["enum"]
    assert sorted(listed) == sorted(EventType)


def test_a_suspicion_rings_nobody_and_a_reminder_starts_nothing():
    assert {"fall_confirmed", "inactivity", "help"} == STARTS_RINGING
    assert {"reminder"} == RINGS - STARTS_RINGING


def test_the_alert_program_gets_what_rings_and_never_actions():
    assert set(Settings().alert_program_events) == RINGS | {"test"}
    with pytest.raises(ValidationError, match="cannot hold 'action'"):
        Settings(alert_program_events=["help", "action"])
