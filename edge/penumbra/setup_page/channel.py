"""The line between the node and the process that serves its page. Neither end ever waits."""

import json
import socket
from collections import deque
from typing import Any

Message = dict[str, Any]

_LARGEST_BYTES = 192 * 1024
_MOST_WAITING = 200


class TooLargeError(ValueError):
    """It could never be sent, and would hold up all that came after it."""


class Channel:
    """Carries messages between the node and its page. Raises `ConnectionError` at its end."""

    def __init__(self, end: socket.socket) -> None:
        end.setblocking(False)
        self.end = end
        self._waiting: deque[bytes] = deque(maxlen=_MOST_WAITING)
        self._buffer = bytearray(_LARGEST_BYTES)

    @staticmethod
    def pair() -> tuple[socket.socket, socket.socket]:
        return socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)

    @property
    def behind(self) -> bool:
        """The other end has stopped reading, or is slow."""
        return bool(self._waiting)

    def send(self, message: Message, *, perishable: bool = False) -> None:
        """While the other end is behind, a message waits here, unless it is perishable."""
        if not (perishable and self.behind):
            packet = json.dumps(message, ensure_ascii=False, default=float).encode()  # NumPy's
            if len(packet) > _LARGEST_BYTES:
                raise TooLargeError
            self._waiting.append(packet)
        self.flush()

    def flush(self) -> None:
        try:
            while self._waiting:
                self.end.send(self._waiting[0])
                self._waiting.popleft()
        except BlockingIOError:
            return

    def receive(self) -> Message | None:
        try:
            length = self.end.recv_into(self._buffer)
        except BlockingIOError:
            return None
        if not length:
            raise ConnectionResetError
        message: Message = json.loads(self._buffer[:length])
        return message
