"""Joins the hub to the broker, the phones and the dashboard, and runs it until it is stopped."""

import asyncio
import fcntl
import logging
import os
import secrets
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp

from penumbra.common.errors import InputError
from penumbra.hub.broker_link import BrokerLink
from penumbra.hub.clock import Clock
from penumbra.hub.core import Hub
from penumbra.hub.dashboard.guard import Guard
from penumbra.hub.dashboard.logins import Logins
from penumbra.hub.dashboard.server import Dashboard
from penumbra.hub.database import Database, Records
from penumbra.hub.jobs import Jobs, jobs_of
from penumbra.hub.live_settings import LiveSettings
from penumbra.hub.settings import HubSettings
from penumbra.system.notify import ServiceManager

_log = logging.getLogger(__name__)

_TICK_S = 0.25


def run_hub(settings: HubSettings, path: Path) -> None:
    """`path` is the file that the settings came from, which the hub then follows."""
    settings.resolve_broker()
    with _claimed(settings.state_folder), closing(Database(settings.state_folder)) as database:
        asyncio.run(_run(settings, path, database, Clock(settings.timezone)))


def check_hub(settings: HubSettings) -> None:
    """Read all that the settings name, as a start would, and contact nobody."""
    settings.resolve_broker()
    with TemporaryDirectory() as scratch, closing(Database(Path(scratch))) as database:
        asyncio.run(_check(Hub(settings, Clock(settings.timezone), database, lambda *_: None)))


async def _check(hub: Hub) -> None:
    async with aiohttp.ClientSession() as session:
        jobs_of(hub, session, "", is_strict=True)
    Guard(hub.settings, Logins(hub))


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    """Lock the folder itself, which needs no room on the disk."""
    with ExitStack() as stack:
        lock = None
        with suppress(OSError):  # the database says what is wrong, and the hub rings on
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, lock)
        try:
            if lock is not None:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"Another hub is already running with the state folder {folder}",
                "Stop it, or give this one its own state_dir",
            ) from None
        yield


async def _run(settings: HubSettings, path: Path, database: Database, clock: Clock) -> None:
    # The same after a restart, so that the broker and ntfy know it again.
    hub_id = Records(database, "hub", str).setdefault("id", f"penumbrahub{secrets.token_hex(5)}")
    database.commit()
    link = BrokerLink(hub_id)
    hub = Hub(settings, clock, database, link.publish)
    # A subscription holds a connection for good, so there must be no limit.
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        jobs = Jobs(hub, session, hub_id)
        live = LiveSettings(path, hub, jobs)
        dashboard = Dashboard(hub, link, live)
        if not settings.contacts:
            _log.warning("There are no [[contacts]], so no phone will ring")
        link.start(hub)
        jobs.start()
        tasks = [asyncio.create_task(job()) for job in (dashboard.serve, live.watch)]
        try:
            await _keep_time(hub, link, lambda: [*tasks, *jobs.tasks])
        finally:
            link.stop()
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await jobs.stop()
            hub.flush()


async def _keep_time(
    hub: Hub, link: BrokerLink, tasks: Callable[[], list[asyncio.Task[None]]]
) -> None:
    """Tick until a signal comes. If any part has died, fail, so that all of it is restarted."""
    stopping, manager = asyncio.Event(), ServiceManager()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)
    manager.ready()
    while not stopping.is_set():
        hub.tick()
        for task in tasks():
            if task.done():
                task.result()
        if not link.is_alive:
            raise RuntimeError("the link to the broker has died")
        manager.feed_watchdog()
        manager.report(_what_stops_alerts(hub))
        await asyncio.sleep(_TICK_S)
    manager.stopping()


def _what_stops_alerts(hub: Hub) -> str:
    if not hub.rooms.linked:
        return "it cannot reach the broker"
    return "it can reach no contact" if all(route.problem for route in hub.outbox.routes) else ""
