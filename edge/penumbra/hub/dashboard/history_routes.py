"""Reading the history and the log."""

import asyncio
import sqlite3
from collections.abc import Callable
from datetime import date
from typing import TypeVar

from aiohttp import web
from pydantic import Field

from penumbra.common.errors import InputError
from penumbra.contract.language import tr
from penumbra.hub.dashboard import history_views
from penumbra.hub.dashboard.access import Access
from penumbra.hub.dashboard.forms import Form, queried
from penumbra.hub.residents import Owner

_Result = TypeVar("_Result")


class _Period(Form):
    home: str = ""  #: empty for all
    day: date | None = Field(default=None, ge=date(2000, 1, 1), le=date(2200, 1, 1))
    days: int = Field(default=28, ge=1, le=92)


class HistoryRoutes:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._hub = access.hub
        self._reading = asyncio.Lock()  # long queries take turns, and leave time for alerts

    def table(self) -> list[web.RouteDef]:
        return [
            web.get("/api/history", self.history),
            web.get("/api/incidents.csv", self.export),
            web.get("/api/protection", self.protection),
        ]

    async def history(self, request: web.Request) -> web.Response:
        period = queried(request, _Period)
        owners, day = self._owners(request, period.home), self._day_of(period)
        past = await self._read(history_views.past, owners, day, period.days, bool(period.home))
        return web.json_response(past)

    async def export(self, request: web.Request) -> web.Response:
        period = queried(request, _Period)
        days = (self._day_of(period), period.days) if period.model_fields_set - {"home"} else None
        sheet = await self._read(history_views.export, self._owners(request, period.home), days)
        headers = {"Content-Disposition": 'attachment; filename="incidents.csv"'}
        return web.Response(body=sheet, content_type="text/csv", charset="utf-8", headers=headers)

    async def protection(self, request: web.Request) -> web.Response:
        owners = self._owners(request, queried(request, _Period).home)
        if self._access.scope(request).is_all:
            owners.append(Owner("", ""))  # the hub's own entries
        return web.json_response(history_views.protection(self._hub, owners))

    async def _read(self, view: Callable[..., _Result], *arguments: object) -> _Result:
        hub = self._hub
        async with self._reading:
            hub.flush()
            try:
                return await asyncio.to_thread(view, hub.settings, hub.clock, *arguments)
            except (InputError, sqlite3.Error):
                text = tr("The hub cannot read its history from the disk. Alerts still go out.")
                raise web.HTTPServiceUnavailable(text=text) from None

    def _day_of(self, period: _Period) -> date:
        return period.day or self._hub.clock.local().date()

    def _owners(self, request: web.Request, home: str) -> list[Owner]:
        scope, homes = self._access.scope(request), self._hub.rooms.homes(former_too=True)
        chosen = [each for name, owners in homes.items() if home in ("", name) for each in owners]
        return list(filter(scope.has_record, chosen))
