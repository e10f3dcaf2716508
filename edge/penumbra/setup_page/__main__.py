"""The process that serves the page. The node starts it, and it ends when the node has gone."""

import asyncio
import logging
import resource
import signal
import socket
import sys
from contextlib import suppress

from aiohttp import web

from penumbra.setup_page.channel import Channel
from penumbra.setup_page.guard import Guard
from penumbra.setup_page.node_view import NodeView
from penumbra.setup_page.routes import application

_MOST_DESCRIPTORS = 512  # and so connections, and the memory that they can take
_BACKLOG = 32
_IDLE_S = 30  # a phone that leaves the network never closes its connections


async def _serve(listener: socket.socket, channel: Channel) -> None:
    loop = asyncio.get_running_loop()
    readable = asyncio.Event()
    loop.add_reader(channel.end, readable.set)
    while not (greeting := channel.receive()):
        await readable.wait()
        readable.clear()
    view, guard = NodeView(channel), Guard(greeting["token"], greeting["hosts"])
    app = application(greeting, view, guard)
    runner = web.AppRunner(app, auto_decompress=False, keepalive_timeout=_IDLE_S)
    await runner.setup()
    assert runner.server
    await loop.create_server(guard.admitting(runner.server), sock=listener, backlog=_BACKLOG)
    while True:
        view.listen()
        readable.clear()
        await readable.wait()


def main() -> None:
    # A stranger must not be able to fill the journal, and a logged address would hold the token.
    logging.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    most = min(_MOST_DESCRIPTORS, resource.getrlimit(resource.RLIMIT_NOFILE)[0])
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    listener, end = (socket.socket(fileno=int(number)) for number in sys.argv[1:])
    with suppress(ConnectionError):
        asyncio.run(_serve(listener, Channel(end)))


if __name__ == "__main__":
    main()
