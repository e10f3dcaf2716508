"""Somebody at the set-up page in Chromium, with a finger on a phone and with a mouse elsewhere."""

import time
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import expect

from tests.support.broker import PATIENCE_S

SCREENS = {
    "phone": {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True},
    "desktop": {"viewport": {"width": 1280, "height": 800}},
}


class Visitor:
    def __init__(self, page, touch):
        self.page = page
        self.questions = []
        self._fingers = touch and page.context.new_cdp_session(page)

    def press(self, name, role="button"):
        target = self.page.get_by_role(role, name=name).first
        target.tap() if self._fingers else target.click()

    def agree(self, name):
        """Press a button, and say yes to the question that it must ask."""
        self.press(name)
        self.questions.append(self.page.get_by_role("dialog").inner_text())
        self.press("Yes,")

    def open_tab(self, name):
        self.press(name, "link")
        expect(self.page.get_by_role("link", name=name)).to_have_attribute("aria-current", "page")

    def sees(self, words):
        expect(self.page.get_by_text(words).filter(visible=True).first).to_be_visible()

    def wait_until_calm(self):
        """Until the page takes taps everywhere again."""
        expect(self.page.locator("#shield.raised, .settling")).to_have_count(0)

    def tremble(self, name, gaps_s=(0.12, 0.35, 0.6)):
        """Tap a button, and then the same place again after each of these gaps."""
        target = self.page.get_by_role("button", name=name).first
        target.tap(trial=True)
        x, y = middle(target)
        for gap_s in (0, *gaps_s):
            time.sleep(gap_s)
            self.page.touchscreen.tap(x, y)

    def drag(self, start, end):
        """Between places in the picture. Going nowhere is a tap."""
        self.wait_until_calm()
        box = self.page.locator("#picture").bounding_box()
        self.swipe(*(np.array([start, end]) * (box["width"], box["height"]) + (box["x"], box["y"])))

    def swipe(self, start, end):
        """Between places on the screen."""
        path = np.linspace(start, end, 1 if np.array_equal(start, end) else 5).tolist()
        for index, (x, y) in enumerate(path):
            if self._fingers:
                self.touch("touchMove" if index else "touchStart", {"x": x, "y": y})
                continue
            self.page.mouse.move(x, y)
            if not index:
                self.page.mouse.down()
        self.touch("touchEnd") if self._fingers else self.page.mouse.up()

    def touch(self, kind, *points):
        self._fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [*points]})


@contextmanager
def visiting(browser, url, screen="phone"):
    """No visit may end with an error in a script, or with a request to anywhere else."""
    with browser.new_context(**SCREENS[screen]) as context:
        context.set_default_timeout(1000 * PATIENCE_S)
        page, problems, urls = context.new_page(), [], []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda note: "Security Policy" in note.text and problems.append(note))
        page.on("request", lambda request: urls.append(request.url))
        page.goto(url)
        yield Visitor(page, touch=screen == "phone")
    assert problems == []
    assert all(each.startswith(url.partition("?")[0]) for each in urls)


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def is_uncovered(locator):
    return locator.evaluate(
        "e => { const b = e.getBoundingClientRect(); return [b.top + 2, b.bottom - 2]"
        ".every(y => e.contains(document.elementFromPoint(b.left + b.width / 2, y))) }"
    )


def too_wide(page):
    """The texts that stick out of their element, or of a phone's screen."""
    return page.evaluate(
        """width => [...document.querySelectorAll("button, a, p, h1, h2, label, select, .pill")]
        .filter((each) => each.offsetParent && !each.closest("table"))
        .filter((each) => each.getBoundingClientRect().right > width + 1
            || (each.tagName !== "SELECT" && each.scrollWidth > each.clientWidth + 1))
        .map((each) => each.textContent)""",
        page.viewport_size["width"],
    )
