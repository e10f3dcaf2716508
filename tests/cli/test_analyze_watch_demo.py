import json
import os
import subprocess
from pathlib import Path

import av
import numpy as np
import pytest

from tests.support.broker import Mosquitto, free_port, wait_until
from tests.support.contract import schema
from tests.support.home import Home, a_fall, lying_still, nothing, write_video
from tests.support.node import PENUMBRA, penumbra


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    write_video(folder / "fall.mp4", a_fall())
    cut = write_video(folder / "cut.mkv", [*a_fall(), *lying_still(2)])
    os.truncate(cut, int(0.8 * cut.stat().st_size))
    (folder / "empty.mp4").touch()
    (folder / "text").write_text("neither a video nor a model")
    with av.open(str(folder / "sound.mp4"), "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux([*stream.encode(silence), *stream.encode()])
    return folder


def test_analyze_reads_what_it_can_and_names_each_bad_file(files):
    names = ["cut.mkv", "missing.mp4", "empty.mp4", "sound.mp4", "text", "fall.mp4"]
    result = penumbra("analyze", *names, cwd=files)
    assert result.returncode == 2
    assert [
        name in line for name, line in zip(names, result.stderr.splitlines(), strict=False)
    ] == [True] * 5
    assert len(result.stderr.splitlines()) == 5
    events = [json.loads(line) for line in result.stdout.splitlines()]
    for event in events:
        schema("event").validate(event)
    falls = [event for event in events if event["event_type"] == "fall_suspected"]
    assert [fall["file"] for fall in falls] == ["cut.mkv", "fall.mp4"]
    assert falls[0]["t"] == pytest.approx(falls[1]["t"], abs=0.5)


def test_analyze_reads_an_uncompressed_avi(data):
    result = penumbra("analyze", data / "awkward/raw-bgr24.avi")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("analyze fall.mp4 --model text", "model"),
        ("analyze fall.mp4 --config missing.toml", "missing.toml"),
        ("run", "source"),
        ("run --source sound.mp4", "no video stream"),
        ("run --source fall.mp4 --broker http://localhost", "mqtt://HOST:PORT"),
        ("run --source fall.mp4 --node a/b", "'a-b'"),
        ("run --sorce fall.mp4", "--source"),
        ("demo empty.mp4", "is empty"),
        ("watch --broker mqtt://127.0.0.1:{port}", "Connection refused"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(files, arguments, cause):
    result = penumbra(*arguments.format(port=free_port()).split(), cwd=files)
    (line,) = result.stderr.splitlines()
    assert cause in line
    assert (result.returncode, result.stdout) == (2, "")


def test_the_demo_shows_a_fall_and_its_thumbnail(tmp_path):
    result = penumbra("demo", env=os.environ | {"TMPDIR": str(tmp_path)})
    assert result.returncode == 0, result.stderr
    assert (result.stdout.count("fall_suspected"), result.stdout.count("fall_confirmed")) == (1, 1)
    assert "The hub's dashboard shows: Someone ha" in result.stdout
    (thumbnail,) = tmp_path.glob("*.png")
    assert Path(result.stdout.split()[-1]) == thumbnail
    assert thumbnail.read_bytes().startswith(b"\x89PNG")


def test_watch_shows_an_open_fall_and_outlasts_the_broker(tmp_path):
    screen = tmp_path / "screen"
    with Mosquitto(tmp_path) as broker, Home(tmp_path, broker.url) as home, screen.open("w") as out:
        home.play(a_fall(), nothing(16))
        with subprocess.Popen([*PENUMBRA, "watch", "--broker", broker.url], stdout=out) as watch:
            try:
                wait_until(lambda: "FALL CONFIRMED" in screen.read_text())
                broker.stop()
                wait_until(lambda: "BROKER OFFLINE" in screen.read_text())
                broker.start()
                wait_until(lambda: "BLIND (no_frames)" in screen.read_text().split("BROKER")[1])
            finally:
                watch.kill()
