import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.broker import PATIENCE_S, Mosquitto
from tests.support.home import Home
from tests.support.page import PageClient
from tests.support.visitor import visiting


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


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "Chromium is missing: sudo apt-get install chromium"
    expect.set_options(timeout=1000 * PATIENCE_S)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def screen():
    return "phone"


@pytest.fixture
def visit(browser, screen):
    with ExitStack() as stack:
        yield lambda url: stack.enter_context(visiting(browser, url, screen))


@pytest.fixture
def visitor(client, visit):
    visitor = visit(client.url)
    expect(visitor.page.locator("#condition")).to_have_text("Watching")
    return visitor
