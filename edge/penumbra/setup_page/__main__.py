"""The process that serves the page. The node starts it, and it ends when the node has gone."""

import asyncio
import logging
import resource
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

from penumbra.contract.language import language_of, use_language
from penumbra.setup_page.channel import Channel
from penumbra.setup_page.guard import Guard
from penumbra.setup_page.node_view import NodeView
from penumbra.setup_page.routes import application
from penumbra.web.certificate import lasting_certificate, server_context
from penumbra.web.listener import serve

_MOST_DESCRIPTORS = 512  # and so connections, and the memory that they can take


async def _serve(listener: socket.socket, channel: Channel) -> None:
    loop = asyncio.get_running_loop()
    readable = asyncio.Event()
    loop.add_reader(channel.end, readable.set)
    while not (greeting := channel.receive()):
        await readable.wait()
        readable.clear()
    view, guard = NodeView(channel), Guard(greeting["token"], greeting["hosts"])
    tls = None
    if wanted := greeting.get("certificate"):
        tls = server_context(lasting_certificate(Path(wanted["folder"]), wanted["hosts"]))

    async def follow_the_node() -> None:
        while True:
            view.listen()
            use_language(language_of(view.language or greeting["voice"]))
            readable.clear()
            await readable.wait()

    app = application(greeting, view, guard)
    await asyncio.gather(follow_the_node(), serve(app, guard, listener, tls))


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
