"""The whole daemon on live cameras that misbehave."""

import os
import secrets
import signal
import socket
import sys

import psutil
import pytest

from tests.support.broker import Mosquitto, free_port, wait_until
from tests.support.cameras import MjpegCamera, RtspCamera, install_csi_programs
from tests.support.node import NodeProcess


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


def test_a_camera_silent_from_the_start_gives_blind_then_sighted(tmp_path, broker):
    listener = broker.subscribe()
    with MjpegCamera() as camera:
        camera.silent = True
        with NodeProcess(tmp_path, camera.url, broker.url) as node:
            blind = listener.wait_for_event("blind")
            assert (blind["reason"], blind["t"] < 15) == ("no_frames", True)
            camera.silent = False
            listener.wait_for_event("sighted")
            assert node.terminate() == 0


@pytest.mark.extended
def test_an_rtsp_camera_that_stalls_gives_blind_and_recovers_at_another_size(tmp_path, broker):
    listener = broker.subscribe()
    with RtspCamera() as camera, NodeProcess(tmp_path, camera.url, broker.url):
        listener.wait_for("health", lambda message: message.json["fps"] > 0)
        camera.process.send_signal(signal.SIGSTOP)
        listener.ask("flat", "command", {"command": "test"})  # to learn the node's time
        stalled_t = listener.wait_for_event("test")["t"]
        blind = listener.wait_for_event("blind")
        assert blind["reason"] == "no_frames"
        assert blind["t"] - stalled_t < 15
        camera.stop()
        camera.start(320, 180)
        listener.wait_for_event("sighted")
    assert listener.events("fall_suspected") == []


def test_analysis_slower_than_the_camera_drops_frames_and_shows_its_lag(tmp_path, broker):
    slowed = (
        "import time; from penumbra import cli; from penumbra.pipeline import Pipeline as P;"
        "step = P.step; P.step = lambda self, given: "
        "time.sleep(0.3 * hasattr(given, 'luma')) or step(self, given); cli.main()"
    )
    listener = broker.subscribe()
    program = [sys.executable, "-c", slowed]
    with (
        MjpegCamera(rate_hz=30) as camera,
        NodeProcess(tmp_path, camera.url, broker.url, program=program),
    ):
        health = listener.wait_for("health", lambda message: message.json["t"] > 10).json
    # Working through every frame would by now have left it minutes behind.
    assert 0.3 <= health["lag_s"] < 5
    assert 0 < health["fps"] < 3.5
    assert {"throttled", "swap_safe", "clock_synchronised", "disk_free_mb"} <= health.keys()


def test_with_no_camera_or_broker_it_is_ready_and_feeds_the_watchdog(tmp_path):
    name = f"penumbra-test-{secrets.token_hex(8)}"
    environment = os.environ | {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "1000000"}
    nowhere = f"127.0.0.1:{free_port()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0{name}")
        manager.settimeout(60)
        with NodeProcess(
            tmp_path, f"rtsp://{nowhere}", f"mqtt://{nowhere}", env=environment
        ) as node:
            notices = [manager.recv(99) for _ in range(6)]
            assert notices[0] == b"READY=1" and notices.count(b"WATCHDOG=1") >= 3
            assert b"STATUS=it cannot reach the broker" in notices
            node.process.terminate()
            wait_until(lambda: manager.recv(99) == b"STOPPING=1")
            assert node.wait() == 0


def test_stopping_the_node_stops_the_cameras_program(tmp_path, broker):
    install_csi_programs(tmp_path)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    with NodeProcess(tmp_path, "picam", broker.url, env=environment) as node:
        broker.subscribe().wait_for("health", lambda message: message.json["fps"] > 0)
        [program] = psutil.Process(node.process.pid).children()
        assert node.terminate() == 0
        assert not program.is_running()
