"""Joins the hub to the broker, the phones and the dashboard, and runs it until it is stopped."""

import asyncio
import fcntl
import logging
import secrets
import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp

from penumbra.common.errors import InputError
from penumbra.hub.broker_link import BrokerLink
from penumbra.hub.clock import Clock
from penumbra.hub.core import Hub
from penumbra.hub.dashboard.server import Dashboard
from penumbra.hub.database import Database, Records
from penumbra.hub.dead_mans_switch import Switch
from penumbra.hub.delivery import Delivery
from penumbra.hub.outbox import Route
from penumbra.hub.services.base import Service
from penumbra.hub.services.ntfy import Ntfy, NtfyService
from penumbra.hub.services.pushover import PushoverService
from penumbra.hub.settings import HubSettings
from penumbra.system.notify import ServiceManager

_log = logging.getLogger(__name__)

_TICK_S = 0.25


def run_hub(settings: HubSettings) -> None:
    settings.resolve_broker()
    with _claimed(settings.state_folder), closing(Database(settings.state_folder)) as database:
        asyncio.run(_run(settings, database))


def check_hub(settings: HubSettings) -> None:
    """Read all that the settings name, as a start would, and contact nobody."""
    settings.resolve_broker()
    with TemporaryDirectory() as scratch, closing(Database(Path(scratch))) as database:
        asyncio.run(_run(settings, database, check_only=True))


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / "hub.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"Another hub is already running with the state folder {folder}",
                "Stop it, or give this one its own state_dir",
            ) from None
        yield


async def _run(settings: HubSettings, database: Database, *, check_only: bool = False) -> None:
    # The same after a restart, so that the broker and ntfy know it again.
    hub_id = Records(database, "hub", str).setdefault("id", f"penumbrahub{secrets.token_hex(5)}")
    database.commit()
    link = BrokerLink(hub_id)
    hub = Hub(settings, Clock(settings.timezone), database, link.publish)
    # Each contact's subscription holds a connection for good, so there must be no limit.
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        ntfy = Ntfy(hub, session)
        services = [(route, _service(hub, ntfy, route)) for route in hub.outbox.routes]
        switch = settings.dead_mans_switch and Switch(hub, ntfy, settings.dead_mans_switch, hub_id)
        dashboard = Dashboard(hub, link)
        if check_only:
            return
        if not settings.contacts:
            _log.warning("There are no [[contacts]], so no phone will ring")
        jobs = [dashboard.serve(), *([switch.run()] if switch else [])]
        for route, service in services:
            jobs += [Delivery(hub, route, service).run(), service.listen()]
        link.start(hub)
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            await _keep_time(hub, link, tasks)
        finally:
            link.stop()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            hub.flush()


async def _keep_time(hub: Hub, link: BrokerLink, tasks: list[asyncio.Task[None]]) -> None:
    """Tick until a signal comes. If any part has died, fail, so that all of it is restarted."""
    stopping, manager = asyncio.Event(), ServiceManager()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    manager.ready()
    while not stopping.is_set():
        hub.tick()
        for task in tasks:
            if task.done():
                task.result()
        if not link.is_alive:
            raise RuntimeError("the link to the broker has died")
        manager.feed_watchdog()
        await asyncio.sleep(_TICK_S)
    manager.stopping()


def _service(hub: Hub, ntfy: Ntfy, route: Route) -> Service:
    if route.service == "ntfy":
        return NtfyService(hub, ntfy, route.contact, route.address)
    if route.service == "pushover":
        return PushoverService(hub, ntfy.session, route.contact)
    from penumbra.hub.services.other import AppriseService  # slow to load, and large

    return AppriseService(route.contact, route.address, hub.settings.dashboard_url)
