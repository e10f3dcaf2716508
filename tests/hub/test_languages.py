"""Messages and the dashboard in each language."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from penumbra.contract.language import LANGUAGES, tr_in, translations
from penumbra.hub.clock import Clock
from tests.support.hub import PASSWORD, HubProcess, StandInNodes, status
from tests.support.hub_core import Core
from tests.support.hub_history import write_history
from tests.support.translations import HOSTILE
from tests.support.visitor import too_wide, visiting

PERSON, ROOM, CARER, ZONE = (f"{letter}{HOSTILE}" for letter in "PRCZ")


def home(code):
    person, room, carer = (json.dumps(each) for each in (PERSON, ROOM, CARER))
    return (
        f'language = "{code}"\n[[rooms]]\nnode = "bedroom"\nname = {room}\nperson = {person}\n'
        f'[[contacts]]\nname = {carer}\nntfy = "http://127.0.0.1:9/first"\n'
    )


def english_in(text, code):
    """The table's longer English texts that stand untranslated in this one."""
    parts = (part for key in translations(code) for part in re.split(r"\{.*?\}", key))
    return {part for part in parts if len(part.split()) > 2 and part in text}


@pytest.mark.parametrize("code", LANGUAGES)
def test_names_stay_text_in_the_messages_of_a_night(tmp_path, code):
    core = Core(tmp_path, home(code))
    core.fall(zone=ZONE)
    (ring,) = core.rings()
    assert ring.title.startswith(tr_in(code, "Fall"))
    assert all(name in ring.text for name in (PERSON, ROOM, ZONE))
    core.press(ring)
    core.reply()
    core.say("status", status())
    core.event("closed", kind="fall", reason="resolved", by=CARER)
    core.wait(10)
    assert CARER in core.sent[-1].text
    core.say("status", status(blind="covered"))
    core.wait(310, 10)
    assert core.sent[-1].text.startswith(ROOM)
    core.say("status", status())
    core.wait(70, 10)
    assert tr_in(code, "The camera can see again.") in core.sent[-1].text
    said = " ".join(f"{each.title} {each.text}" for each in core.sent)
    assert "{" not in said.replace(HOSTILE, "")
    assert english_in(said, code) == set()


@pytest.mark.parametrize(
    "code", [pytest.param(c, marks=() if c == "de" else pytest.mark.extended) for c in LANGUAGES]
)
def test_the_dashboard_fits_a_phone_and_names_stay_text(tmp_path, broker, code):
    write_history(tmp_path / "hub-state", Clock(), ["bedroom"], 3, incidents_a_day=1, person=PERSON)
    with (
        HubProcess(tmp_path, broker.url, home(code)) as hub,
        StandInNodes(broker, "bedroom") as nodes,
        sync_playwright() as playwright,
        visiting(
            playwright.chromium.launch(executable_path=shutil.which("chromium")), hub.url
        ) as visitor,
    ):
        page = visitor.page
        hub.add_user("Ann", "manager")
        nodes.fall("bedroom", zone=ZONE)
        page.locator("#login [name=name]").fill("Ann")
        page.locator("#login [name=password]").fill(PASSWORD)
        visitor.press(tr_in(code, "Log in"))
        page.locator(".alert").wait_for()
        for name in PERSON, ROOM, ZONE:
            expect(page.locator(".alert")).to_contain_text(name)
        expect(page.locator("html")).to_have_attribute("lang", code)
        tabs = {"now": ".alert", "history": ".plot", "nodes": "td", "manage": ".card"}
        for tab, part in tabs.items():
            page.evaluate("tab => (location.hash = tab)", tab)
            page.locator(f"#{tab} {part}").first.wait_for()
            assert too_wide(page) == [], tab
            assert english_in(page.locator("body").inner_text(), code) == set()
        expect(page.locator("#manage")).to_contain_text(CARER)
