"""ntfy. A button posts its code to a second topic on the same server, to which the hub listens."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

import aiohttp
from pydantic import BaseModel, ValidationError
from yarl import URL

from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.clock import DAY_S
from penumbra.hub.core import Hub
from penumbra.hub.database import Records
from penumbra.hub.outbox import Notification, Urgency
from penumbra.hub.services.base import SendError, Service, reply_of, request
from penumbra.hub.settings import Contact
from penumbra.hub.words import BUTTONS

_log = logging.getLogger(__name__)

_PUBLIC_DAILY_LIMIT = 250  # ntfy.sh without a paid plan
_KEPT_FOR_ALERTS = 0.2
_LONGEST_TEXT_BYTES = 3000  # phones' push services take 4 KB in all
_LISTENING = aiohttp.ClientTimeout(connect=10, sock_read=100)  # it sends a line every 45 s


class Line(BaseModel):
    """One line of a subscription, or the reply to a message."""

    event: str
    time: int
    message: str = ""
    sequence_id: str | None = None


class Ntfy:
    """Publishes for all contacts, and counts each server's messages of the day."""

    def __init__(self, hub: Hub, session: aiohttp.ClientSession) -> None:
        self.session = session
        self._hub = hub
        self._counts = Records(hub.database, "ntfy counts", tuple[int, int])  # UTC day, messages
        self._booked: dict[str, float] = {}

    def daily_limit(self, topic: NtfyTopic) -> float:
        usual = _PUBLIC_DAILY_LIMIT if URL(topic.server).host == "ntfy.sh" else float("inf")
        return self._hub.settings.ntfy_daily_limit or usual

    def book(self, topic: NtfyTopic, per_day: float) -> None:
        """Count on so many messages a day, spread evenly."""
        self._booked[topic.server] = per_day

    def is_running_out(self, topic: NtfyTopic) -> bool:
        to_come = self._booked.get(topic.server, 0) * (1 - self._hub.clock.now() / DAY_S % 1)
        return self._count(topic) + to_come >= self.daily_limit(topic) * (1 - _KEPT_FOR_ALERTS)

    async def publish(self, topic: NtfyTopic, fields: dict[str, Any]) -> Line:
        # As JSON, since a header cannot hold every name.
        document = {"topic": topic.name, **fields}
        return await self._post(topic, f"{topic.server}/", json=document)

    async def upload(self, topic: NtfyTopic, fields: dict[str, Any], png: bytes) -> None:
        await self._post(topic, topic.url, params=fields | {"filename": "motion.png"}, data=png)

    async def _post(self, topic: NtfyTopic, url: str, **options: Any) -> Line:
        async with request(self.session, "POST", url, headers=topic.headers, **options) as response:
            reply = await reply_of(response)
        try:
            line = Line.model_validate_json(reply)
        except ValidationError:  # such as a hotel's login page
            raise SendError("the server does not answer as ntfy does") from None
        self._counts[topic.server] = self._today(), self._count(topic) + 1
        return line

    def _today(self) -> int:
        return int(self._hub.clock.now() // DAY_S)

    def _count(self, topic: NtfyTopic) -> int:
        day, count = self._counts.get(topic.server, (0, 0))
        return count if day == self._today() else 0


class NtfyService(Service):
    def __init__(self, hub: Hub, ntfy: Ntfy, contact: Contact, address: str) -> None:
        self._hub = hub
        self._ntfy = ntfy
        self._contact = contact
        self._topic = NtfyTopic.parse(address, contact.ntfy_token_file)
        has_login = self._topic.authorization is not None
        self._may_close = has_login if contact.ntfy_may_close is None else contact.ntfy_may_close
        self._server_is_back = asyncio.Event()

    async def send(self, notification: Notification, picture: bytes | None) -> None:
        dispensable = notification.is_repeat or notification.urgency == Urgency.QUIET
        if dispensable and self._ntfy.is_running_out(self._topic):
            _log.warning("Leaving out a message, to keep ntfy's daily limit for new alerts")
            return
        fields: dict[str, Any] = {
            "title": notification.title,
            "message": notification.text.encode()[:_LONGEST_TEXT_BYTES].decode(errors="ignore"),
            "priority": int(notification.urgency),
        }
        if picture:
            await self._ntfy.upload(self._topic, fields, picture)
            return
        url = self._topic.answers.url
        fields["actions"] = [
            {"action": "http", "label": BUTTONS[action], "url": url, "body": code, "clear": True}
            for action, code in notification.buttons.items()
            if action == "acknowledge" or self._may_close
        ]
        if notification.urgency == Urgency.RING:
            fields["tags"] = ["rotating_light"]
        if dashboard := self._hub.settings.dashboard_url:
            fields["click"] = dashboard
        await self._ntfy.publish(self._topic, fields)
        self._server_is_back.set()

    async def listen(self) -> None:
        name, wait_s = f"answers of {self._contact.name}", 0.5
        while True:
            try:
                async for _ in self._lines():
                    self._hub.problems.pop(name, None)
                    wait_s = 0.5
            except SendError as error:
                self._hub.problems[name] = f"{self._contact.name}'s buttons do not work: {error}."
                # Requests count against the server's limits too.
                wait_s = max(min(wait_s * 2, 15), error.wait_s)
            self._server_is_back.clear()
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._server_is_back.wait(), wait_s)

    async def _lines(self) -> AsyncIterator[None]:
        """Take answers, from all that the server still holds: a code works only once."""
        answers, server_time = self._topic.answers, 0
        options = {"params": {"since": "all"}, "headers": answers.headers, "timeout": _LISTENING}
        async with request(self._ntfy.session, "GET", f"{answers.url}/json", **options) as response:
            async for text in response.content:
                line = Line.model_validate_json(text)
                server_time = max(server_time, line.time)
                if line.event == "message":
                    self._hub.press(self._contact.name, line.message, server_time - line.time)
                yield
                await asyncio.sleep(0)  # a flood of answers must not hold up the hub
