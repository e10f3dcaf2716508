"""What a browser can ask for."""

import asyncio
import mimetypes
import sqlite3
from collections.abc import Callable
from datetime import date
from importlib.resources import files
from typing import Annotated, TypeVar

from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from penumbra.common.errors import InputError
from penumbra.common.settings_file import describe_problems
from penumbra.contract.errors import ErrorCode
from penumbra.contract.fields import LONGEST_NOTE, printable
from penumbra.contract.messages import Result
from penumbra.hub.accounts import LONGEST_PASSWORD, Account
from penumbra.hub.allowance import Allowance
from penumbra.hub.core import Hub
from penumbra.hub.dashboard import views
from penumbra.hub.dashboard.guard import Guard
from penumbra.hub.dashboard.logins import Logins
from penumbra.hub.dashboard.metrics import Metrics
from penumbra.hub.dashboard.requests import GroupRequests
from penumbra.hub.incidents import MOST_ANSWERS, Incident, Remark
from penumbra.hub.residents import Owner, Scope
from penumbra.hub.words import Words
from penumbra.web.guard import add_headers

_LARGEST_BYTES = 16 * 1024
_BODY_WITHIN_S = 5
_NEWS_WITHIN_S = 2.0
_COOKIE_LIFE_S = 400 * 24 * 3600  # the most that browsers allow; the hub ends a session sooner


class _Form(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _Login(_Form):
    name: str = Field(max_length=200)
    password: str = Field(max_length=LONGEST_PASSWORD)


class _Answer(_Form):
    node: str
    incident: str
    action: Remark
    note: str = Field(default="", max_length=LONGEST_NOTE)


class _Group(_Form):
    rooms: str


class _Settings(_Group):
    values: dict[str, Annotated[float, Field(strict=True)]] = Field(min_length=1)


class _Period(_Form):
    home: str = ""  #: empty for all
    day: date | None = Field(default=None, ge=date(2000, 1, 1), le=date(2200, 1, 1))
    days: int = Field(default=28, ge=1, le=92)


_AForm = TypeVar("_AForm", bound=_Form)
_Result = TypeVar("_Result")


def application(hub: Hub, logins: Logins, guard: Guard, group: GroupRequests) -> web.Application:
    routes = _Routes(hub, logins, guard.cookie, group)
    app = web.Application(middlewares=[guard.middleware()], client_max_size=_LARGEST_BYTES)
    app.on_response_prepare.append(add_headers)
    app.add_routes(
        [
            web.get("/", routes.asset, name="page"),
            web.get("/static/{name}", routes.asset, name="asset"),
            web.post("/api/login", routes.log_in, name="login"),
            web.post("/api/logout", routes.log_out),
            web.get("/api/state", routes.state),
            web.post("/api/answer", routes.answer),
            web.get("/api/thumbnail", routes.thumbnail),
            web.get("/api/history", routes.history),
            web.get("/api/incidents.csv", routes.export),
            web.get("/api/protection", routes.protection),
            web.post("/api/settings", routes.send_settings),
            web.post("/api/test", routes.send_test),
            web.get("/metrics", routes.metrics),
        ]
    )
    return app


class _Routes:
    def __init__(self, hub: Hub, logins: Logins, cookie: str, group: GroupRequests) -> None:
        self._hub = hub
        self._logins = logins
        self._cookie = cookie
        self._group = group
        self._changes = Allowance(30, 1, hub.clock.steady)
        self._reading = asyncio.Lock()  # long queries take turns, and leave time for alerts
        # Read once: an upgrade may replace the files under a running hub.
        self._files = {f.name: f.read_bytes() for f in (files(__package__) / "static").iterdir()}

    async def asset(self, request: web.Request) -> web.Response:
        name = request.match_info.get("name", "index.html")
        if name not in self._files:
            raise web.HTTPNotFound
        content_type, _ = mimetypes.guess_type(name)
        return web.Response(body=self._files[name], content_type=content_type, charset="utf-8")

    async def log_in(self, request: web.Request) -> web.Response:
        form = await _posted(request, _Login)
        token = await self._logins.log_in(form.name, form.password, request.remote or "")
        response = web.json_response({})
        response.set_cookie(
            self._cookie,
            token,
            max_age=_COOKIE_LIFE_S,
            httponly=True,
            samesite="Strict",
            secure=request.headers.get("Origin", "").startswith("https:"),
        )
        return response

    async def log_out(self, request: web.Request) -> web.Response:
        self._logins.log_out(request.cookies[self._cookie])
        response = web.json_response({})
        response.del_cookie(self._cookie)
        return response

    async def state(self, request: web.Request) -> web.Response:
        """With `after`, wait a while for news: a hidden tab's own timers may rest for a minute."""
        hub = self._hub
        deadline = hub.clock.steady() + _NEWS_WITHIN_S
        while "after" in request.query and hub.clock.steady() < deadline:
            await asyncio.sleep(0.2)
            if request.query["after"] != str(hub.incidents.changes):
                break
        return web.json_response(views.state(hub, self._account(request)))

    async def answer(self, request: web.Request) -> web.Response:
        account, form = self._carer(request), await _posted(request, _Answer)
        hub, incident = self._hub, self._incident(request, form.node, form.incident)
        action, note = form.action, printable(form.note).strip() or None
        held, refusal = incident.acknowledged, None
        if action == "take_back":
            if not views.can_take_back(incident, hub.clock.now()):
                raise web.HTTPConflict(text="There is no answer that can still be taken back.")
        elif incident.closed_at and action != "note":
            ending = Words(hub.settings, hub.clock).ending(incident)
            action, refusal = "note", f"It has already ended. {ending}"
        elif action == "acknowledge" and held and held.by == account.name:
            action = "note"
        if action == "note" and len(incident.answers) >= MOST_ANSWERS - 1:
            raise web.HTTPBadRequest(text="This incident has no room for more notes.")
        if note or action != "note":
            hub.answer(incident, action, account.name, note)
        if refusal:
            raise web.HTTPConflict(text=refusal + (" Your note is kept with it." if note else ""))
        return web.json_response({})

    async def thumbnail(self, request: web.Request) -> web.Response:
        query = request.query
        incident = self._incident(request, query.get("node", ""), query.get("incident", ""))
        if (png := self._hub.incidents.thumbnail(incident.node, incident.id)) is None:
            raise web.HTTPNotFound
        return web.Response(body=png, content_type="image/png")

    async def history(self, request: web.Request) -> web.Response:
        period = _queried(request, _Period)
        owners, day = self._owners(request, period.home), self._day_of(period)
        past = await self._read(views.past, owners, day, period.days, bool(period.home))
        return web.json_response(past)

    async def export(self, request: web.Request) -> web.Response:
        period = _queried(request, _Period)
        days = (self._day_of(period), period.days) if period.model_fields_set - {"home"} else None
        sheet = await self._read(views.export, self._owners(request, period.home), days)
        headers = {"Content-Disposition": 'attachment; filename="incidents.csv"'}
        return web.Response(body=sheet, content_type="text/csv", charset="utf-8", headers=headers)

    async def protection(self, request: web.Request) -> web.Response:
        owners = self._owners(request, _queried(request, _Period).home)
        if self._scope(request).is_all:
            owners.append(Owner("", ""))  # the hub's own troubles
        return web.json_response(views.protection(self._hub, owners))

    async def send_settings(self, request: web.Request) -> web.Response:
        form = await _posted(request, _Settings)
        fields = {**form.values, "by": self._account(request).name}
        return await self._ask(request, form.rooms, "config/set", fields)

    async def send_test(self, request: web.Request) -> web.Response:
        form = await _posted(request, _Group)
        return await self._ask(
            request, form.rooms, "command", {"command": "test"}, self._hub.routine.refusal_of_test
        )

    async def metrics(self, _: web.Request) -> web.Response:
        headers = {"Content-Type": "text/plain; version=0.0.4; charset=utf-8"}
        return web.Response(body=Metrics(self._hub).text(), headers=headers)

    async def _ask(
        self,
        request: web.Request,
        name: str,
        leaf: str,
        fields: dict[str, object],
        refusal_of: Callable[[str], str | None] = lambda _: None,
    ) -> web.Response:
        rooms = self._hub.rooms
        scopes = rooms.scope(self._carer(request).rooms), rooms.scope([name])
        nodes = sorted(r.node for r in rooms if all(each.has_room(r.node) for each in scopes))
        if not rooms.linked:
            raise web.HTTPServiceUnavailable(text="Nothing was sent: the broker is offline.")
        if not nodes:
            raise web.HTTPNotFound(text="No room has that name.")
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

    async def _read(self, view: Callable[..., _Result], *arguments: object) -> _Result:
        hub = self._hub
        async with self._reading:
            hub.flush()
            try:
                return await asyncio.to_thread(view, hub.settings, hub.clock, *arguments)
            except (InputError, sqlite3.Error):
                text = "The hub cannot read its history from the disk. Alerts still go out."
                raise web.HTTPServiceUnavailable(text=text) from None

    def _day_of(self, period: _Period) -> date:
        return period.day or self._hub.clock.local().date()

    def _incident(self, request: web.Request, node: str, incident_id: str) -> Incident:
        incident = self._hub.incidents.find(node, incident_id)
        if incident is None or not views.may_see(self._scope(request), incident):
            raise web.HTTPNotFound(text="There is no such alert.")
        return incident

    def _owners(self, request: web.Request, home: str) -> list[Owner]:
        scope, homes = self._scope(request), self._hub.rooms.homes(former_too=True)
        chosen = [each for name, owners in homes.items() if home in ("", name) for each in owners]
        return list(filter(scope.has_record, chosen))

    def _scope(self, request: web.Request) -> Scope:
        return self._hub.rooms.scope(self._account(request).rooms)

    def _account(self, request: web.Request) -> Account:
        account = self._logins.account_of(request.cookies.get(self._cookie, ""))
        if account is None:
            raise web.HTTPUnauthorized(text="Log in first.")
        return account

    def _carer(self, request: web.Request) -> Account:
        account = self._account(request)
        if account.role == "onlooker":
            raise web.HTTPForbidden(text="Only a carer may do this.")
        if not self._changes.take(account.name):
            raise web.HTTPTooManyRequests(text="Too many requests. Try again in a moment.")
        return account


async def _posted(request: web.Request, form: type[_AForm]) -> _AForm:
    if request.content_type != "application/json":
        raise web.HTTPUnsupportedMediaType(text="Send application/json.")
    try:
        return form.model_validate_json(await asyncio.wait_for(request.read(), _BODY_WITHIN_S))
    except asyncio.TimeoutError:
        raise web.HTTPRequestTimeout from None
    except ValidationError as error:
        raise web.HTTPBadRequest(text=describe_problems(error, form.model_fields, {})) from None


def _queried(request: web.Request, form: type[_AForm]) -> _AForm:
    try:
        return form.model_validate(dict(request.query))
    except ValidationError as error:
        raise web.HTTPBadRequest(text=describe_problems(error, form.model_fields, {})) from None
