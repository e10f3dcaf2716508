"""Installed as a user would install it, and run far from the checkout."""

import subprocess
import sys
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import cv2
import numpy as np
import pytest

from penumbra.capture.file import VideoFile
from penumbra_calibration.data.conditions import at_rate
from penumbra_calibration.evaluation.trials import held
from penumbra_calibration.scenes.demo import DEMO_FALL_S, write_demo_video
from penumbra_calibration.scenes.still_stories import a_shadow_falls
from tests.conftest import DATA
from tests.support.broker import Mosquitto
from tests.support.footage import write_video

CHECKOUT = Path(__file__).parents[2]

pytestmark = [pytest.mark.extended, pytest.mark.timeout(1800)]


def wheel(folder):
    """From a clone, so that a file that was never committed is missed."""
    subprocess.run(["git", "clone", "--quiet", CHECKOUT, folder / "clone"], check=True)
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "./clone"]
    subprocess.run(build, cwd=folder, check=True)
    return next(folder.glob("*.whl"))


def git_url(_folder):
    return f"git+{CHECKOUT.as_uri()}"


@pytest.fixture(scope="module", params=[wheel, git_url])
def installed(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    programs = folder / "venv" / "bin"
    install = [programs / "pip", "install", "--quiet", "--no-compile", request.param(folder)]
    subprocess.run(install, check=True)
    subprocess.run([programs / "penumbra", "fetch-encoder"], check=True)
    return programs / "penumbra"


@pytest.fixture
def run(installed, tmp_path):
    def play(clip, settings=""):
        (config := tmp_path / "node.toml").write_text(settings)
        with Mosquitto(tmp_path) as broker:
            listener = broker.subscribe()
            flags = "--config", config, "--source", clip, "--broker", broker.url
            home = {"HOME": str(tmp_path)}
            subprocess.run([installed, "run", *flags], cwd=tmp_path, env=home, check=True)
            listener.sync()
        assert listener.on("health")[-1].json["encoder"]
        return listener

    return play


def story(listener):
    events = (message.json for message in listener.on("event"))
    return [
        (event["event_type"], event.get("evidence") or event.get("reason"))
        for event in events
        if "incident" in event
    ]


def filmed(path, frames):
    return write_video(path, [np.dstack([frame.luma] * 3) for frame in frames])


def test_a_fall_becomes_one_alert_with_its_thumbnail(run, tmp_path):
    clip, earliest_s, latest_s = DATA / "home" / "le2i" / "001.mp4", 7.6, 10.8
    if not clip.exists():
        clip, earliest_s, latest_s = tmp_path / "fall.mp4", DEMO_FALL_S[0], DEMO_FALL_S[1] + 2
        write_demo_video(clip)
    listener = run(clip)
    [fall] = listener.events("fall_suspected")
    assert earliest_s <= fall["t"] <= latest_s
    thumbnails = [message.payload for message in listener.on("thumbnail")]
    assert any(png.startswith(b"\x89PNG") and fall["id"].encode() in png for png in thumbnails)


def test_a_drawn_shadow_in_a_real_empty_room_is_cancelled(run, data, tmp_path):
    room = next(iter(VideoFile(data / "home/le2i/190.mp4"))).luma
    clip = filmed(tmp_path / "shadow.mp4", a_shadow_falls(8, room))
    assert story(run(clip, "confirm_after_s = 5\nfall_threshold = 0.4")) == [
        ("fall_suspected", None),
        ("fall_cancelled", "nobody_there"),
    ]


def test_a_real_fall_stays_open_while_a_real_walker_is_pasted_over_it(run, data, tmp_path):
    fall = list(at_rate(VideoFile(data / "home/le2i/001.mp4"), 10))
    walk = list(at_rate(VideoFile(data / "home/le2i/190.mp4"), 10))
    empty, end = walk[0].luma, fall[-1]
    passing = [
        replace(end, luma=np.where(cv2.absdiff(each.luma, empty) > 25, each.luma, end.luma))
        for each in walk[40:150]
    ]
    clip = filmed(tmp_path / "passer-by.mp4", [*fall, *passing, *held(end, 6, 10)])
    assert [name for name, _ in story(run(clip))] == ["fall_suspected", "fall_confirmed"]


def test_a_real_descent_of_ten_seconds_rings(run, data, tmp_path):
    frames = at_rate(VideoFile(data / "home/le2i/212.mp4"), 10)
    clip = filmed(tmp_path / "slow.mp4", takewhile(lambda frame: frame.t < 33, frames))
    listener = run(clip, "fall_threshold = 1\non_floor_after_s = 8")
    assert story(listener) == [("inactivity", "on_floor")]
