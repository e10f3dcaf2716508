import secrets

import pytest

from tests.support.broker import Mosquitto
from tests.support.ntfy import NtfyServer, Phone


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


@pytest.fixture(scope="module")
def ntfy(tmp_path_factory):
    with NtfyServer(tmp_path_factory.mktemp("ntfy")) as server:
        yield server


@pytest.fixture
def first(ntfy):
    return Phone(ntfy, f"first-{secrets.token_hex(4)}")


@pytest.fixture
def second(ntfy):
    return Phone(ntfy, f"second-{secrets.token_hex(4)}")
