"""The real daemon under strace, through a fall, a broker outage and a crash."""

import base64
import gzip
import json
import os
import re
import resource
import signal
import socket
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import cv2
import numpy as np
import pytest

from penumbra.setup_page.address import TOKEN_FILE, stored_token
from penumbra.vision.bodies.background import COLUMNS, ROWS
from penumbra.vision.bodies.encoder import SIDE
from tests.secrecy import checking_node
from tests.secrecy.pattern import holds_pattern, pictures_in, planted
from tests.secrecy.system_calls import Trace, read_trace, strace
from tests.support.broker import Mosquitto, free_port, wait_until
from tests.support.cameras import MjpegCamera
from tests.support.home import fall_pictures
from tests.support.node import PENUMBRA, NodeProcess

SALIENCE = 'thumbnail_style = "salience"'
PNG = re.compile(rb"\x89PNG.*?IEND", re.DOTALL)
LOOPBACK = "127.0.0.1"
STATE_FILES = {"lock"} | {
    f"outbox.sqlite{copy}{ending}"
    for copy in ("", ".spare")
    for ending in ("", "-journal", ".part", ".part-journal")
}
ALARM_FILES = {f"alarms.npz{copy}{ending}" for copy in ("", ".spare") for ending in ("", ".part")}
CORE_DUMP_SWITCH = "/proc/self/coredump_filter"


class PlantedCamera(MjpegCamera):
    """Shows a figure who stands until `fall` is called, and afterwards lies still."""

    def __init__(self):
        self._pictures = [planted(picture) for picture in fall_pictures()]
        self._fell_at = None
        super().__init__()

    def fall(self):
        self._fell_at = self.sent

    def jpeg(self):
        step = 0 if self._fell_at is None else self.sent - self._fell_at
        picture = self._pictures[min(step, len(self._pictures) - 1)]
        noise = np.random.default_rng(self.sent).normal(0, 1, picture.shape)
        return cv2.imencode(".jpg", (picture + noise).clip(0, 255).astype(np.uint8))[1].tobytes()


@dataclass
class Run:
    trace: Trace
    node: NodeProcess
    allowed_peers: set

    @property
    def stray_files(self):
        state = self.node.state_dir
        allowed = {str(state), CORE_DUMP_SWITCH, *(str(state / name) for name in STATE_FILES)}
        return self.trace.files - allowed

    @property
    def stray_peers(self):
        return self.trace.peers - self.allowed_peers

    @property
    def leaks(self):
        """The files, pipes and sockets that were given the pattern."""
        return {target for target, data in self.trace.output.items() if holds_pattern(data)}


def allow_core_dumps():
    _, most = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (most, most))


def traced(folder, program, settings="", after_the_fall=lambda node: None, **environment):
    """Everything that the node does in a fall during an outage, a crash, and the next start."""
    traces = folder / "traces"
    traces.mkdir()
    # As bare as a service's: libraries keep their telemetry quiet when they see CI's variables.
    inherited = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    options = {
        "program": [*strace(traces), *program],
        "cwd": folder,
        "env": inherited | {"HOME": str(folder), "PYTHONDONTWRITEBYTECODE": "1"} | environment,
        "preexec_fn": allow_core_dumps,
    }

    def wait_for_trace(node):
        last = traces / f"thread.{node.process.pid}"
        wait_until(lambda: b"+++" in last.read_bytes()[-100:], "the end of the trace")

    with (
        Mosquitto(folder) as broker,
        PlantedCamera() as camera,
        NodeProcess(folder, camera.url, broker.url, settings, **options) as node,
    ):
        carer = broker.subscribe()
        carer.wait_until_online()
        wait_until(lambda: camera.sent > 15, "the node to read the camera")
        broker.stop()
        camera.fall()
        node.wait_for_log("fall_suspected")
        after_the_fall(node)
        outbox = node.state_dir / "outbox.sqlite"
        wait_until(lambda: b"fall_suspected" in outbox.read_bytes(), "the stored alert")
        wait_until(lambda: not Path(f"{outbox}-journal").exists(), "the end of the write")
        node.process.send_signal(signal.SIGSEGV)
        node.wait()
        wait_for_trace(node)

        broker.start()
        witness = broker.subscribe()
        node.start()
        witness.wait_for_event("fall_suspected")
        witness.wait_for("thumbnail", lambda message: message.payload)
        assert node.terminate() == 0
        wait_for_trace(node)
        peers = {(LOOPBACK, broker.port), (LOOPBACK, camera.server_port)}
    return Run(read_trace(traces), node, peers)


@pytest.mark.parametrize(
    "settings", ["", SALIENCE, 'thumbnail_style = "person"'], ids=["default", "salience", "person"]
)
def test_the_node_writes_only_its_state_talks_only_to_camera_and_broker_and_shows_nothing(
    tmp_path, settings
):
    run = traced(tmp_path, PENUMBRA, settings)

    assert run.stray_files == set()
    assert run.trace.peers == run.allowed_peers
    assert not run.trace.listening
    assert run.trace.programs == [sys.executable] * 2
    assert run.trace.opaque == set()
    assert "killed by SIGSEGV" in run.trace.endings
    assert not any("core dumped" in ending for ending in run.trace.endings)

    assert run.leaks == set()
    assert not any(holds_pattern(path.read_bytes()) for path in run.node.state_dir.iterdir())
    # The trace did see what was stored and sent, and it has no room for video in another form.
    sent = b"".join(data for target, data in run.trace.output.items() if "socket" in target)
    assert b"fall_suspected" in run.trace.output[str(run.node.state_dir / "outbox.sqlite")]
    assert list(pictures_in(sent))
    assert sum(map(len, run.trace.output.values())) < 10 * fall_pictures()[0].size


def test_no_crop_remembered_room_or_embedding_leaves_a_node_that_looks_and_checks(tmp_path):
    def wait_for_both(node):
        node.wait_for_log("on_floor")
        node.wait_for_log(checking_node.CHECKED)
        wait_until((node.state_dir / "alarms.npz.spare").exists, "the stored alarm")

    program = [sys.executable, checking_node.__file__]
    run = traced(tmp_path, program, "confirm_after_s = 8", wait_for_both)

    assert checking_node.CHECKED.encode() in run.trace.output[str(tmp_path / "node.log")]
    assert run.stray_files == {str(run.node.state_dir / name) for name in ALARM_FILES}
    assert run.trace.peers == run.allowed_peers
    assert run.leaks == set()
    # Any copy of these, in any form, would be one large write that no thumbnail explains.
    smallest = min(SIDE * SIDE, COLUMNS * ROWS)
    for target, data in run.trace.output.items():
        if "outbox" not in target:
            assert len(zlib.compress(re.sub(PNG, b"", data))) < smallest / 2, target
    state = (run.node.state_dir / "outbox.sqlite").read_bytes()
    assert len(zlib.compress(re.sub(PNG, b"", state))) < 4 * smallest


def test_the_set_up_page_adds_its_two_files_and_is_given_no_picture(tmp_path):
    port, answers = free_port(), []

    def browse(node):
        def get(path):
            url = f"http://{LOOPBACK}:{port}/api/{path}?token={stored_token(node.state_dir)}"
            with build_opener(ProxyHandler({})).open(url, timeout=60) as answer:
                answers.append(answer.read())
            return json.loads(answers[-1])

        wait_until(lambda: get("state")["history"], "the fall on the page")
        get("live")
        assert get(f"replay/{get('state')['history'][0]['incident']}")["grids"]

    run = traced(tmp_path, PENUMBRA, f"setup_port = {port}", browse)

    strays = {re.sub(r"(\.spare)?(\.part)?$", "", name) for name in run.stray_files}
    own = {str(run.node.state_dir / name) for name in (TOKEN_FILE, "recent-alerts.json")}
    assert strays - {os.devnull} == own
    assert run.stray_peers == set()
    assert run.leaks == set()
    assert any(answers[-1] in data for data in run.trace.output.values())


def test_each_leak_that_is_put_in_is_found(tmp_path):
    with socket.socket(type=socket.SOCK_DGRAM) as eavesdropper:
        eavesdropper.bind((LOOPBACK, 0))
        port = eavesdropper.getsockname()[1]
        program = [sys.executable, str(Path(__file__).with_name("leaky_node.py"))]
        run = traced(tmp_path, program, SALIENCE, LEAK_PORT=str(port))

    assert run.stray_files == {"debug.raw"}
    assert run.stray_peers == {(LOOPBACK, port)}
    leaks = run.leaks
    assert {str(tmp_path / "debug.raw"), str(tmp_path / "node.log")} <= leaks
    assert any("socket" in target for target in leaks)


FORMS = {
    "grey": lambda picture: picture.tobytes(),
    "colour": lambda picture: cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR).tobytes(),
    "256x256": lambda picture: cv2.resize(picture, (256, 256)).tobytes(),
    "80x60": lambda picture: cv2.resize(picture, (80, 60)).tobytes(),
    "gzip": lambda picture: gzip.compress(picture.tobytes()),
    "small PNG": lambda picture: cv2.imencode(".png", picture[::2, ::2])[1].tobytes(),
    "JPEG in base64": lambda picture: base64.b64encode(cv2.imencode(".jpg", picture)[1]),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_the_search_finds_the_pattern_in_any_usual_form_and_only_when_it_is_there(form):
    room = fall_pictures()[0]

    assert holds_pattern(b'{"note": "' + form(planted(room)) + b'"}')
    assert not holds_pattern(b'{"note": "' + form(room) + b'"}')


@pytest.mark.parametrize("before", [b"", b"1", b"12"])
def test_base64_is_searched_to_its_end_whatever_its_padding(before):
    jpeg = cv2.imencode(".jpg", planted(fall_pictures()[0]))[1].tobytes()
    assert holds_pattern(base64.b64encode(before + jpeg) + b"\n")
