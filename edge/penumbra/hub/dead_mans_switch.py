"""Keeps telling a server outside the home that the hub is alive, so that its silence is noticed."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import replace

import aiohttp

from penumbra.common.backoff import Backoff
from penumbra.common.errors import InputError
from penumbra.contract.language import later, tr
from penumbra.contract.phrases import day_in_words
from penumbra.contract.received import tr_received
from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.clock import DAY_S
from penumbra.hub.core import Hub
from penumbra.hub.database import Records
from penumbra.hub.outbox import Need, Urgency
from penumbra.hub.services.base import Retry, SendError, request
from penumbra.hub.services.ntfy import NtfyServer

_log = logging.getLogger(__name__)

_CANCEL_TRIES = 15  # about as long as the message waits by default
_RENEWALS = 3  # within `after_s`, so that two may fail
_FIRING_S = 12  # ntfy looks for messages that are due every 10 s
_AFTER_MESSAGE_S = 3  # for a burst of messages to end


async def _keep_up(
    hub: Hub, name: str, signal: Callable[[], Awaitable[None]], rest: Callable[[], Awaitable[None]]
) -> None:
    part, backoff = f"dead man's switch ({name})", Backoff(2, 60)
    while True:
        try:
            await signal()
        except SendError as error:
            hub.problems[part] = tr(
                "The dead man's switch ({way}) cannot be renewed: {reason}.",
                way=name,
                reason=tr_received(str(error)),
            )
            await asyncio.sleep(max(error.retry.at_least_s, backoff.next_s()))
        else:
            hub.problems.pop(part, None)
            backoff.reset()
            await rest()


async def call_heartbeat(
    hub: Hub, session: aiohttp.ClientSession, url: str, after_s: float
) -> None:
    async def call() -> None:
        async with request(session, "GET", url):
            pass

    await _keep_up(hub, "url", call, lambda: asyncio.sleep(after_s / _RENEWALS))


def armed_topics(hub: Hub) -> Records[str]:
    """Return the id of the delayed message on each topic that has one, by the topic's address."""
    return Records(hub.database, "armed topics", str)


async def disarm(server: NtfyServer, topic: NtfyTopic, logins: Iterable[NtfyTopic]) -> None:
    """Cancel the message on a former topic, with any login that is set for its server."""
    armed, backoff = armed_topics(server.hub), Backoff(2, 300)
    ways = [replace(topic, authorization=each.authorization) for each in logins]
    for way in dict.fromkeys([*ways, topic]):
        for _ in range(_CANCEL_TRIES):
            await server.wait_for_turn(way, Need.NEWS)
            try:
                async with server.turn, server.open(way, "DELETE", f"{way.url}/{armed[way.url]}"):
                    del armed[way.url]
                    return
            except SendError as error:
                if error.is_refusal:
                    break
            await asyncio.sleep(backoff.next_s())
    _log.warning("The dead man's switch could not be cancelled on its former topic")
    del armed[topic.url]


class NtfySwitch:
    """Keeps replacing a delayed message that says that the hub is offline."""

    def __init__(self, server: NtfyServer, topic: NtfyTopic, after_s: float, hub_id: str) -> None:
        self._hub = server.hub
        self._server = server
        self._topic = topic
        self._after_s = after_s
        self._hub_id = hub_id
        self._marks = Records(self._hub.database, "dead man's switch", float)
        self._armed = armed_topics(self._hub)
        if self._armed and topic.url not in self._armed:
            self._marks.pop("due at", None)  # that was the former topic's
        self._followed_at = math.inf  # when a message last went to the same topic
        per_day, limit = _RENEWALS * DAY_S / after_s, server.daily.limit
        if per_day > limit / 2:
            raise InputError(
                f"The dead man's switch would use {per_day:.0f} of ntfy's {limit} daily posts",
                f"Set its after_s to at least {math.ceil(2 * _RENEWALS * DAY_S / limit)}",
            )
        server.daily.booked_per_day = per_day
        server.on_sent.append(self._on_sent)

    async def run(self) -> None:
        await _keep_up(self._hub, "ntfy", self._renew, self._rest)

    def _on_sent(self, topic: NtfyTopic) -> None:
        if topic.url == self._topic.url:
            self._followed_at = self._hub.clock.steady()

    async def _rest(self) -> None:
        """A phone that was offline asks only for what was posted after its last message."""
        steady = self._hub.clock.steady
        due_at = steady() + self._after_s / _RENEWALS
        while steady() < due_at and not (
            steady() - self._followed_at >= _AFTER_MESSAGE_S and self._server.has_room(Need.QUIET)
        ):
            await asyncio.sleep(0.25)

    async def _renew(self) -> None:
        server, marks, clock = self._server, self._marks, self._hub.clock
        person = self._hub.settings.person
        whose = tr("{name}'s hub", name=person) if person else tr("The hub")
        if not server.login_of(self._topic).wait_s():  # a resting login is reported, not waited for
            await server.wait_for_turn(self._topic, Need.RING)
        if await self._has_fired():
            still_open = self._hub.messages.open_elsewhere()
            news = tr("{hub} is back online.", hub=whose) + still_open
            title = tr("The hub is back") if still_open else tr("Working again")
            await server.publish(self._topic, news.encode(), {"title": title})
            # Android makes no sound for a message whose id it has shown before.
            marks["outages"] = marks.get("outages", 0) + 1
            del marks["due at"]
        text = tr("{hub} has gone silent.", hub=whose)
        if clock.is_trusted():  # read days later, a bare hour would mislead
            now = clock.local()
            when = tr("{time} on {day}", time=f"{now:%H:%M}", day=day_in_words(now))
            text = tr("{hub} was last heard at {when}.", hub=whose, when=when)
        text += " " + tr(
            "The home may have lost its power or its line, and a fall would not be reported."
        )
        outages = int(marks.get("outages", 0))
        fields = {
            "title": tr("{hub} is offline", hub=whose),
            "priority": int(Urgency.HIGH),
            "delay": f"{self._after_s:.0f}s",
            "sequence-id": f"{self._hub_id}-{outages}" if outages else self._hub_id,
        }
        self._followed_at = math.inf
        reply = await server.publish(self._topic, text.encode(), fields)
        if reply.sequence_id is None:  # each renewal would reach the phone
            never = Retry(at_least_s=math.inf)
            raise SendError(later("this ntfy server is too old to replace messages"), never)
        marks["due at"], self._armed[self._topic.url] = reply.time, reply.sequence_id
        self._hub.database.commit()

    async def _has_fired(self) -> bool:
        """Go by the server's clock alone."""
        server, due_at = self._server, self._marks.get("due at")
        if due_at is None:
            return False
        if server.time() is None:
            with suppress(SendError):  # the login may only write; the renewal reports the rest
                url, query = f"{self._topic.url}/json", {"poll": "1", "since": "1s"}
                async with server.turn, server.open(self._topic, "GET", url, params=query):
                    pass
        now = server.time()
        if now is None or now < due_at - 2:
            return False
        await asyncio.sleep(max(0, due_at + _FIRING_S - now))
        return True
