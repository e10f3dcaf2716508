"""Pushover. An emergency message repeats by itself, and its receipt tells who acknowledged."""

import asyncio
import hashlib
from base64 import b64encode
from contextlib import suppress
from typing import Any

import aiohttp
from pydantic import BaseModel, Field, ValidationError

from penumbra.hub.core import Hub
from penumbra.hub.database import Records
from penumbra.hub.outbox import Notification, Urgency
from penumbra.hub.routine import TEST
from penumbra.hub.services.base import SendError, Service, reply_of, request
from penumbra.hub.settings import Contact

_PRIORITIES = {Urgency.QUIET: -1, Urgency.NORMAL: 0, Urgency.HIGH: 1, Urgency.RING: 2}
_RETRY_S = 60
_EXPIRE_S = 50 * _RETRY_S  # it makes at most 50 tries
_POLL_EVERY_S = 5  # the fastest that it allows


class _Reply(BaseModel):
    status: int
    receipt: str | None = Field(default=None, pattern="^[A-Za-z0-9]+$")
    acknowledged: bool = False
    acknowledged_at: int = 0
    expired: bool = False


class Receipt(BaseModel):
    id: str
    code: str  #: of the button that its acknowledgement presses
    sent_at: float


class PushoverService(Service):
    def __init__(self, hub: Hub, session: aiohttp.ClientSession, contact: Contact) -> None:
        self._hub = hub
        self._session = session
        self._contact = contact
        self._receipts = Records(hub.database, f"receipts/{contact.name}", Receipt)  # by subject
        self._busy = asyncio.Lock()  # so that no cancelling overtakes a new ring

    async def send(self, notification: Notification, picture: bytes | None) -> None:
        subject, code = notification.subject, notification.buttons.get("acknowledge")
        fields: dict[str, Any] = {
            "user": self._contact.pushover_user,
            "title": notification.title[:250],
            "message": notification.text[:1024],
            "priority": _PRIORITIES[notification.urgency],
        }
        if dashboard := self._hub.settings.dashboard_url:
            fields["url"] = dashboard
        if picture:
            fields["attachment_base64"] = b64encode(picture).decode()
            fields["attachment_type"] = "image/png"
        if notification.urgency == Urgency.RING:
            expire_s = 2 * _RETRY_S if subject.startswith(TEST) else _EXPIRE_S
            fields |= {"retry": _RETRY_S, "expire": expire_s, "tags": self._tag(subject)}
        async with self._busy:
            if earlier := self._receipts.get(subject):
                if notification.is_repeat and not self._hub.clock.has_passed(
                    _EXPIRE_S, earlier.sent_at
                ):
                    return
                with suppress(SendError):
                    await self._cancel(subject)
            reply = await self._call("POST", "messages", fields)
            if reply.receipt and code:
                now = self._hub.clock.now()
                self._receipts[subject] = Receipt(id=reply.receipt, code=code, sent_at=now)

    async def listen(self) -> None:
        while True:
            await asyncio.sleep(_POLL_EVERY_S)
            for subject in self._receipts:
                with suppress(SendError):
                    await self._poll(subject)
            self._hub.database.commit()

    async def _poll(self, subject: str) -> None:
        receipt = self._receipts.get(subject)
        if receipt is None:
            return
        if not self._hub.buttons.find(receipt.code):  # somebody else has answered
            async with self._busy:
                if self._receipts.get(subject) is receipt:
                    await self._cancel(subject)
            return
        reply = await self._call("GET", f"receipts/{receipt.id}", {})
        if reply.acknowledged:
            age_s = max(0, self._hub.clock.now() - reply.acknowledged_at)
            self._hub.press(self._contact.name, receipt.code, age_s if reply.acknowledged_at else 0)
        if (reply.acknowledged or reply.expired) and self._receipts.get(subject) is receipt:
            del self._receipts[subject]

    async def _cancel(self, subject: str) -> None:
        """By tag, which also stops a ring whose receipt was lost in a crash."""
        try:
            await self._call("POST", f"receipts/cancel_by_tag/{self._tag(subject)}", {})
        except SendError as error:
            if not 400 <= error.status < 500:
                raise
        del self._receipts[subject]

    def _tag(self, subject: str) -> str:
        return hashlib.sha256(f"{self._contact.name}/{subject}".encode()).hexdigest()[:24]

    async def _call(self, method: str, path: str, fields: dict[str, Any]) -> _Reply:
        settings = self._hub.settings
        url = f"{settings.pushover_url.rstrip('/')}/1/{path}.json"
        options = {
            "data" if method == "POST" else "params": {"token": settings.pushover_token, **fields}
        }
        async with request(self._session, method, url, **options) as response:
            content = await reply_of(response)
        with suppress(ValidationError):
            if (reply := _Reply.model_validate_json(content)).status == 1:
                return reply
        raise SendError("the server does not answer as Pushover does", wait_s=5)
