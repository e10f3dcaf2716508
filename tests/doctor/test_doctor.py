import os
from pathlib import Path

import cv2
import pytest

from penumbra.doctor import camera
from penumbra.doctor.broker import BrokerProbe, judge_topics
from penumbra.doctor.checks import Checks
from penumbra.doctor.finding import CHECKS
from penumbra.doctor.machine import judge_signs
from penumbra.settings import load_settings
from penumbra.system.board_readings import BoardMeter
from tests.support.broker import Mosquitto, free_port
from tests.support.cameras import MjpegCamera, install_csi_programs
from tests.support.home import fall_pictures
from tests.support.node import NodeProcess, penumbra


def examine(*wanted, **settings):
    findings = Checks(load_settings(node="flat", **settings), wanted)
    return {finding.check: finding for finding in findings}


def verdicts(output):
    return {line.split()[1]: line.split()[0] for line in output.splitlines()}


def test_a_sound_node_passes_and_only_a_test_event_is_heard(tmp_path):
    with Mosquitto(tmp_path) as broker, MjpegCamera(rate_hz=30) as room:
        listener = broker.subscribe()
        flags = "--source", room.url, "--broker", broker.url, "--state-dir", tmp_path / "state"
        found = verdicts(penumbra("doctor", *flags).stdout)
        listener.sync()
        assert [each.json["event_type"] for each in listener.messages if each.payload] == ["test"]
        assert broker.retained() == {}
    assert (*found, "speaker", "buttons") == CHECKS
    sound = ["settings", "model", "broker", "topics", "camera", "light", "disk"]
    assert [found[check] for check in sound] == ["ok"] * len(sound)
    assert "skip" not in (found["frame-rate"], found["cpu"])
    assert not (tmp_path / "state").exists()


def test_every_failure_is_reported_in_one_go_without_a_password(tmp_path):
    (tmp_path / "model.onnx").write_text("not a model")
    result = penumbra(
        "doctor",
        *("--source", f"rtsp://me:hunter2@127.0.0.1:{free_port()}/room"),
        *("--broker", f"mqtt://me:hunter2@127.0.0.1:{free_port()}"),
        *("--model", tmp_path / "model.onnx", "--state-dir", tmp_path / "model.onnx" / "state"),
    )
    found = verdicts(result.stdout)
    assert result.returncode == 1
    assert [found[check] for check in ("model", "broker", "camera", "disk")] == ["FAIL"] * 4
    assert [found[check] for check in ("topics", "frame-rate", "light", "cpu")] == ["skip"] * 4
    assert "hunter2" not in result.stdout + result.stderr


def test_a_dark_slow_camera_is_told_what_it_needs():
    with MjpegCamera(rate_hz=2) as room:
        room.brightness = 2
        broker = f"mqtt://127.0.0.1:{free_port()}"
        found = examine("camera", "frame-rate", "light", source=room.url, broker=broker)
    assert [finding.verdict for finding in found.values()] == ["ok", "FAIL", "FAIL"]
    assert "infrared" in found["light"].remedy


class WalkedCamera(MjpegCamera):
    def jpeg(self):
        return cv2.imencode(".jpg", fall_pictures()[4 * self.sent % 24])[1].tobytes()


@pytest.mark.parametrize(("kind", "verdict"), [(MjpegCamera, "warn"), (WalkedCamera, "FAIL")])
def test_one_frame_a_second_fails_only_while_something_moves(kind, verdict):
    fall_pictures()
    with kind(rate_hz=1) as room:
        broker = f"mqtt://127.0.0.1:{free_port()}"
        found = examine("camera", "frame-rate", source=room.url, broker=broker)
    assert found["frame-rate"].verdict == verdict


@pytest.mark.parametrize(
    ("rules", "verdict", "words"),
    [
        (["readwrite penumbra/flat/#"], "ok", "a test event was sent"),
        (["write penumbra/flat/+"], "FAIL", "may not read penumbra/flat/command"),
        (["readwrite penumbra/other/#"], "FAIL", "penumbra/flat/event"),
        (
            ["readwrite penumbra/flat/#", "deny penumbra/flat/fall"],
            "FAIL",
            "on penumbra/flat/fall.",
        ),
        (
            [f"write penumbra/flat/{leaf}" for leaf in ("event", "fall", "status", "availability")],
            "ok",
            "try one from the carer's",
        ),
    ],
)
def test_the_access_list_is_tried(tmp_path, rules, verdict, words):
    acl = "user node\n" + "".join(f"topic {rule}\n" for rule in rules)
    with Mosquitto(tmp_path, users={"node": "secret"}, acl=acl) as broker:
        finding = examine("topics", broker=broker.url.replace("//", "//node:secret@"))["topics"]
    assert finding.verdict == verdict
    assert words in str(finding)


def test_an_old_brokers_silence_is_not_taken_for_consent():
    visit = BrokerProbe(mqtt5=False, accepted={"event", "fall", "status", "availability"})
    assert judge_topics(visit, "flat").verdict == "warn"


def test_a_running_node_keeps_its_camera_and_its_connection(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    install_csi_programs(tmp_path)
    with Mosquitto(tmp_path) as broker, NodeProcess(tmp_path, "picam", broker.url) as node:
        listener = broker.subscribe()
        listener.wait_for("health", lambda message: message.json["fps"] > 0)
        found = examine(*CHECKS, source="picam", broker=broker.url, state_dir=node.state_dir)
        assert {message.payload for message in listener.on("availability")} == {b"online"}
    assert found["camera"].observed == "The running node gets pictures"
    assert (tmp_path / "calls").read_text().count("\n") == 1


@pytest.mark.parametrize(
    ("sign", "check", "verdict"),
    [
        ({"under_voltage": True}, "throttling", "FAIL"),
        ({"throttled": True}, "throttling", "FAIL"),
        ({"temperature_c": 78.0}, "throttling", "warn"),
        ({"clock_synchronised": False}, "clock", "warn"),
        ({"swap_safe": False}, "swap", "FAIL"),
        ({"disk_free_mb": 3}, "disk", "FAIL"),
        ({"disk_writable": False}, "disk", "FAIL"),
    ],
)
def test_each_bad_sign_has_its_remedy(tmp_path, sign, check, verdict):
    sound = BoardMeter(tmp_path).read() | {"clock_synchronised": True, "swap_safe": True}
    sound |= {"throttled": False, "under_voltage": False, "temperature_c": 50.0}
    [finding] = [each for each in judge_signs(sound | sign, Path("state")) if each.verdict != "ok"]
    assert (finding.check, finding.verdict) == (check, verdict)
    assert finding.remedy


def test_a_board_without_headroom_fails():
    assert [camera.judge_load(load).verdict for load in (0.2, 0.7, 1.4)] == ["ok", "warn", "FAIL"]
