"""Requests that go on to the nodes."""

from collections.abc import Callable
from typing import Annotated

from aiohttp import web
from pydantic import Field

from penumbra.contract.errors import ErrorCode
from penumbra.contract.language import tr
from penumbra.contract.messages import Result
from penumbra.hub.dashboard.access import Access
from penumbra.hub.dashboard.forms import Form, posted
from penumbra.hub.dashboard.requests import GroupRequests
from penumbra.hub.words import Words


class _Group(Form):
    rooms: str


class _Settings(_Group):
    values: dict[str, Annotated[float, Field(strict=True)]] = Field(min_length=1)


class _BedAlert(_Group):
    hours: str = Field(max_length=20)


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
        ]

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
                {"room": words.label(node)}
                | {key: result and getattr(result, key) for key in ("ok", "code", "error")}
                for node, result in results.items()
            ]
        )
