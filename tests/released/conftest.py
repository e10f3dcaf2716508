import pytest

from tests.support.broker import Mosquitto
from tests.support.contract import check_contract


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


@pytest.fixture
def carer(broker):
    subscriber = broker.subscribe()
    yield subscriber
    check_contract(subscriber.messages)
