import pytest

from tests.support.broker import Mosquitto
from tests.support.home import Home
from tests.support.page import PageClient


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with Mosquitto(tmp_path_factory.mktemp("broker")) as broker:
        yield broker


@pytest.fixture
def carer(broker):
    """It hears only what is sent from now on."""
    with broker.subscribe() as subscriber:
        subscriber.sync()
        subscriber.messages.clear()
        yield subscriber


@pytest.fixture
def home(tmp_path, broker, carer):
    with Home(tmp_path / "state", broker.url, setup_port=0) as home:
        carer.wait_until_online()
        yield home


@pytest.fixture
def client(home):
    client = PageClient(home.page.url)
    client.wait_for(lambda state: state["connected"])
    return client
