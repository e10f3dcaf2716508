"""Sends what is pending for the routes of one server: one message at a time, the most needed first.

Each server has its own task, so a broken one holds up no other.
"""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from penumbra.contract.language import later
from penumbra.hub.core import Hub
from penumbra.hub.messages import TooEarlyError
from penumbra.hub.outbox import Need, Notification, Pending, Route, Urgency
from penumbra.hub.services.base import SendError, Service

_log = logging.getLogger(__name__)

_LOOK_EVERY_S = 0.25  # while something waits for a rest or a limit
_HOLD_S = 5


@dataclass
class Attempt:
    route: Route
    pending: Pending
    message: Notification
    meanwhile: Pending | None = None  #: queued on the same subject while this one was under way


class Delivery:
    def __init__(self, hub: Hub, service: Service) -> None:
        self._hub = hub
        self._service = service
        self._work = asyncio.Event()
        self._attempt: Attempt | None = None
        self._tries: dict[tuple[Route, str], int] = {}
        self._held_until: dict[tuple[Route, str], float] = {}
        for route in service.routes:
            route.on_queued = partial(self._on_queued, route)

    async def run(self) -> None:
        while True:
            self._work.clear()
            if attempt := self.begin():
                self.finish(attempt, await self._try(attempt))
                await asyncio.sleep(0)
                continue
            is_waiting = any(route.waiting for route in self._service.routes)
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._work.wait(), _LOOK_EVERY_S if is_waiting else None)

    def begin(self) -> Attempt | None:
        """Choose and word the next message, if any may go now."""
        while choice := self._choose():
            route, pending = choice
            if self._hub.outbox.is_too_late(pending):
                self._drop(route, pending.subject)
                continue
            try:
                message = self._hub.messages.compose(route.contact.name, pending)
            except TooEarlyError:
                self._held_until[route, pending.subject] = self._hub.clock.steady() + _HOLD_S
                continue
            if message:
                self._hub.database.commit()  # its buttons must outlast a kill
                self._attempt = Attempt(route, pending, message)
                return self._attempt
            self._drop(route, pending.subject)
        return None

    def finish(self, attempt: Attempt, error: SendError | None) -> None:
        route, subject, self._attempt = attempt.route, attempt.pending.subject, None
        if error is None:
            route.rest.clear()
            route.sent += 1
            self._hub.incidents.note_reached(route.contact.name, attempt.message.incidents)
        if error is None or self._gives_up(attempt, error):
            if attempt.meanwhile:
                route.waiting[subject] = attempt.meanwhile
                route.queued_at[subject] = self._hub.clock.steady()
            else:
                self._drop(route, subject)
        self._hub.database.commit()

    def _gives_up(self, attempt: Attempt, error: SendError) -> bool:
        route, key = attempt.route, (attempt.route, attempt.pending.subject)
        route.failures += 1
        if attempt.message.picture:
            return True  # many servers take no attachments, and that is no broken contact
        if str(error) != route.rest.problem:
            _log.warning("Cannot reach %s by %s: %s", route.contact.name, route.service, error)
        retry = error.retry
        route.rest.fail(str(error), retry.first_s, retry.longest_s, retry.at_least_s)
        self._tries[key] = self._tries.get(key, 0) + 1
        is_alert = attempt.pending.kind == "room" and attempt.message.urgency == Urgency.RING
        return self._tries[key] >= retry.most_tries and not is_alert

    def _choose(self) -> tuple[Route, Pending] | None:
        now, ready = self._hub.clock.steady(), []
        for route in self._service.routes:
            if route.waiting and not route.wait_s():
                allowed = {need for need in Need if self._service.allows(route, need)}
                ready += [
                    (route, pending)
                    for pending in route.waiting.values()
                    if pending.need in allowed
                    and self._held_until.get((route, pending.subject), now) <= now
                ]
        return min(ready, key=lambda choice: self._rank(*choice), default=None)

    def _rank(self, route: Route, pending: Pending) -> tuple[float, ...]:
        """What has failed waits behind its like, in case it alone is the cause."""
        tries = self._tries.get((route, pending.subject), 0)
        return route.rest.failures > 0, pending.need, tries, route.queued_at[pending.subject]

    def _on_queued(self, route: Route, pending: Pending) -> None:
        key, attempt = (route, pending.subject), self._attempt
        if attempt and (attempt.route, attempt.pending.subject) == key:
            attempt.meanwhile = pending.after(attempt.meanwhile)
        self._held_until.pop(key, None)
        if pending.kind == "room" and pending.need in (Need.NEWS, Need.QUIET):
            self._tries.pop(key, None)
        if pending.need <= Need.RING or (pending.kind == "room" and pending.need == Need.NEWS):
            for rest in (route.rest, *route.shared_rests):
                rest.shorten()
        self._work.set()

    def _drop(self, route: Route, subject: str) -> None:
        route.drop(subject)
        self._tries.pop((route, subject), None)
        self._held_until.pop((route, subject), None)

    async def _try(self, attempt: Attempt) -> SendError | None:
        try:
            await self._service.send(attempt.route, attempt.message)
        except SendError as error:
            return error
        except Exception:  # one service's bug must not end the others' work
            _log.exception("Sending by %s failed", attempt.route.service)
            return SendError(later("an error in the hub"))
        return None
