"""Empties one route's queue. Each route has its own task, so a broken one holds up no other."""

import asyncio
import logging
from contextlib import suppress

from penumbra.hub.core import Hub
from penumbra.hub.outbox import Notification, Route, Urgency
from penumbra.hub.services.base import SendError, Service

_log = logging.getLogger(__name__)

_LONGEST_WAIT_S = 15.0


class Delivery:
    def __init__(self, hub: Hub, route: Route, service: Service) -> None:
        self._hub = hub
        self._route = route
        self._service = service
        self._work = asyncio.Event()
        self._new_alert = asyncio.Event()
        self._turn = 0
        self._served: dict[str | None, int] = {}  # each room's last turn
        self._failed: dict[str, int] = {}  # each subject's
        route.wake = self._wake

    async def run(self) -> None:
        route, wait_s = self._route, 0.25
        while True:
            if not route.waiting:
                self._work.clear()
                await self._work.wait()
                continue
            notification = min(route.waiting.values(), key=self._rank)
            self._new_alert.clear()
            self._served[notification.node] = self._turn = self._turn + 1
            if (error := await self._try(notification)) is None:
                wait_s = 0.25
                self._failed.pop(notification.subject, None)
                if route.waiting.get(notification.subject) is notification:
                    del route.waiting[notification.subject]
                self._hub.database.commit()
                await asyncio.sleep(0)
                continue
            self._failed[notification.subject] = self._turn
            wait_s = min(2 * wait_s, _LONGEST_WAIT_S)
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._new_alert.wait(), max(wait_s, error.wait_s))

    def _wake(self, notification: Notification) -> None:
        self._failed.pop(notification.subject, None)
        self._work.set()
        if notification.urgency == Urgency.RING and not notification.is_repeat:
            self._new_alert.set()

    def _rank(self, notification: Notification) -> tuple[float, ...]:
        """Put the loudest first, and let rooms take turns, and what failed wait behind its like."""
        failed, served = self._failed.get(notification.subject, 0), self._served
        loudness = notification.urgency - 0.5 * notification.is_repeat
        return -loudness, failed, served.get(notification.node, 0), notification.made_at

    async def _try(self, notification: Notification) -> SendError | None:
        """Return the error, if it is to be tried again."""
        route, key = self._route, notification.picture_of
        picture = self._hub.incidents.thumbnail(*key.split("/", 1)) if key else None
        if key and not picture:
            return None
        try:
            await self._service.send(notification, picture)
        except SendError as refusal:
            error = refusal
        except Exception:  # one service's bug must not end the others' work
            _log.exception("Sending to %s by %s failed", route.contact.name, route.service)
            error = SendError("an error in the hub", wait_s=_LONGEST_WAIT_S)
        else:
            route.problem, route.sent = None, route.sent + 1
            return None
        route.failures += 1
        if str(error) != route.problem:
            _log.warning("Cannot reach %s by %s: %s", route.contact.name, route.service, error)
        if picture and not route.problem:
            return None  # many servers take no attachments, and that is no broken contact
        route.problem = str(error)
        return None if picture else error
