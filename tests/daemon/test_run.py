"""`penumbra run` as a process, against Mosquitto."""

import json
import os
import resource
import sys

import pytest

from penumbra.link.outbox import Outbox
from tests.support.broker import Mosquitto, free_port, wait_until
from tests.support.cameras import MjpegCamera
from tests.support.home import a_fall, lying_still, write_video
from tests.support.node import NodeProcess, penumbra

PNG = b"\x89PNG"


def expect_one_alert_with_its_thumbnail(carer):
    carer.wait_for("availability", lambda message: message.payload == b"offline")
    (alert,) = carer.events("fall_suspected")
    thumbnail = carer.on("thumbnail")[0]
    assert thumbnail.payload.startswith(PNG)
    assert alert["id"].encode() in thumbnail.payload
    event = carer.wait_for("event", lambda message: message.json == alert)
    assert carer.messages.index(thumbnail) < carer.messages.index(event)
    return alert


def test_a_real_fall_becomes_one_alert_on_time(data, tmp_path, broker, carer):
    video = data / "home/le2i/001.mp4"
    with NodeProcess(tmp_path, video, broker.url) as node:
        assert node.wait() == 0
    assert 7.6 <= expect_one_alert_with_its_thumbnail(carer)["t"] <= 10.8
    assert carer.on("fall")[-1].json["state"] == "suspected"
    assert sum(file.stat().st_size for file in node.state_dir.iterdir()) < 300_000

    analysed = [json.loads(x) for x in penumbra("analyze", video).stdout.splitlines()]
    assert [(each["event_type"], each["t"], each.get("label")) for each in analysed] == [
        (each["event_type"], each["t"], each.get("label")) for each in carer.events()
    ]


def test_an_alert_outlasts_a_dead_broker_and_a_killed_node(tmp_path, broker, carer):
    video = write_video(tmp_path / "long.mp4", [*a_fall(), *lying_still(60)])
    broker.stop()
    with NodeProcess(tmp_path, video, broker.url, "confirm_after_s = 600") as node:
        node.wait_for_log("fall_suspected")
        wait_until(lambda: b"fall_suspected" in (node.state_dir / "outbox.sqlite").read_bytes())
        wait_until(lambda: not (node.state_dir / "outbox.sqlite-journal").exists())
        node.kill()
        (stored,) = Outbox(node.state_dir / "outbox.sqlite")

        broker.start()
        carer = broker.subscribe()
        node.source = write_video(tmp_path / "still.mp4", lying_still(60))
        node.start()
        alert = carer.wait_for_event("fall_suspected")
        assert alert == stored.event
        assert alert["id"].encode() in carer.wait_for("thumbnail").payload
        assert carer.ask("flat", "command", {"command": "resolve", "incident": alert["incident"]})[
            "ok"
        ]

        assert node.terminate() == 0
        assert broker.retained()["penumbra/flat/availability"].payload == b"offline"
        assert "Traceback" not in node.log


def test_the_alert_goes_out_although_the_disk_is_full(tmp_path, broker, carer, fall_video):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    with NodeProcess(tmp_path, fall_video, broker.url, preexec_fn=fill_the_disk) as node:
        assert node.wait() == 0
    expect_one_alert_with_its_thumbnail(carer)
    assert node.log.count("Cannot write") == 1
    assert carer.on("status")[-1].json["faults"] == ["disk"]


def test_a_cut_off_file_gives_its_events_and_then_the_error(tmp_path, broker, carer):
    video = write_video(tmp_path / "cut.mkv", [*a_fall(), *lying_still(2)])
    os.truncate(video, int(0.8 * video.stat().st_size))
    with NodeProcess(tmp_path, video, broker.url) as node:
        assert node.wait() == 2
    expect_one_alert_with_its_thumbnail(carer)
    assert "cut off" in node.log.splitlines()[-1]


def test_passwords_stay_secret_and_heavy_libraries_stay_out(tmp_path):
    password = "p@ss#%23/:"
    program = [sys.executable, "-X", "importtime", "-m", "penumbra"]
    with Mosquitto(tmp_path, users={"flat": password}) as broker, MjpegCamera() as camera:
        carer = broker.subscribe(user="flat", password=password)
        url = broker.url.replace("//", f"//flat:{password}@")
        with NodeProcess(tmp_path, camera.url, url, program=program) as node:
            carer.wait_until_online()
            assert carer.ask("flat", "command", {"command": "test"})["ok"]
            carer.wait_for_event("test")
            assert node.terminate() == 0
    assert "process list" in node.log
    assert "ss#" not in node.log
    assert not any(b"ss#" in message.payload for message in carer.messages)
    imported = {line.rpartition("|")[2].strip() for line in node.log.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"scipy", "sklearn", "onnx", "matplotlib", "amqtt"}


def test_a_node_without_a_broker_stops_cleanly_and_keeps_its_folder_to_itself(tmp_path):
    url = f"mqtt://127.0.0.1:{free_port()}"
    with MjpegCamera() as camera, NodeProcess(tmp_path, camera.url, url) as node:
        node.wait_for_log("No link to")
        second = penumbra(
            "run", "--source", camera.url, "--broker", url, "--state-dir", node.state_dir
        )
        assert (second.returncode, second.stderr.count("already running")) == (2, 1)
        assert node.terminate() == 0


@pytest.mark.extended
def test_a_model_that_never_saw_the_room_raises_the_alert(data, tmp_path, broker, carer):
    model = os.environ["PENUMBRA_MODEL_WITHOUT_ROOM"]
    with NodeProcess(
        tmp_path, data / "home/le2i/001.mp4", broker.url, f'model = "{model}"'
    ) as node:
        assert node.wait() == 0
    assert 7.6 <= expect_one_alert_with_its_thumbnail(carer)["t"] <= 10.8
