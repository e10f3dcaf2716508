"""Listens for browsers. Phones ring whether or not it can."""

import asyncio
import logging
import os

from aiohttp import web

from penumbra.hub.broker_link import BrokerLink
from penumbra.hub.core import Hub
from penumbra.hub.dashboard.guard import Guard
from penumbra.hub.dashboard.logins import Logins
from penumbra.hub.dashboard.requests import GroupRequests
from penumbra.hub.dashboard.routes import application
from penumbra.hub.settings import HubSettings
from penumbra.system.host_names import own_names

_log = logging.getLogger(__name__)

_IDLE_S = 30  # a phone that leaves the network never closes its connections
_RETRY_S = 5


def dashboard_url(settings: HubSettings, port: int) -> str:
    address = settings.address
    host = f"[{address}]" if address.version == 6 else str(address)
    if address.is_unspecified:
        host = [*settings.hosts, *own_names()][0]
    return f"http://{host}:{port}/"


class Dashboard:
    def __init__(self, hub: Hub, link: BrokerLink) -> None:
        self._hub = hub
        self._logins = Logins(hub)
        self._guard = Guard(hub.settings, self._logins)
        self._app = application(hub, self._logins, self._guard, GroupRequests(link))

    async def serve(self) -> None:
        runner = web.AppRunner(
            self._app, auto_decompress=False, keepalive_timeout=_IDLE_S, shutdown_timeout=0.2
        )
        await runner.setup()
        assert runner.server
        try:
            server = await self._listen(runner.server)
            port = server.sockets[0].getsockname()[1]
            _log.info("The dashboard is at %s", dashboard_url(self._hub.settings, port))
            if not self._logins.accounts.all():
                _log.info("Nobody can log in yet. Run: penumbra hub user add NAME")
            await asyncio.Event().wait()
        finally:
            await runner.cleanup()

    async def _listen(self, server: web.Server) -> asyncio.Server:
        settings, problems = self._hub.settings, self._hub.problems
        while True:
            try:
                listener = await asyncio.get_running_loop().create_server(
                    self._guard.admitting(server), str(settings.address), settings.port
                )
            except OSError as error:
                cause = os.strerror(error.errno or 0)
                problem = (
                    f"The dashboard cannot use {settings.address} port {settings.port}: {cause}."
                )
                if "dashboard" not in problems:
                    _log.error("%s Change port or address. Alerts still go out", problem)
                problems["dashboard"] = problem
                await asyncio.sleep(_RETRY_S)
            else:
                problems.pop("dashboard", None)
                return listener
