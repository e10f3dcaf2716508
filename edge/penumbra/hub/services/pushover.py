"""Pushover. An emergency message repeats by itself, and its receipt tells who acknowledged.

Its rules are kept: two connections at most, 5 s between tries, and no quick repeat of a refusal.
"""

import asyncio
import hashlib
from base64 import b64encode
from contextlib import suppress
from typing import Any

import aiohttp
from pydantic import BaseModel, Field, ValidationError

from penumbra.contract.language import later
from penumbra.hub.core import Hub
from penumbra.hub.database import Records
from penumbra.hub.outbox import Notification, Route, Urgency
from penumbra.hub.routine import TEST
from penumbra.hub.services.base import Retry, SendError, Service, reply_of, request, time_of

_PRIORITIES = {Urgency.QUIET: -1, Urgency.NORMAL: 0, Urgency.HIGH: 1, Urgency.RING: 2}
_RECEIPTS = "receipts/"
_RETRY_S = 60
_EXPIRE_S = 50 * _RETRY_S  # it makes at most 50 tries
_POLL_EVERY_S = 5  # the fastest that it allows
_FAILED = Retry(5, 30, at_least_s=5)
_REFUSED = Retry(3600, 3600, at_least_s=5, most_tries=1)
_NO_DEVICE = Retry(60, 900, at_least_s=5)


class _Reply(BaseModel):
    status: int
    receipt: str | None = Field(default=None, pattern="^[A-Za-z0-9]+$")
    info: str | None = None
    acknowledged: bool = False
    acknowledged_at: int = 0
    expired: bool = False
    time: float | None = None  #: the server's, from the header


class Receipt(BaseModel):
    id: str
    code: str  #: of the button that its acknowledgement presses
    sent_at: float  #: on the clock's timer


class Pushover(Service):
    def __init__(self, hub: Hub, session: aiohttp.ClientSession) -> None:
        super().__init__(hub.clock.steady)
        self.hub = hub
        self._session = session
        self._receipts: dict[str, Records[Receipt]] = {}  # by contact, and then by subject
        # Whoever is no longer a contact may still have a ring, which has to be stopped.
        for kind in hub.database.kinds() if hub.settings.pushover_token else ():
            if kind.startswith(_RECEIPTS):
                self._load(kind.removeprefix(_RECEIPTS))
        self._busy = asyncio.Lock()  # so that no cancelling overtakes a new ring

    def add(self, route: Route) -> None:
        super().add(route)
        self._load(route.contact.name)

    def _load(self, name: str) -> None:
        self._receipts[name] = Records(self.hub.database, _RECEIPTS + name, Receipt)

    async def send(self, route: Route, message: Notification) -> None:
        name, subject, code = (
            route.contact.name,
            message.subject,
            message.buttons.get("acknowledge"),
        )
        is_ring, clock = message.urgency == Urgency.RING, self.hub.clock
        fields: dict[str, Any] = {
            "user": route.contact.pushover_user,
            "title": message.title[:250],
            "message": message.body(1024),
            "priority": _PRIORITIES[message.urgency],
        }
        if dashboard := self.hub.settings.dashboard_url:
            fields["url"] = dashboard
        if message.picture:
            fields["attachment_base64"] = b64encode(message.picture).decode()
            fields["attachment_type"] = "image/png"
        if is_ring:
            expire_s = 2 * _RETRY_S if subject.startswith(TEST) else _EXPIRE_S
            fields |= {"retry": _RETRY_S, "expire": expire_s, "tags": _tag(name, subject)}
        async with self._busy:
            earlier = self._receipts[name].get(subject)
            goes_on = earlier and not clock.has_passed(_EXPIRE_S, earlier.sent_at)
            if message.is_repeat and earlier and goes_on and earlier.code == code:
                return
            # News from a room that still rings does not stop the ring.
            if earlier and (is_ring or not code):
                await self._cancel(name, subject)
            reply = await self._call("POST", "messages", fields)
            if "no active device" in (reply.info or "") or (is_ring and not reply.receipt):
                raise SendError(later("their account has no active device"), _NO_DEVICE)
            if reply.receipt and code:
                receipt = Receipt(id=reply.receipt, code=code, sent_at=clock.timer())
                self._receipts[name][subject] = receipt

    async def listen(self) -> None:
        while True:
            await asyncio.sleep(_POLL_EVERY_S)
            for name, receipts in self._receipts.items():
                for subject in receipts:
                    await asyncio.sleep(self.rest.wait_s())
                    with suppress(SendError):
                        await self._poll(name, subject)
            self.hub.database.commit()

    async def _poll(self, name: str, subject: str) -> None:
        receipts = self._receipts[name]
        if (receipt := receipts.get(subject)) is None:
            return
        is_contact = any(route.contact.name == name for route in self.routes)
        if not (is_contact and self.hub.buttons.is_awaited(receipt.code)):
            async with self._busy:
                if receipts.get(subject) is receipt:
                    await self._cancel(name, subject)
            return
        try:
            reply = await self._call("GET", f"receipts/{receipt.id}", {})
        except SendError as error:
            if not error.is_refusal:
                raise
            reply = _Reply(status=0, expired=True)  # so the next repeat rings anew
        if reply.acknowledged:
            is_dated = reply.time and reply.acknowledged_at
            age_s = max(0, (reply.time or 0) - reply.acknowledged_at) if is_dated else 0
            self.hub.press(name, receipt.code, age_s)
        if (reply.acknowledged or reply.expired) and receipts.get(subject) is receipt:
            del receipts[subject]

    async def _cancel(self, name: str, subject: str) -> None:
        """By tag, which also stops a ring whose receipt was lost in a crash."""
        try:
            await self._call("POST", f"receipts/cancel_by_tag/{_tag(name, subject)}", {})
        except SendError as error:
            if not error.is_refusal:
                raise
        self._receipts[name].pop(subject, None)

    async def _call(self, method: str, path: str, fields: dict[str, Any]) -> _Reply:
        settings = self.hub.settings
        url = f"{settings.pushover_url.rstrip('/')}/1/{path}.json"
        options = {
            "data" if method == "POST" else "params": {"token": settings.pushover_token, **fields}
        }
        try:
            async with request(self._session, method, url, **options) as response:
                reply = _parsed(await reply_of(response))
                reply.time = time_of(response)
        except SendError as error:
            error.retry = _REFUSED if 300 <= error.status < 500 else _FAILED
            self.note(error)
            raise
        self.note(None)
        if reply.time:
            self.hub.clock.compare(reply.time)
        return reply


def _parsed(content: bytes) -> _Reply:
    with suppress(ValidationError):
        if (reply := _Reply.model_validate_json(content)).status == 1:
            return reply
    raise SendError(later("the server does not answer as Pushover does"))


def _tag(name: str, subject: str) -> str:
    return hashlib.sha256(f"{name}/{subject}".encode()).hexdigest()[:24]
