"""Joins the hub to the broker, the phones and the dashboard, and runs it until it is stopped."""

import asyncio
import fcntl
import logging
import os
import secrets
import signal
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp

from penumbra.common.errors import InputError
from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.broker_link import BrokerLink
from penumbra.hub.clock import Clock
from penumbra.hub.core import Hub
from penumbra.hub.dashboard.server import Dashboard
from penumbra.hub.database import Database, Records
from penumbra.hub.dead_mans_switch import NtfySwitch, armed_topics, call_heartbeat, disarm
from penumbra.hub.delivery import Delivery
from penumbra.hub.outbox import Route
from penumbra.hub.services.base import Service
from penumbra.hub.services.ntfy import NtfyServer
from penumbra.hub.services.ntfy_answers import Answers
from penumbra.hub.services.pushover import Pushover
from penumbra.hub.settings import HubSettings
from penumbra.system.notify import ServiceManager

_log = logging.getLogger(__name__)

_TICK_S = 0.25
_Job = Callable[[], Coroutine[None, None, None]]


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


async def _run(settings: HubSettings, database: Database, *, check_only: bool = False) -> None:
    # The same after a restart, so that the broker and ntfy know it again.
    hub_id = Records(database, "hub", str).setdefault("id", f"penumbrahub{secrets.token_hex(5)}")
    database.commit()
    link = BrokerLink(hub_id)
    hub = Hub(settings, Clock(settings.timezone), database, link.publish)
    # A subscription holds a connection for good, so there must be no limit.
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        jobs = _jobs(hub, session, hub_id, is_strict=check_only)
        dashboard = Dashboard(hub, link)
        if check_only:
            return
        if not settings.contacts:
            _log.warning("There are no [[contacts]], so no phone will ring")
        link.start(hub)
        tasks = [asyncio.create_task(job()) for job in (dashboard.serve, *jobs)]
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


def _jobs(hub: Hub, session: aiohttp.ClientSession, hub_id: str, *, is_strict: bool) -> list[_Job]:
    """Give each server one client, and return all that has to run for them.

    Unless `is_strict`, an address or a token that cannot be used stops no other contact.
    """
    ntfy: dict[str, NtfyServer] = {}
    pushover, jobs = Pushover(hub, session), list[_Job]()
    others: list[Service] = []

    def server_of(topic: NtfyTopic) -> NtfyServer:
        if topic.server not in ntfy:
            ntfy[topic.server] = NtfyServer(hub, session, topic.server)
        return ntfy[topic.server]

    def add(route: Route) -> None:
        if route.service == "ntfy":
            server_of(NtfyTopic.parse(route.address)).add(route)
        elif route.service == "pushover":
            pushover.add(route)
        else:
            from penumbra.hub.services.other import AppriseService  # slow to load, and large

            others.append(AppriseService(route.contact, route.address, hub.settings.dashboard_url))
            others[-1].add(route)

    def cause_of(error: InputError) -> str:
        if is_strict:
            raise error
        _log.error("%s", error)
        return error.cause

    for route in hub.outbox.routes:
        try:
            add(route)
        except InputError as error:
            route.rest.problem = cause_of(error)
    switch = hub.settings.dead_mans_switch
    if switch and switch.url:
        jobs.append(partial(call_heartbeat, hub, session, switch.url, switch.after_s))
    former, logins = set(armed_topics(hub)), [t for s in ntfy.values() for t in s.topics.values()]
    if switch and switch.ntfy:
        former.discard(NtfyTopic.parse(switch.ntfy).url)
        try:
            topic = NtfyTopic.parse(switch.ntfy, switch.ntfy_token_file)
            jobs.append(NtfySwitch(server_of(topic), topic, switch.after_s, hub_id).run)
            logins.append(topic)
        except InputError as error:
            hub.problems["dead man's switch"] = f"The dead man's switch is off. {cause_of(error)}."
    for topic in map(NtfyTopic.parse, former):
        own = [each for each in logins if each.server == topic.server]
        jobs.append(partial(disarm, server_of(topic), topic, own))
    for server in ntfy.values():
        jobs += [Answers(server).listen, server.keep_count]
    services = [*ntfy.values(), pushover, *others]
    return [*jobs, pushover.listen, *(Delivery(hub, service).run for service in services)]
