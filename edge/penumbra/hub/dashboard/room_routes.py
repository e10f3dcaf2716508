"""Requests that go on to the nodes."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import asdict
from datetime import date
from typing import Annotated

from aiohttp import web
from pydantic import Field

from penumbra.common.dates import HOME_BY
from penumbra.contract.commands import LONGEST_AWAY_S, LONGEST_PAUSE_S, ModeName
from penumbra.contract.errors import ErrorCode
from penumbra.contract.language import tr
from penumbra.contract.messages import Result
from penumbra.contract.received import tr_received
from penumbra.hub.dashboard.access import Access
from penumbra.hub.dashboard.forms import Form, posted
from penumbra.hub.dashboard.requests import GroupRequests
from penumbra.hub.orders import Outcome
from penumbra.hub.words import Words


class _Group(Form):
    rooms: str


class _Settings(_Group):
    values: dict[str, Annotated[float, Field(strict=True)]] = Field(min_length=1)


class _BedAlert(_Group):
    hours: str = Field(max_length=20)


class _Mode(_Group):
    mode: ModeName
    duration_s: float | None = Field(default=None, ge=60, le=LONGEST_PAUSE_S)
    until: date | None = Field(default=None, ge=date(2000, 1, 1), le=date(2200, 1, 1))


class _Reply(Form):
    node: str
    question: str = Field(max_length=200)
    yes: bool


class RoomRoutes:
    def __init__(self, access: Access, group: GroupRequests) -> None:
        self._access = access
        self._hub = access.hub
        self._group = group

    def table(self) -> list[web.RouteDef]:
        return [
            web.post("/api/settings", self.send_settings),
            web.post("/api/bed-alert", self.send_bed_alert),
            web.post("/api/test", self.send_test),
            web.post("/api/mode", self.set_mode),
            web.post("/api/question", self.answer_question),
        ]

    async def set_mode(self, request: web.Request) -> web.Response:
        form, by = await posted(request, _Mode), self._access.carer(request).name
        hub, duration_s = self._hub, form.duration_s
        if form.until and form.mode == "away":
            duration_s = hub.clock.at(form.until, HOME_BY) - hub.clock.now()
            if form.until <= hub.clock.local().date() or duration_s > LONGEST_AWAY_S:
                raise web.HTTPBadRequest(text=tr("Give a day after today, and within a year."))
        nodes = self._access.nodes(request, form.rooms)
        return await _outcomes(hub.set_mode(nodes, form.mode, by, duration_s))

    async def answer_question(self, request: web.Request) -> web.Response:
        form, by = await posted(request, _Reply), self._access.carer(request).name
        node = self._access.node(request, form.node)
        return await _outcomes(self._hub.answer_question(node, form.question, form.yes, by))

    async def send_settings(self, request: web.Request) -> web.Response:
        form, by = await posted(request, _Settings), self._access.carer(request).name
        return await self._ask(request, form.rooms, "config/set", {**form.values, "by": by})

    async def send_bed_alert(self, request: web.Request) -> web.Response:
        form, by = await posted(request, _BedAlert), self._access.manager(request).name
        fields: dict[str, object] = {"bed_alert": form.hours, "by": by}
        return await self._ask(request, form.rooms, "config/set", fields)

    async def send_test(self, request: web.Request) -> web.Response:
        form, _ = await posted(request, _Group), self._access.carer(request)
        refusal_of = self._hub.routine.refusal_of_test
        return await self._ask(request, form.rooms, "command", {"command": "test"}, refusal_of)

    async def _ask(
        self,
        request: web.Request,
        name: str,
        leaf: str,
        fields: dict[str, object],
        refusal_of: Callable[[str], str | None] = lambda _: None,
    ) -> web.Response:
        if not self._hub.rooms.linked:
            raise web.HTTPServiceUnavailable(text=tr("Nothing was sent: the broker is offline."))
        nodes = self._access.nodes(request, name)
        results: dict[str, Result | None] = {
            node: Result(ok=False, code=ErrorCode.TOO_FREQUENT.value, error=refusal)
            for node in nodes
            if (refusal := refusal_of(node))
        }
        results |= await self._group.ask([n for n in nodes if n not in results], leaf, fields)
        words = Words(self._hub.settings, self._hub.clock)
        return web.json_response(
            [
                {
                    "room": words.label(node),
                    "error": result and result.error and tr_received(result.error),
                }
                | {key: result and getattr(result, key) for key in ("ok", "code")}
                for node, result in results.items()
            ]
        )


async def _outcomes(order: Future[list[Outcome]]) -> web.Response:
    return web.json_response([asdict(each) for each in await asyncio.wrap_future(order)])
