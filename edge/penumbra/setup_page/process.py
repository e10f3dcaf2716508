"""Starts the process that serves the page, and starts it again if it dies.

It is a process so that no client can take the interpreter from the pipeline, and so that the code
which faces the network shares no memory with a frame.
"""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

from penumbra.setup_page.channel import Channel, Message

_NICENESS = 10
_RESTART_AFTER_S = 3.0


class ServerProcess:
    def __init__(self, listener: socket.socket, greeting: Message) -> None:
        """The greeting holds the token, which must not show in the process list."""
        self._listener = listener
        self._greeting = greeting
        self._process: subprocess.Popen[bytes] | None = None
        self._channel: Channel | None = None
        self._start_at = 0.0

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def channel(self) -> Channel | None:
        """A new one after each start, and None while it waits for the next."""
        if self._channel is None and time.monotonic() >= self._start_at:
            self._start()
        return self._channel

    def stop(self) -> None:
        """It stores nothing, so has nothing to finish."""
        self._start_at = time.monotonic() + _RESTART_AFTER_S
        if self._channel:
            self._channel.end.close()
        if self._process:
            self._process.kill()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(0.05)
        self._channel = self._process = None

    def _start(self) -> None:
        ours, theirs = Channel.pair()
        self._channel = Channel(ours)
        with theirs:
            descriptors = [self._listener.fileno(), theirs.fileno()]
            self._process = subprocess.Popen(
                [sys.executable, "-m", "penumbra.setup_page", *map(str, descriptors)],
                stdin=subprocess.DEVNULL,
                pass_fds=descriptors,
                cwd="/",  # `-m` would import from the working folder
            )
        own = os.getpriority(os.PRIO_PROCESS, 0)
        os.setpriority(os.PRIO_PROCESS, self._process.pid, own + _NICENESS)
        self._channel.send(self._greeting)
