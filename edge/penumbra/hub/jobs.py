"""The tasks that talk to the push servers, which start anew when an address changes."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from functools import partial

import aiohttp

from penumbra.common.errors import InputError
from penumbra.contract.language import tr
from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.core import Hub
from penumbra.hub.dead_mans_switch import NtfySwitch, armed_topics, call_heartbeat, disarm
from penumbra.hub.delivery import Delivery
from penumbra.hub.outbox import Route
from penumbra.hub.services.base import Service
from penumbra.hub.services.ntfy import NtfyServer
from penumbra.hub.services.ntfy_answers import Answers
from penumbra.hub.services.pushover import Pushover
from penumbra.hub.settings import HubSettings

_log = logging.getLogger(__name__)

_Job = Callable[[], Coroutine[None, None, None]]


class Jobs:
    def __init__(self, hub: Hub, session: aiohttp.ClientSession, hub_id: str) -> None:
        self.tasks: list[asyncio.Task[None]] = []
        self._hub = hub
        self._make = partial(jobs_of, hub, session, hub_id)

    @staticmethod
    def made_from(settings: HubSettings) -> object:
        """Return all that the jobs read only as they start."""
        addresses = {
            each.name: (each.addresses, each.ntfy_token_file, each.ntfy_may_close)
            for each in settings.contacts
        }
        return addresses, settings.dead_mans_switch, settings.ntfy_daily_limit

    def start(self) -> None:
        self.tasks = [asyncio.create_task(job()) for job in self._make(is_strict=False)]

    async def stop(self) -> None:
        tasks, self.tasks = set(self.tasks), []
        while tasks:  # before Python 3.12, `wait_for` can swallow a cancellation
            for task in tasks:
                task.cancel()
            _, tasks = await asyncio.wait(tasks, timeout=0.05)
        for route in self._hub.outbox.routes:
            route.shared_rests.clear()
            route.rest.clear()
        for part in self._hub.problems.keys() - {"dashboard", "settings"}:
            del self._hub.problems[part]


def jobs_of(
    hub: Hub, session: aiohttp.ClientSession, hub_id: str, *, is_strict: bool
) -> list[_Job]:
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
            hub.problems["dead man's switch"] = tr(
                "The dead man's switch is off. {reason}.", reason=cause_of(error)
            )
    for topic in map(NtfyTopic.parse, former):
        own = [each for each in logins if each.server == topic.server]
        jobs.append(partial(disarm, server_of(topic), topic, own))
    for server in ntfy.values():
        jobs += [Answers(server).listen, server.keep_count]
    services = [*ntfy.values(), pushover, *others]
    return [*jobs, pushover.listen, *(Delivery(hub, service).run for service in services)]
