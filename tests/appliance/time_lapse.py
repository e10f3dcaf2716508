"""Hours in a room, played to the real daemon as fast as it takes them.

The pictures reach it as any MJPEG camera's do, over a socket and through the reconnecting reader.
Only the clock is false.
"""

import select
import socket
import time
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import cycle, islice

import cv2
import numpy as np

from penumbra.capture.settings import CameraSettings
from penumbra.capture.sources import open_source
from penumbra.daemon.camera import Camera
from penumbra.daemon.node import Node
from penumbra.recognition.model import Model
from penumbra.settings import load_settings
from penumbra_calibration.scenes.demo import DEMO_FALL_S, demo_frames
from tests.support.broker import PATIENCE_S

RATE_HZ = 10
_NO_FRAME = object()
_RESPONSE = b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n"
_PART = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"


def filmed(pictures, size=(320, 240)):
    random = np.random.default_rng(0)
    small = (cv2.resize(picture, size, interpolation=cv2.INTER_AREA) for picture in pictures)
    noisy = ((picture + random.normal(0, 1, picture.shape)).clip(0, 255) for picture in small)
    return [cv2.imencode(".jpg", picture.astype(np.uint8))[1].tobytes() for picture in noisy]


@cache
def scenes():
    """JPEGs by name. `stroll` ends where it begins, and `fall` in `floor`."""
    frames = islice(demo_frames(), 0, None, 2)
    pictures = [
        cv2.resize(frame.luma, (320, 240), interpolation=cv2.INTER_AREA) for frame in frames
    ]
    upright = pictures[: int(RATE_HZ * (DEMO_FALL_S[0] - 1))]
    return {
        "stroll": filmed(upright + upright[::-1]),
        "fall": filmed(pictures),
        "still": filmed(pictures[:1] * 17),
        "wide": filmed(pictures[:1] * 17, (384, 216)),
        "floor": filmed(pictures[-1:] * 17),
        "dark": filmed([pictures[0] // 100] * 17),
    }


def play(scene, seconds=None):
    jpegs = scenes()[scene]
    return islice(cycle(jpegs), RATE_HZ * seconds) if seconds else jpegs


def dull(scene, seconds):
    """At 5 frames a second, the least that a node is meant for, which halves the cost."""
    return (_NO_FRAME if number % 2 else jpeg for number, jpeg in enumerate(play(scene, seconds)))


def outage(seconds):
    """The node gets a turn twice a second."""
    return [None, *[_NO_FRAME] * (RATE_HZ // 2 - 1)] * 2 * seconds


class TimeLapse:
    """A source and its clock. `script` gives a JPEG for each step, or None for a dead camera."""

    live = True
    has_more = False
    lag_s = 0.0

    def __init__(self, script):
        self.ended = False
        self.connections = 0
        self._script = iter(script)
        self._steps = 0
        self._client = None
        self._server = socket.create_server(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{self._server.getsockname()[1]}/"
        self._reader = open_source(CameraSettings(source=url))

    @property
    def alive(self):
        return self._reader.alive

    def clock(self):
        return self._steps / RATE_HZ

    def run_node(self, broker, state_dir):
        settings = load_settings(node="flat", broker=broker.url, state_dir=state_dir)
        camera = Camera(lambda _start_s: self)
        try:
            Node(settings, Model(None), camera, settings.resolve_broker(), clock=self.clock).run()
        finally:
            self._hang_up()
            self._server.close()
            self._reader.close()

    def read(self, timeout_s):
        self._steps += 1
        while (jpeg := next(self._script, b"")) is _NO_FRAME:
            self._steps += 1
        if not jpeg:
            self.ended = jpeg is not None
            self._hang_up()
            return None
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            self._send(jpeg)
            if frame := self._reader.read(0.2):
                return replace(frame, t=self.clock())
        raise AssertionError(f"the reader did not recover: {self._reader.problem}")

    def _send(self, jpeg):
        with suppress(ConnectionError):
            if select.select([self._server], [], [], 0)[0]:
                self._hang_up()
                self._client, _ = self._server.accept()
                self.connections += 1
                self._client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._client.recv(4096)
                self._client.sendall(_RESPONSE)
            if self._client:
                self._client.sendall(_PART % (len(jpeg), jpeg))

    def _hang_up(self):
        if self._client:
            self._client.close()
            self._client = None
