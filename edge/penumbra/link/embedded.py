"""The demo's broker: amqtt on loopback, which speaks MQTT 3.1.1."""

import asyncio
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from penumbra.common.errors import InputError
from penumbra.link.broker import Broker


@contextmanager
def embedded_broker() -> Iterator[Broker]:
    try:
        from amqtt.broker import Broker as Server
    except ImportError:
        raise InputError(
            "The demo's broker is not installed", "Run `pip install amqtt`, or `make demo`"
        ) from None

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = Broker(*probe.getsockname())
    config = {
        "listeners": {"default": {"type": "tcp", "bind": f"{address.host}:{address.port}"}},
        "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
    }

    async def start() -> Any:
        server = Server(config)
        await server.start()
        return server

    async def stop(server: Any) -> None:
        # It waits for every connection, even one that it hung on when offered MQTT 5.
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(server.shutdown(), 0.5)
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="broker", daemon=True).start()
    server = asyncio.run_coroutine_threadsafe(start(), loop).result()
    try:
        yield address
    finally:
        asyncio.run_coroutine_threadsafe(stop(server), loop).result()
        loop.call_soon_threadsafe(loop.stop)
