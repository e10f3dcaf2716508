"""systemd's notification protocol: readiness and the watchdog."""

import os
import socket
import time
from contextlib import suppress

_FEEDS_PER_TIMEOUT = 4


class ServiceManager:
    """Tells systemd that the process is ready and alive, if systemd started it."""

    def __init__(self) -> None:
        # Taken out of the environment, so that no child speaks for the node.
        address = os.environ.pop("NOTIFY_SOCKET", "")
        timeout_us = os.environ.pop("WATCHDOG_USEC", "")
        self._address = f"\0{address[1:]}" if address.startswith("@") else address
        self._feed_every_s = int(timeout_us) / 1e6 / _FEEDS_PER_TIMEOUT if timeout_us else None
        self._next_feed_at = 0.0
        self._trouble: str | None = None

    def ready(self) -> None:
        self._send("READY=1")

    def feed_watchdog(self) -> None:
        """Cheap enough to call at every turn of the processing loop."""
        if self._feed_every_s is not None and time.monotonic() >= self._next_feed_at:
            self._next_feed_at = time.monotonic() + self._feed_every_s
            self._send("WATCHDOG=1")

    def report(self, trouble: str) -> None:
        """Say why no alert could go out, or nothing. A container's health check reads it."""
        if trouble != self._trouble:
            self._trouble = trouble
            self._send(f"STATUS={trouble}")

    def stopping(self) -> None:
        self._send("STOPPING=1")

    def _send(self, message: str) -> None:
        if not self._address:
            return
        # A manager that is busy or gone must not hold up an alert.
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(message.encode(), socket.MSG_DONTWAIT, self._address)
