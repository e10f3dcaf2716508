"""Serves a page. With a certificate, one port takes HTTPS, and plain HTTP that is sent there."""

import asyncio
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address

from aiohttp import web

from penumbra.web.guard import SiteGuard

_TLS_HANDSHAKE = b"\x16"  # its first byte, with which no HTTP request begins
_MOST_ARRIVING = 64
_ARRIVE_WITHIN_S = 20
_IDLE_S = 30  # a phone that leaves the network never closes its connections
_RETRY_S = 0.5


async def serve(
    app: web.Application, guard: SiteGuard, listener: socket.socket, tls: ssl.SSLContext | None
) -> None:
    """Until it is cancelled."""
    guard.requires_https = tls is not None
    runner = web.AppRunner(
        app, auto_decompress=False, keepalive_timeout=_IDLE_S, shutdown_timeout=0.2
    )
    await runner.setup()
    assert runner.server
    admit, loop = guard.admitting(runner.server), asyncio.get_running_loop()
    arriving: list[asyncio.Task[None]] = []  # oldest first
    listener.setblocking(False)
    try:
        while True:
            try:
                connection, _ = await loop.sock_accept(listener)
            except OSError:  # out of descriptors, or the client has gone already
                await asyncio.sleep(_RETRY_S)
                continue
            arriving = [task for task in arriving if not task.done()]
            if len(arriving) >= _MOST_ARRIVING:
                arriving.pop(0).cancel()
            arriving.append(loop.create_task(_hand_over(connection, admit, tls)))
            await asyncio.sleep(0)  # an accept that need not wait lets nothing else run
    finally:
        for task in arriving:
            task.cancel()
        await runner.cleanup()


def listen(address: IPv4Address | IPv6Address, port: int) -> socket.socket:
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    return socket.create_server((str(address), port), family=family)


async def _hand_over(
    connection: socket.socket, admit: Callable[[], web.RequestHandler], tls: ssl.SSLContext | None
) -> None:
    try:
        is_tls = tls and await _first_byte(connection) == _TLS_HANDSHAKE
    except (OSError, asyncio.TimeoutError, asyncio.CancelledError):
        connection.close()
        return
    # A browser that does not trust the certificate yet breaks off the handshake.
    with suppress(OSError):
        await asyncio.get_running_loop().connect_accepted_socket(
            admit, connection, ssl=tls if is_tls else None
        )


async def _first_byte(connection: socket.socket) -> bytes:
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(connection, readable.set)
    try:
        await asyncio.wait_for(readable.wait(), _ARRIVE_WITHIN_S)
    finally:
        loop.remove_reader(connection)
    return connection.recv(1, socket.MSG_PEEK)
