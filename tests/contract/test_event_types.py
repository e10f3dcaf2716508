from pathlib import Path

import pytest
from pydantic import ValidationError

from penumbra.contract.event_types import RINGS, STARTS_RINGING, EventType
from penumbra.settings import Settings

CONTRACT = Path(__file__).parents[2] / "docs/reference/mqtt.md"


def test_each_type_is_in_the_contract():
    contract = CONTRACT.read_text()
    assert [each for each in EventType if f"`{each}`" not in contract] == []


def test_a_suspicion_rings_nobody_and_a_reminder_starts_nothing():
    assert {"fall_confirmed", "inactivity", "help"} == STARTS_RINGING
    assert {"reminder"} == RINGS - STARTS_RINGING


def test_the_alert_program_gets_what_rings_and_never_actions():
    assert set(Settings().alert_program_events) == RINGS | {"test"}
    with pytest.raises(ValidationError, match="cannot hold 'action'"):
        Settings(alert_program_events=["help", "action"])
