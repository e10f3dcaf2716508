"""The page in each language, on a phone."""

import pytest
from playwright.sync_api import expect

from penumbra.contract.language import LANGUAGES, tr_in
from tests.support.home import Home
from tests.support.page import PageClient
from tests.support.translations import HOSTILE
from tests.support.visitor import too_wide

SQUARE = [(0.1, 0.1), (0.4, 0.1), (0.4, 0.4), (0.1, 0.4)]


@pytest.mark.parametrize(
    "codes", [("fr", "de"), pytest.param(LANGUAGES[::-1], marks=pytest.mark.extended)]
)
def test_it_follows_the_voice_until_a_language_is_chosen_and_names_stay_text(
    tmp_path, broker, visit, codes
):
    with Home(tmp_path, broker.url, setup_port=0, voice="de-AT", voice_player=["true"]) as home:
        client = PageClient(home.page.url)
        zone = {"name": HOSTILE, "kind": "rest", "polygon": SQUARE}
        assert client.post("config/set", zones=[zone])["ok"]
        page = visit(client.url).page
        expect(page.locator("nav a").first).to_have_text("Ausrichten")
        for code in codes:
            page.evaluate("location.hash = 'settings'")
            page.locator("#language").select_option(code)
            expect(page.locator("html")).to_have_attribute("lang", code)
            page.get_by_text(tr_in(code, "Fall threshold"), exact=True).wait_for()
            for tab in "aim", "calibrate", "alerts", "settings", "zones":
                page.evaluate("tab => (location.hash = tab)", tab)
                page.locator(f"section[data-tab={tab}]").wait_for()
                assert too_wide(page) == [], (code, tab)
            page.get_by_role("button", name=HOSTILE).dispatch_event("click")
            page.locator("#zones-panel .danger").dispatch_event("click")
            question = tr_in(code, "Delete “{name}”?", name=HOSTILE)
            expect(page.locator("dialog h2")).to_have_text(question)
            page.evaluate("sessionStorage.clear()")
        refusal = client.post("zone", was=None, zone=zone | {"kind": "exit"})["error"]
        assert refusal.startswith(f"zwei Zonen heißen „{HOSTILE}“")

        sheet = f"/static/{client.token}/shared/resident-sheet.html"
        assert "Die kleine Kamera" in client.request("GET", sheet).body.decode()
        assert "La petite caméra" in client.request("GET", f"{sheet}?language=fr").body.decode()
