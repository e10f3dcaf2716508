"""A network camera that plays pictures in real time, and holds them back for a while."""

import socket
import threading
import time
from contextlib import suppress

import av
import cv2

RATE_HZ = 10
_MJPEG = b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n"
_PART = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"


def as_mjpeg(pictures):
    """The bytes to send for each picture. They have no time stamps."""
    jpegs = [cv2.imencode(".jpg", picture)[1].tobytes() for picture in pictures]
    first, *rest = (_PART % (len(jpeg), jpeg) for jpeg in jpegs)
    return [_MJPEG + first, *rest]


def as_h264(pictures):
    """The same, as a transport stream with time stamps."""
    chunks = [bytearray(b"HTTP/1.0 200 OK\r\n\r\n")]

    class Sink:
        def write(self, data):
            chunks[-1] += data

    with av.open(Sink(), "w", "mpegts", container_options={"flush_packets": "1"}) as container:
        options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "18", "g": "10"}
        stream = container.add_stream("libx264", RATE_HZ, options)
        stream.height, stream.width = pictures[0].shape
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="gray")))
            chunks.append(bytearray())
    return chunks


class StallingCamera:
    """Serves one connection. What is due from `stall_from_s` on is sent when the stall ends."""

    def __init__(self, chunks, stall_from_s, stall_s=3.0):
        self._server = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._server.getsockname()[1]}/"
        self.over = threading.Event()
        arguments = chunks, stall_from_s, stall_from_s + stall_s
        threading.Thread(target=self._serve, args=arguments, daemon=True).start()

    def _serve(self, chunks, stall_from_s, stall_until_s):
        with suppress(OSError), self._server, self._server.accept()[0] as client:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.recv(4096)
            began_at = time.monotonic()
            for number, chunk in enumerate(chunks):
                due_s = number / RATE_HZ
                due_s = max(due_s, stall_until_s) if due_s >= stall_from_s else due_s
                time.sleep(max(0.0, began_at + due_s - time.monotonic()))
                client.sendall(chunk)
        self.over.set()
