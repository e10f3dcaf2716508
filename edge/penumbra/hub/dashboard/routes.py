"""The page, logging in, and the state that the page follows. It gathers the other routes."""

import asyncio

from aiohttp import web
from pydantic import Field

from penumbra.hub.accounts import LONGEST_PASSWORD
from penumbra.hub.dashboard import views
from penumbra.hub.dashboard.access import Access
from penumbra.hub.dashboard.alert_routes import AlertRoutes
from penumbra.hub.dashboard.forms import Form, posted
from penumbra.hub.dashboard.guard import Guard
from penumbra.hub.dashboard.history_routes import HistoryRoutes
from penumbra.hub.dashboard.manage.routes import ManageRoutes
from penumbra.hub.dashboard.metrics import Metrics
from penumbra.hub.dashboard.report_routes import ReportRoutes
from penumbra.hub.dashboard.requests import GroupRequests
from penumbra.hub.dashboard.room_routes import RoomRoutes
from penumbra.hub.live_settings import LiveSettings
from penumbra.web.guard import add_headers
from penumbra.web.markup import translated_page
from penumbra.web.shared_files import asset_response, read_static, shared_file

_LARGEST_BYTES = 16 * 1024
_NEWS_WITHIN_S = 2.0
_COOKIE_LIFE_S = 400 * 24 * 3600  # the most that browsers allow; the hub ends a session sooner


class _Login(Form):
    name: str = Field(max_length=200)
    password: str = Field(max_length=LONGEST_PASSWORD)


def application(
    access: Access, guard: Guard, group: GroupRequests, live: LiveSettings
) -> web.Application:
    app = web.Application(middlewares=[guard.middleware()], client_max_size=_LARGEST_BYTES)
    app.on_response_prepare.append(add_headers)
    for part in (
        _PageRoutes(access),
        AlertRoutes(access),
        RoomRoutes(access, group),
        HistoryRoutes(access),
        ReportRoutes(access),
        ManageRoutes(access, live),
    ):
        app.add_routes(part.table())
    return app


class _PageRoutes:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._hub = access.hub
        self._files = read_static(__package__)

    def table(self) -> list[web.RouteDef]:
        return [
            web.get("/", self.page, name="page"),
            web.get("/static/{name}", self.asset, name="asset"),
            web.get("/static/shared/{name}", shared_file, name="shared"),
            web.post("/api/login", self.log_in, name="login"),
            web.post("/api/logout", self.log_out),
            web.get("/api/state", self.state),
            web.get("/metrics", self.metrics),
        ]

    async def page(self, _: web.Request) -> web.Response:
        page = translated_page(self._files["index.html"])
        return web.Response(text=page, content_type="text/html")

    async def asset(self, request: web.Request) -> web.Response:
        return asset_response(self._files, request.match_info["name"])

    async def log_in(self, request: web.Request) -> web.Response:
        form = await posted(request, _Login)
        token = await self._access.logins.log_in(form.name, form.password, request.remote or "")
        response = web.json_response({})
        response.set_cookie(
            self._access.cookie,
            token,
            max_age=_COOKIE_LIFE_S,
            httponly=True,
            samesite="Strict",
            secure=request.headers.get("Origin", "").startswith("https:"),
        )
        return response

    async def log_out(self, request: web.Request) -> web.Response:
        self._access.logins.log_out(request.cookies[self._access.cookie])
        response = web.json_response({})
        response.del_cookie(self._access.cookie)
        return response

    async def state(self, request: web.Request) -> web.Response:
        """With `after`, wait a while for news: a hidden tab's own timers may rest for a minute."""
        hub = self._hub
        deadline = hub.clock.steady() + _NEWS_WITHIN_S
        while "after" in request.query and hub.clock.steady() < deadline:
            await asyncio.sleep(0.2)
            if request.query["after"] != str(hub.incidents.changes):
                break
        return web.json_response(views.state(hub, self._access.account(request)))

    async def metrics(self, _: web.Request) -> web.Response:
        headers = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}
        return web.Response(body=Metrics(self._hub).text(), headers=headers)
