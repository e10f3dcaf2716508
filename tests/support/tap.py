"""Sits between a node and its broker, and notes each event that the broker accepts.

A subscriber cannot tell: a broker that is killed may have accepted an event and not passed it on.
"""

import json
import socket
import socketserver
import threading
from contextlib import suppress

_CONNECT, _PUBLISH, _PUBACK, _SUBACK = 1, 3, 4, 9


class Tap(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(
        self, broker_port, *, hang_up_over=2**28, lose_receipts=0, refuse_subscriptions=False
    ):
        """The options make it behave as other brokers than Mosquitto do."""
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"mqtt://127.0.0.1:{self.server_address[1]}"
        self.broker_port = broker_port
        self.accepted = []
        self.passes_mqtt5 = True
        self.hang_up_over = hang_up_over
        self.lose_receipts = lose_receipts
        self.refuse_subscriptions = refuse_subscriptions
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        self._offered = {}
        address = "127.0.0.1", self.server.broker_port
        with suppress(OSError), socket.create_connection(address) as broker:
            back = threading.Thread(target=self._relay, args=(broker, self.request, self._answer))
            back.start()
            self._relay(self.request, broker, self._offer)
            back.join()

    def _offer(self, kind, body):
        if len(body) > self.server.hang_up_over:
            raise ConnectionResetError
        if kind == _CONNECT and body[6] == 5 and not self.server.passes_mqtt5:
            raise ConnectionResetError
        end = 2 + int.from_bytes(body[:2], "big")
        if kind == _PUBLISH and body[2:end].endswith(b"/event"):
            self._offered[body[end : end + 2]] = json.loads(body[body.index(b"{", end + 2) :])
        return body

    def _answer(self, kind, body):
        if kind == _PUBACK and body[:2] in self._offered and body[2:3] < b"\x80":
            self.server.accepted.append(self._offered.pop(body[:2]))
            if self.server.lose_receipts:
                self.server.lose_receipts -= 1
                return None
        if kind == _SUBACK and self.server.refuse_subscriptions:
            return body[:-1] + b"\x87"
        return body

    def _relay(self, source, target, note):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with suppress(OSError, IndexError), source.makefile("rb") as stream:
            while True:
                head = stream.read(2)
                while head[-1] & 0x80:
                    head += bytes([stream.read(1)[0]])
                size = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(head[1:]))
                if len(body := stream.read(size)) < size:
                    break
                if (body := note(head[0] >> 4, body)) is not None:
                    target.sendall(head + body)
        for link in (source, target):
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)
