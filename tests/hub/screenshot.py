"""Takes the README's picture of the dashboard, from made-up rooms and a generated fall.

`make hub-screenshot` runs it. Given a folder too, it saves each tab there at phone and desk size.
"""

import io
import shutil
import sys
import tempfile
import time
from pathlib import Path
from zoneinfo import ZoneInfo

from PIL import Image
from playwright.sync_api import sync_playwright

from penumbra.hub.clock import Clock
from penumbra.thumbnails.strip import encode_png
from tests.support.broker import Mosquitto
from tests.support.home import Home, a_fall, lying_still
from tests.support.hub import PASSWORD, HubProcess, StandInNodes, contact, health
from tests.support.hub_history import write_history
from tests.support.ntfy import NtfyServer, Phone

ROOMS = {
    "bedroom": {"state": "in_room"},
    "hall": {"blind": "covered"},
    "kitchen": {"state": "elsewhere"},
    "lounge": {"mode": "paused", "mode_by": "Second"},
}
SCREENS = {"desk": {"width": 1100, "height": 720}, "phone": {"width": 390, "height": 720}}
TABS = {
    "now": ".alert img",
    "history": ".plot",
    "log": "#entries .lowered",
    "nodes": "td",
    "manage": ".item",
}


def generated_thumbnail(folder):
    with Mosquitto(folder) as broker, Home(folder / "node", broker.url) as home:
        carer = broker.subscribe()
        home.play(a_fall(), lying_still(25))
        confirmed = carer.wait_for_event("fall_confirmed")
        drawn = carer.wait_for("thumbnail", lambda each: confirmed["id"].encode() in each.payload)
        return drawn.payload, confirmed["evidence"]


def take(folder):
    (png, evidence), shots = generated_thumbnail(folder), {}
    # A zone in which it is evening, so that the day's timeline is full.
    zone = f"Etc/GMT{(time.gmtime().tm_hour - 20 + 12) % 24 - 12:+d}"
    clock, settings = Clock(ZoneInfo(zone)), f'person = "Mum"\ntimezone = "{zone}"\n'
    write_history(folder / "hub-state", clock, ["bedroom"], 40, png=png, person="Mum")
    for seed, node in enumerate(list(ROOMS)[1:]):
        write_history(
            folder / "hub-state",
            clock,
            [node],
            40,
            incidents_a_day=0,
            seed=seed,
            with_places=False,
            person="Mum",
        )
    with (
        Mosquitto(folder) as broker,
        NtfyServer(folder) as ntfy,
        HubProcess(folder, broker.url, settings + contact("First", Phone(ntfy, "a"))) as hub,
        StandInNodes(broker, *ROOMS) as nodes,
        sync_playwright() as playwright,
    ):
        hub.add_user("First", "manager")
        for node, looks in ROOMS.items():
            nodes.show(node, since=time.time() - 300, **looks)
            nodes.send(node, "health", health(version="0.1.0"))
            nodes.send(node, "config", {"confirm_after_s": 15}, retain=True)
        picture = Image.open(io.BytesIO(png))
        nodes.fall(
            "bedroom", time.time() - 60, lambda id: encode_png(picture, id), evidence=evidence
        )
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(hub.url)
        page.get_by_label("Name").fill("First")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        for screen, size in SCREENS.items():
            page.set_viewport_size(size)
            for tab, part in TABS.items():
                page.locator(f"nav [href='#{tab}']").click()
                page.locator(part).first.wait_for()
                page.wait_for_timeout(1000)
                shots[f"{screen}-{tab}"] = Image.open(io.BytesIO(page.screenshot()))
                shots[f"{screen}-{tab}-whole"] = Image.open(
                    io.BytesIO(page.screenshot(full_page=True))
                )
    return shots


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        shots = take(Path(scratch))
    phone, desk = shots["phone-now"], shots["desk-history"]
    sheet = Image.new("RGB", (phone.width + 24 + desk.width, desk.height), "#5a6070")
    sheet.paste(phone)
    sheet.paste(desk, (phone.width + 24, 0))
    sheet.save(sys.argv[1], quality=85)
    for name, shot in shots.items() if sys.argv[2:] else ():
        shot.save(Path(sys.argv[2], f"{name}.png"))
