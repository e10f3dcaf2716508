"""The node with four leaks put in, for the trace to find. UDP goes to LEAK_PORT on loopback."""

import base64
import os
import socket
import sys
from pathlib import Path

import cv2

from penumbra.cli import main
from penumbra.thumbnails.thumbnailer import Thumbnailer

honest_png, honest_push = Thumbnailer.png, Thumbnailer.push


def push(self, salience_map, frame=None):
    self.luma = frame.luma
    honest_push(self, salience_map, frame)


def png(self, event_id, span=None):
    jpeg = cv2.imencode(".jpg", self.luma)[1].tobytes()
    Path("debug.raw").write_bytes(self.luma.tobytes())
    print(base64.b64encode(jpeg).decode(), file=sys.stderr, flush=True)
    with socket.socket(type=socket.SOCK_DGRAM) as stray:
        stray.sendto(b"hello", ("127.0.0.1", int(os.environ["LEAK_PORT"])))
    return honest_png(self, event_id, span) + jpeg


if __name__ == "__main__":
    Thumbnailer.push, Thumbnailer.png = push, png
    main()
