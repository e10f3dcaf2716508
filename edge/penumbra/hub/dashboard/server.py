"""Listens for browsers. Phones ring whether or not it can."""

import asyncio
import logging
import os
import socket

from penumbra.contract.language import tr
from penumbra.hub.accounts import ADD_MANAGER
from penumbra.hub.broker_link import BrokerLink
from penumbra.hub.core import Hub
from penumbra.hub.dashboard.access import Access
from penumbra.hub.dashboard.guard import Guard
from penumbra.hub.dashboard.logins import Logins
from penumbra.hub.dashboard.requests import GroupRequests
from penumbra.hub.dashboard.routes import application
from penumbra.hub.live_settings import LiveSettings
from penumbra.hub.settings import HubSettings
from penumbra.system.host_names import own_names
from penumbra.web.certificate import fingerprint, lasting_certificate, server_context
from penumbra.web.listener import listen, serve

_log = logging.getLogger(__name__)

_RETRY_S = 5


def dashboard_url(settings: HubSettings, port: int) -> str:
    address = settings.address
    host = f"[{address}]" if address.version == 6 else str(address)
    if address.is_unspecified:
        host = [*settings.hosts, *own_names()][0]
    return f"{'https' if _serves_https(settings) else 'http'}://{host}:{port}/"


def _serves_https(settings: HubSettings) -> bool:
    return not (settings.address.is_loopback or settings.behind_https_proxy)


class Dashboard:
    def __init__(self, hub: Hub, link: BrokerLink, live: LiveSettings) -> None:
        self._hub = hub
        self._logins = Logins(hub)
        self._guard = Guard(hub.settings, self._logins)
        access = Access(hub, self._logins, self._guard.cookie)
        self._app = application(access, self._guard, GroupRequests(link), live)

    async def serve(self) -> None:
        settings, tls = self._hub.settings, None
        if _serves_https(settings):
            hosts = [*settings.hosts, *own_names(), str(settings.address)]
            bundle = await asyncio.to_thread(lasting_certificate, settings.state_folder, hosts)
            tls = server_context(bundle)
            _log.info("The dashboard's certificate has the fingerprint %s", fingerprint(bundle))
        with await self._listen() as listener:
            _log.info("The dashboard is at %s", dashboard_url(settings, listener.getsockname()[1]))
            if not self._logins.accounts.all():
                _log.info("Nobody can log in yet. Run: %s", ADD_MANAGER)
            await serve(self._app, self._guard, listener, tls)

    async def _listen(self) -> socket.socket:
        settings, problems = self._hub.settings, self._hub.problems
        while True:
            try:
                listener = listen(settings.address, settings.port)
            except OSError as error:
                cause = os.strerror(error.errno or 0)
                problem = tr(
                    "The dashboard cannot use {address} port {port}: {cause}.",
                    address=settings.address,
                    port=settings.port,
                    cause=cause,
                )
                if "dashboard" not in problems:
                    _log.error("%s Change port or address. Alerts still go out", problem)
                problems["dashboard"] = problem
                await asyncio.sleep(_RETRY_S)
            else:
                problems.pop("dashboard", None)
                return listener
