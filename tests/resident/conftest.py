import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from tests.support.speaker import Player


@pytest.fixture
def player(tmp_path):
    return Player(tmp_path)


@pytest.fixture
def pins(monkeypatch):
    factory = MockFactory()
    monkeypatch.setattr(Device, "pin_factory", factory)
    yield factory
    factory.close()
