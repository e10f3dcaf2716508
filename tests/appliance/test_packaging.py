"""Installed as a user would install it, and run far from the checkout."""

import io
import subprocess
import sys
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from penumbra.capture.file import VideoFile
from penumbra_calibration.data.conditions import at_rate
from penumbra_calibration.evaluation.trials import held
from penumbra_calibration.scenes.demo import DEMO_FALL_S, write_demo_video
from penumbra_calibration.scenes.still_stories import a_shadow_falls
from tests.conftest import DATA
from tests.support.broker import Mosquitto, wait_until
from tests.support.footage import write_video
from tests.support.hub import HubProcess, contact
from tests.support.ntfy import NtfyServer, Phone, fetch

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


def test_every_file_of_the_packages_is_installed(installed):
    [packages] = installed.parents[1].glob("lib/*/site-packages")
    listing = ["git", "ls-files", "edge/penumbra", "calibration/penumbra_calibration"]
    names = subprocess.check_output(listing, cwd=CHECKOUT, text=True).splitlines()
    assert any(name.endswith("sentences.npz") for name in names)
    assert [name for name in names if not (packages / name.partition("/")[2]).exists()] == []


def test_a_real_fall_rings_ntfy_with_its_situation_and_a_pictogram(
    installed, data, tmp_path, monkeypatch
):
    monkeypatch.setattr("tests.support.hub.PENUMBRA", [installed])
    fall = list(at_rate(VideoFile(data / "home/le2i/001.mp4"), 10))
    clip = filmed(tmp_path / "fall.mp4", [*fall, *held(fall[-1], 20, 10)])
    far_away = {"cwd": tmp_path, "env": {"HOME": str(tmp_path)}}
    with Mosquitto(tmp_path) as broker, NtfyServer(tmp_path) as ntfy:
        phone, listener = Phone(ntfy, "penumbra-0123456789abcdef"), broker.subscribe()
        ann = contact("Ann", phone, "pictures = true")
        with HubProcess(tmp_path / "hub", broker.url, ann, **far_away):
            flags = "--source", clip, "--broker", broker.url
            subprocess.run([installed, "run", *flags], check=True, **far_away)
            ring = wait_until(phone.rings, "a ring")[0]
            [sent] = wait_until(lambda: [each for each in phone.messages() if "attachment" in each])
        confirmed = listener.wait_for_event("fall_confirmed")
        picture = fetch(sent["attachment"]["url"])
    assert confirmed["situation"] == "fall"
    assert confirmed["title"] in ring["title"]
    assert ring["actions"][0]["label"] == "On my way"
    shown = Image.open(io.BytesIO(picture))
    assert shown.text["style"] == "pictogram"
    assert confirmed["id"] in shown.text.values()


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
