"""Network cameras on loopback, and stand-ins for the boards' camera programs."""

import base64
import shlex
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import numpy as np

HERE = Path(__file__).parent


def next_frame(source, wanted=lambda frame: True, within_s=60):
    deadline = time.monotonic() + within_s
    while time.monotonic() < deadline:
        frame = source.read(0.1)
        if frame is not None and wanted(frame):
            return frame
    raise AssertionError(f"no such frame came; the source says: {source.problem}")


def next_problem(source, within_s=60):
    deadline = time.monotonic() + within_s
    while not (problem := source.problem):
        assert time.monotonic() < deadline, "the source noticed nothing"
        source.read(0.01)
    return problem


class RtspCamera:
    def __init__(self, codec="h264", login=()):
        self.port, self._codec, self._login = 0, codec, login
        self.start()

    @property
    def url(self):
        return f"rtsp://127.0.0.1:{self.port}/room"

    def start(self, width=160, height=120):
        arguments = map(str, (self.port, self._codec, width, height, *self._login))
        self.process = subprocess.Popen(
            ["/usr/bin/python3", "-I", HERE / "rtsp_server.py", *arguments], stdout=subprocess.PIPE
        )
        with self.process.stdout as output:
            self.port = int(output.readline())

    def stop(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class MjpegCamera(ThreadingHTTPServer):
    """Its attributes may be changed while it runs."""

    def __init__(self, *, login=None, rate_hz=10):
        super().__init__(("127.0.0.1", 0), _MjpegHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/room"
        self.login = login
        self.challenge = 'Basic realm="camera"'
        self.wrong_logins = 0
        self.rate_hz = rate_hz
        self.size = (160, 120)
        self.brightness = 120
        self.silent = False  # keeps its sockets open
        self.frozen = False
        self.garbage = False
        self.frames_per_connection = 100_000
        self.connections = 0
        self.sent = 0
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def jpeg(self):
        if self.garbage:
            return b"\xff\xd8" + bytes(3000)
        width, height = self.size
        furniture = np.random.default_rng(0).uniform(0.5, 1.5, (6, 8)) * self.brightness
        room = cv2.resize(furniture, (width, height), interpolation=cv2.INTER_NEAREST)
        noise = np.random.default_rng(0 if self.frozen else self.sent).normal(0, 1, room.shape)
        return cv2.imencode(".jpg", (room + noise).clip(0, 255).astype(np.uint8))[1].tobytes()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _MjpegHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        camera = self.server
        camera.connections += 1
        if camera.login and self.headers["Authorization"] != _basic(*camera.login):
            camera.wrong_logins += "Authorization" in self.headers
            self.send_response(401)
            self.send_header("WWW-Authenticate", camera.challenge)
            self.end_headers()
            return
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(ConnectionError):
            for _ in range(camera.frames_per_connection):
                if not camera.silent:
                    jpeg = camera.jpeg()
                    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
                    self.wfile.write(head % len(jpeg) + jpeg + b"\r\n")
                    camera.sent += 1
                if camera.closing.wait(1 / camera.rate_hz):
                    return

    def log_message(self, *_):
        pass


def _basic(name, password):
    return "Basic " + base64.b64encode(f"{name}:{password}".encode()).decode()


def install_csi_programs(folder, *, faults=(), listing=""):
    """Put `folder` first on PATH to use them."""
    (folder / "faults").write_text(" ".join(faults))
    (folder / "listing").write_text(listing)
    for name in ("rpicam-vid", "gst-launch-1.0"):
        command = shlex.join(
            map(str, [sys.executable, "-IS", HERE / "csi_program.py", folder, name])
        )
        (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / name).chmod(0o755)
