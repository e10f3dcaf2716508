import pytest

from penumbra.link.broker import BrokerSettings
from penumbra.link.outbox import Outbox
from penumbra.link.session import Link
from tests.support.broker import Mosquitto


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


@pytest.fixture
def outbox(tmp_path):
    return Outbox(tmp_path / "outbox.sqlite")


@pytest.fixture
def start_link(outbox):
    links = []

    def start(url, **settings):
        broker = BrokerSettings(broker=url, **settings).resolve_broker()
        links.append(Link(broker, "flat", outbox, birth_topic="homeassistant/status"))
        links[-1].keep_running()
        return links[-1]

    yield start
    for link in links:
        link.stop()
