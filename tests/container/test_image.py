"""The built image, run as compose.yaml and as the add-on, with real ntfy and a real fall."""

import json
import os
import re
import ssl
import subprocess
import urllib.request
from contextlib import ExitStack, closing

import cv2
import numpy as np
import pytest
import yaml

from penumbra.capture.file import VideoFile
from penumbra_calibration.data.conditions import at_rate
from tests.appliance.debian_root import CHECKOUT
from tests.container.image import Container, Image, build_add_on, build_image
from tests.support.broker import free_port, wait_until
from tests.support.cameras import MjpegCamera
from tests.support.ntfy import NtfyServer, Phone

pytestmark = [
    pytest.mark.extended,
    pytest.mark.timeout(5400),
    pytest.mark.skipif(os.geteuid() != 0, reason="debootstrap and buildah need root"),
]
SLOW_S = 300


class FallingCamera(MjpegCamera):
    """Shows a real clip's first picture until `falls` is set, then the clip, then its end."""

    def __init__(self, data):
        self.falls = False
        self._pictures = [f.luma.copy() for f in at_rate(VideoFile(data / "home/le2i/001.mp4"), 10)]
        super().__init__()

    def jpeg(self):
        is_playing = self.falls and len(self._pictures) > 1
        picture = self._pictures.pop(0) if is_playing else self._pictures[0]
        noise = np.random.default_rng(self.sent).integers(-2, 3, picture.shape)
        picture = (picture + noise).clip(0, 255).astype(np.uint8)
        return cv2.imencode(".jpg", picture)[1].tobytes()


@pytest.fixture(scope="module")
def built():
    return build_image()


def phone_in(text, ntfy):
    return Phone(ntfy, re.search(rf"{ntfy.url}/(\S+)", text)[1])


def wait_for_health(container, status, words):
    def has_it():
        health = container.health()
        return health[0] == status and words in health[1]

    wait_until(has_it, words, SLOW_S)


def ring_for_a_fall(camera, phone):
    camera.falls = True
    wait_until(lambda: any("Test" not in ring["title"] for ring in phone.rings()), "a ring", SLOW_S)
    ring = next(ring for ring in phone.rings() if "Test" not in ring["title"])
    print(ring["title"], ring["message"], sep="\n")
    assert "fall" in ring["title"].lower() and "Bedroom" in ring["title"] + ring["message"]
    return ring


def test_compose_from_setup_to_a_ring(built, tmp_path, data):
    services = yaml.safe_load((CHECKOUT / "compose.yaml").read_text())["services"]
    with ExitStack() as stack:
        image = stack.enter_context(closing(Image(built)))
        ntfy, camera = map(stack.enter_context, (NtfyServer(tmp_path), FallingCamera(data)))
        volume = image.new_volume(tmp_path / "data")
        broker, hub, node = containers = [
            stack.enter_context(Container(image, tmp_path / name, volume, service["command"]))
            for name, service in services.items()
        ]
        for each in containers:
            wait_for_health(each, 1, "no settings yet")

        flags = (
            f"--first-board --listen 127.0.0.1 --source {camera.url} --room Bedroom --person Mum "
            f"--contact Ann --ntfy-server {ntfy.url} --timezone Tokyo --broker-port {free_port()} "
            f"--broker-tls-port {free_port()} --page-port {free_port()} "
            f"--dashboard-port {free_port()}"
        )
        setup, said = node.start("penumbra", "setup", *flags.split()), ""
        while "A test is sent" not in said:
            said += setup.stdout.readline()
            assert setup.poll() is None, said + setup.stdout.read()
        phone = phone_in(said, ntfy)
        phone.press(phone.wait_for("Bedroom", "&priority=5"))
        print(said := said + setup.communicate()[0])
        assert setup.returncode == 0 and "Ann answered" in said and "Password: " in said
        for each in containers:
            wait_for_health(each, 0, "All is running")
        assert {p.uids().effective for each in containers for p in each.programs("container")} == {
            1000
        }
        assert node.run("date", "+%Z") == (0, "JST\n")
        assert hub.run("penumbra", "hub", "user", "list") == (0, "Ann\tmanager\tall\n")
        status, report = node.run("penumbra", "doctor", "--only=encoder", "--only=kernel")
        assert status == 0 and "WARN" not in report.upper(), report

        phone.press(ring_for_a_fall(camera, phone))

        camera.silent = True
        wait_for_health(node, 1, "the camera sends no pictures")
        [mosquitto] = broker.programs("/usr/sbin/mosquitto")
        mosquitto.suspend()
        wait_for_health(hub, 1, "cannot reach the broker")
        mosquitto.kill()
        wait_for_health(hub, 0, "All is running")


def test_the_add_on_from_its_options_to_a_ring(built, tmp_path, data, supervisor):
    with ExitStack() as stack:
        image = stack.enter_context(closing(Image(build_add_on(built))))
        ntfy, camera = map(stack.enter_context, (NtfyServer(tmp_path), FallingCamera(data)))
        options = yaml.safe_load((CHECKOUT / "config.yaml").read_text())["options"] | {
            "cameras": [{"room": "Bedroom", "source": camera.url, "page_port": free_port()}],
            "first_contact": "Ann",
            "ntfy_server": ntfy.url,
            "dashboard_port": (port := free_port()),
        }
        # As the Supervisor leaves them: an empty folder and a private file, both root's.
        (volume := tmp_path / "data").mkdir()
        (volume / "options.json").write_text(json.dumps(options, indent=2))
        (volume / "options.json").chmod(0o600)
        listener = supervisor.listen()

        with Container(image, tmp_path / "first", volume, **supervisor.variables) as add_on:
            wait_for_health(add_on, 0, "All is running")
            assert {each.uids().effective for each in add_on.programs("penumbra")} == {1000}
            phone = phone_in(add_on.log, ntfy)
            assert "Password: " in add_on.log
            own = ssl.create_default_context(
                cafile=volume / "var/lib/penumbra/hub/page-certificate.pem"
            )
            assert (
                b"<html" in urllib.request.urlopen(f"https://127.0.0.1:{port}/", context=own).read()
            )
        listener.wait_for("availability", lambda message: message.payload == b"offline")

        supervisor.offer = None  # as when it starts before Mosquitto has announced itself
        with Container(image, tmp_path / "second", volume, **supervisor.variables) as add_on:
            wait_until(lambda: add_on.health()[1].startswith("The add-on's options"), "", SLOW_S)
            ring_for_a_fall(camera, phone)
            assert "Password: " not in add_on.log


def test_compose_itself_takes_the_file():
    program = CHECKOUT / "build/compose/bin/docker-compose"
    command = [program, "--file", CHECKOUT / "compose.yaml", "config", "--services"]
    assert sorted(subprocess.check_output(command, text=True).split()) == ["broker", "hub", "main"]
