"""Takes the manual's picture of the page, from a generated room. `make screenshot` runs it."""

import io
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.support import living_room
from tests.support.broker import Mosquitto
from tests.support.home import Home
from tests.support.page import PageClient

ZONES = [
    {
        "name": "Sofa",
        "kind": "rest",
        "polygon": [(0.68, 0.45), (0.97, 0.5), (0.97, 0.75), (0.68, 0.68)],
    },
    {
        "name": "Television",
        "kind": "ignore",
        "polygon": [(0.76, 0.07), (0.97, 0.07), (0.97, 0.28), (0.76, 0.28)],
    },
]


def take(folder):
    with (
        Mosquitto(folder) as broker,
        Home(folder / "state", broker.url, node="living-room", setup_port=0) as home,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 652})
        page.goto(home.page.url)
        PageClient(home.page.url).post("config/set", zones=ZONES)
        home.play(living_room.filmed(living_room.empty(3), list(living_room.a_tour())[:92]))
        page.get_by_text("walking", exact=True).wait_for()
        page.get_by_text("Frames a second").wait_for()
        return Image.open(io.BytesIO(page.screenshot()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        take(Path(folder)).save(sys.argv[1], quality=85)
