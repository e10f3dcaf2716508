import base64
import io
import json
import os
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import penumbra
from penumbra.api.options import Loaded
from penumbra.cli.commands import explain
from penumbra.explanation.page import page_of
from penumbra.explanation.replay import Replay
from tests.care.room import strip
from tests.secrecy.pattern import holds_pattern, planted
from tests.support.home import a_fall, lying_still, write_video
from tests.support.node import penumbra as command
from tests.support.visitor import visiting

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("explain") / f"{MARKUP}.mkv"
    return write_video(path, map(planted, [*a_fall(), *lying_still(1)]))


def replayed(video, hold_s=0, **settings):
    return Replay(video, Loaded(None, None, {"encoder": False} | settings), hold_s)


@pytest.fixture(scope="module")
def ringing(video):
    door = {"name": f"</script>{MARKUP}", "kind": "exit", "polygon": strip(0.9, 1)}
    return replayed(video, encoder=True, confirm_after_s=2, zones=[door])


@pytest.fixture(scope="module")
def page(ringing):
    return page_of(ringing)


def test_it_decides_as_analyze_does(video, ringing):
    events = penumbra.analyze(video, confirm_after_s=2, zones=ringing.loaded.settings.zones)
    decided = [each for each in ringing.story.reasons if each.kind in ("countdown", "ring")]
    assert len(decided) == 2
    assert [round(each.t, 3) for each in decided] == [each.t for each in events if each.incident]
    assert ringing.verdict.headline == f"It rang at 0:{decided[1].t:04.1f}."
    assert max(fall for fall, _ in ringing.scores.values.values()) >= decided[0].facts["score"]


def test_the_page_holds_salience_and_silhouettes_and_nothing_of_the_room(page):
    data = json.loads(re.search(rb'type="application/json">(.*?)</script>', page)[1])
    pictures = np.array([Image.open(io.BytesIO(base64.b64decode(p))) for p in data["pictures"]])
    assert pictures.shape[1:] == (64, 64)
    assert not pictures[:, :8].any()  # where the pattern hangs
    assert (pictures % 32).max() > 16 and (pictures >= 32).any()
    assert not holds_pattern(page)

    leak = io.BytesIO()
    Image.fromarray(planted(next(a_fall()))).save(leak, "png")
    assert holds_pattern(b'"' + base64.b64encode(leak.getvalue()) + b'"')


@pytest.mark.parametrize(
    ("hold_s", "settings", "headline", "cause"),
    [
        (0, {}, "ends during a countdown", r"has 1\d\.\d s to go"),
        (3, {"confirm_after_s": 4}, "It rang", "countdown of 4 s"),
        (0, {"fall_threshold": 1}, "It did not ring", "switched off"),
        (
            9,
            {"zones": [{"name": "Bed", "kind": "rest", "polygon": strip(0, 1), "on_floor": True}]},
            "It did not ring",
            r"score of (0\.[6-9]\d|1\.00): it ends in a rest zone",
        ),
    ],
)
def test_the_verdict_names_its_cause(video, hold_s, settings, headline, cause):
    verdict = replayed(video, hold_s, **settings).verdict
    assert headline in verdict.headline
    assert re.search(cause, " ".join(verdict.sentences))


def test_the_command_explains_what_it_can_read_of_a_damaged_file(video, tmp_path):
    cut = shutil.copy(video, tmp_path / os.fsdecode(b"cut\xff.mkv"))
    os.truncate(cut, int(0.9 * video.stat().st_size))
    (tmp_path / "node.toml").write_text("encoder = false")
    result = command("explain", cut, "--config", "node.toml", cwd=tmp_path)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert "during a countdown" in result.stdout
    written = (tmp_path / "why.html").read_text()
    assert "cut off or damaged" in written
    assert "There were no looks" in written


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["missing.mp4"], "no video file"), (["a.mp4", "--out", "a.mp4"], "does not end in .html")],
)
def test_bad_input_writes_no_page(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(explain, "log_to_stderr", lambda level: None)
    with pytest.raises(penumbra.InputError, match=cause):
        explain.command(arguments, standalone_mode=False)
    assert not any(tmp_path.iterdir())


def test_a_finger_and_a_keyboard_scrub_it_on_a_phone(page, ringing, tmp_path):
    (path := tmp_path / "why.html").write_bytes(page)
    rang = next(each for each in ringing.story.reasons if each.kind == "ring")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with visiting(browser, path.as_uri()) as visitor:
            tab, time = visitor.page, visitor.page.locator("#time")
            assert tab.evaluate("document.documentElement.scrollWidth") == 390
            expect(tab.locator(".file")).to_contain_text(MARKUP)
            expect(tab.locator(".zone")).to_contain_text(MARKUP)

            visitor.press("It rings")
            expect(time).to_have_text(f"0:{rang.t:04.1f}")
            expect(tab.locator("#picture")).to_be_in_viewport()
            expect(tab.locator(".box.body")).to_have_text("on floor")

            for key in ("Home", *["ArrowRight"] * 20):
                tab.get_by_role("slider").press(key)
            expect(time).to_have_text("0:02.0")
            expect(tab.locator(".box.track")).to_contain_text("1")
            assert tab.locator("#picture").evaluate("e => e.decode().then(() => e.naturalWidth)")

            tab.locator(".chart.fall").tap(position={"x": 1, "y": 40})
            expect(time).to_have_text("0:00.0")
            visitor.press("Play")
            expect(time).not_to_have_text("0:00.0")
            tab.get_by_label("With the looks").uncheck()
            expect(tab.locator("li.look").first).to_be_hidden()
