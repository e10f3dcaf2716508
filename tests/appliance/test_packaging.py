"""Installed as a user would install it, and run far from the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

from penumbra_calibration.scenes.demo import DEMO_FALL_S, write_demo_video
from tests.conftest import DATA
from tests.support.broker import Mosquitto

CHECKOUT = Path(__file__).parents[2]


def wheel(folder):
    """From a clone, so that a file that was never committed is missed."""
    subprocess.run(["git", "clone", "--quiet", CHECKOUT, folder / "clone"], check=True)
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "./clone"]
    subprocess.run(build, cwd=folder, check=True)
    return next(folder.glob("*.whl"))


def git_url(_folder):
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.extended
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("package", [wheel, git_url])
def test_a_fall_becomes_one_alert_with_its_thumbnail(tmp_path, package):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    programs = tmp_path / "venv" / "bin"
    install = [programs / "pip", "install", "--quiet", "--no-compile", package(tmp_path)]
    subprocess.run(install, check=True)
    subprocess.run([programs / "penumbra", "fetch-encoder"], check=True)
    clip, earliest_s, latest_s = DATA / "home" / "le2i" / "001.mp4", 7.6, 10.8
    if not clip.exists():
        clip, earliest_s, latest_s = tmp_path / "fall.mp4", DEMO_FALL_S[0], DEMO_FALL_S[1] + 2
        write_demo_video(clip)

    with Mosquitto(tmp_path) as broker:
        listener = broker.subscribe()
        run = [programs / "penumbra", "run", "--source", clip, "--broker", broker.url]
        subprocess.run(run, cwd=tmp_path, env={"HOME": str(tmp_path)}, check=True)
        listener.sync()
    assert listener.on("health")[-1].json["encoder"]
    [fall] = listener.events("fall_suspected")
    print(f"{clip.name}: suspected at {fall['t']} s")
    assert earliest_s <= fall["t"] <= latest_s
    thumbnails = [message.payload for message in listener.on("thumbnail")]
    assert any(png.startswith(b"\x89PNG") and fall["id"].encode() in png for png in thumbnails)
