"""`penumbra calibrate`, as a user types it."""

import json
import re
import subprocess

import pytest

from penumbra.care.zones import Zone
from penumbra.daemon.state_folder import claim
from tests.support.broker import Mosquitto
from tests.support.cameras import MjpegCamera
from tests.support.home import Home, write_video
from tests.support.living_room import TELEVISION, a_tour, empty, filmed, with_television
from tests.support.node import PENUMBRA, penumbra


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "living room.mp4"
    return write_video(path, filmed(with_television(empty(8)), with_television(a_tour())))


def calibrate(source, state_dir, *flags, answers=""):
    arguments = ["calibrate", "--source", source, "--state-dir", state_dir, *flags]
    return penumbra(*arguments, input=answers)


def stored(state_dir):
    return sorted(path.name for path in state_dir.iterdir() if path.suffix not in ("", ".spare"))


def test_the_node_starts_with_what_was_applied(tmp_path, video):
    result = calibrate(video, tmp_path / "state", "--empty-s", 8, "--yes")
    assert result.returncode == 0, result.stderr
    assert result.stdout.index("Perhaps a television") < result.stdout.index("Applied: Ignore")
    assert stored(tmp_path / "state") == ["calibration.json", "lessons.npz", "settings.json"]
    with Mosquitto(tmp_path) as broker, Home(tmp_path / "state", broker.url):
        carer = broker.subscribe()
        config = carer.wait_for("flat/config", lambda message: "zones" in message.json).json
        [lesson] = carer.wait_for("lessons").json["lessons"]
    assert Zone(**config["zones"][0]).contains(TELEVISION.centre)
    assert config["person_size"]["near_height"] > config["person_size"]["far_height"]
    assert (lesson["kind"], lesson["active"]) == ("ordinary", True)


def test_only_what_is_agreed_to_is_stored(tmp_path, video):
    interrupted = calibrate(video, tmp_path, "--empty-s", 8, answers="y\n")
    assert interrupted.returncode == 130
    assert stored(tmp_path) == []

    result = calibrate(video, tmp_path, "--empty-s", 8, answers="n\nY\nno\n")
    assert result.stdout.index("No picture is stored") < result.stdout.index("[Y/n]")
    assert stored(tmp_path) == ["calibration.json", "settings.json"]
    assert list(json.loads((tmp_path / "settings.json").read_text())["document"]["changes"]) == [
        "person_size"
    ]


def test_with_a_camera_it_leads_through_the_steps(tmp_path):
    with MjpegCamera() as camera:
        result = calibrate(camera.url, tmp_path, "--empty-s", 6, answers="\nn\nn\nn\n")
    assert result.returncode == 0, result.stderr
    assert re.findall(r"Step (\d) of 4", result.stdout) == ["1", "2", "3", "4"]
    assert "No alerts are sent" in result.stdout
    assert "Measuring: 3 s" in result.stderr
    assert result.stdout.endswith("Nothing was changed.\n")


def test_a_dead_camera_is_named(tmp_path):
    program = "import penumbra.cli as c, penumbra.cli.commands.calibrate as m"
    program += "; m._FRAME_WITHIN_S = 1; c.main()"
    with MjpegCamera() as camera:
        camera.silent = True
        flags = ["calibrate", "--source", camera.url, "--state-dir", tmp_path]
        result = subprocess.run(
            [PENUMBRA[0], "-c", program, *flags], capture_output=True, text=True
        )
    assert result.returncode == 2
    assert "No pictures come from the camera" in result.stderr.splitlines()[-1]


def test_bad_input_gets_one_line_and_changes_nothing(tmp_path, video):
    state, notes = tmp_path / "state", tmp_path / "notes.mp4"
    notes.write_text("not a video")
    with claim(state):
        results = {"set-up page, or stop it": calibrate(video, state)}
    results["notes.mp4"] = calibrate(notes, state, "--yes")
    results["--empty-s"] = calibrate(video, state, "--empty-s", -1)
    for cause, result in results.items():
        assert result.returncode == 2
        [line] = result.stderr.splitlines()
        assert cause in line
    assert stored(state) == []
