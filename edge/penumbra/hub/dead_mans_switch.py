"""Keeps telling a server outside the home that the hub is alive, so that its silence is noticed."""

import asyncio
import math
from collections.abc import Awaitable, Callable

from penumbra.common.errors import InputError
from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.clock import DAY_S
from penumbra.hub.core import Hub
from penumbra.hub.database import Records
from penumbra.hub.outbox import Urgency
from penumbra.hub.services.base import SendError, request
from penumbra.hub.services.ntfy import Ntfy
from penumbra.hub.settings import DeadMansSwitch

_RENEWALS = 3  # within `after_s`, so that two may fail
_RETRY_S = 60


class Switch:
    def __init__(self, hub: Hub, ntfy: Ntfy, settings: DeadMansSwitch, hub_id: str) -> None:
        self._hub = hub
        self._ntfy = ntfy
        self._settings = settings
        self._hub_id = hub_id
        self._topic = settings.ntfy and NtfyTopic.parse(settings.ntfy, settings.ntfy_token_file)
        self._marks = Records(hub.database, "dead man's switch", float)
        if self._topic:
            per_day, limit = _RENEWALS * DAY_S / settings.after_s, ntfy.daily_limit(self._topic)
            if per_day > limit / 2:
                raise InputError(
                    f"The dead man's switch would use {per_day:.0f} of ntfy's {limit} daily posts",
                    f"Set its after_s to at least {math.ceil(2 * _RENEWALS * DAY_S / limit)}",
                )
            ntfy.book(self._topic, per_day)

    async def run(self) -> None:
        ways = {"ntfy": self._topic and self._renew, "url": self._settings.url and self._call}
        await asyncio.gather(*(self._keep_up(name, way) for name, way in ways.items() if way))

    async def _keep_up(self, name: str, signal: Callable[[], Awaitable[None]]) -> None:
        part, every_s = f"dead man's switch ({name})", self._settings.after_s / _RENEWALS
        while True:
            try:
                await signal()
                self._hub.problems.pop(part, None)
                await asyncio.sleep(every_s)
            except SendError as error:
                self._hub.problems[part] = f"The {part} cannot be renewed: {error}."
                await asyncio.sleep(max(error.wait_s, min(_RETRY_S, every_s)))

    async def _call(self) -> None:
        async with request(self._ntfy.session, "GET", self._settings.url or ""):
            pass

    async def _renew(self) -> None:
        """Replace the waiting message with one that is due later."""
        assert self._topic
        clock, after_s = self._hub.clock, self._settings.after_s
        whose = f"{self._hub.settings.person}'s hub" if self._hub.settings.person else "The hub"
        # Read days later, a bare hour would mislead.
        when = f"{clock.local():%H:%M on %a}"
        warning = {
            "title": f"{whose} is offline",
            "message": f"{whose} was last heard at {when}. The home may have lost its power or "
            "its line, and a fall would not be reported.",
            "priority": int(Urgency.HIGH),
            "delay": f"{after_s:.0f}s",
            "sequence_id": self._hub_id,
        }
        reply = await self._ntfy.publish(self._topic, warning)
        if reply.sequence_id is None:  # each renewal would reach the phone
            raise SendError("this ntfy server is too old to replace messages", wait_s=float("inf"))
        # Both times are the server's: when this one is due, and when the one before was.
        has_fired = reply.time - after_s > self._marks.get("due at", reply.time)
        if has_fired:
            news = {"title": "Working again", "message": f"{whose} is back online."}
            await self._ntfy.publish(self._topic, news)
        self._marks["due at"] = reply.time
