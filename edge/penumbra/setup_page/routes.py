"""What a browser can ask for."""

import asyncio
import html
import json
import time
from dataclasses import replace

from aiohttp import web
from aiohttp.typedefs import Handler

from penumbra.contract.errors import ErrorCode
from penumbra.contract.language import tr
from penumbra.contract.situations import situation_of, titled
from penumbra.link.requests import LARGEST_BYTES, Inbox
from penumbra.setup_page.bare_link import offer_known_token
from penumbra.setup_page.channel import Message, TooLargeError
from penumbra.setup_page.guard import Guard
from penumbra.setup_page.node_view import LONGEST_TRACE_S, BusyError, NodeView
from penumbra.setup_page.wording import translated, translated_state
from penumbra.web.guard import add_headers
from penumbra.web.markup import translated_page
from penumbra.web.shared_files import asset_response, read_static, shared_file

_BODY_WITHIN_S = 5
_TOO_LARGE = f"too large: send at most {LARGEST_BYTES} bytes"
_CODES = {
    400: ErrorCode.INVALID,
    404: ErrorCode.UNKNOWN_INCIDENT,
    408: ErrorCode.EXPIRED,
    413: ErrorCode.TOO_LARGE,
    415: ErrorCode.MALFORMED,
    429: ErrorCode.TOO_FREQUENT,
    504: ErrorCode.EXPIRED,
}
_REFUSAL_PAGE = (
    '<!doctype html><html lang="en"><meta charset="utf-8">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    "<title>Penumbra set-up</title><h1>{}</h1><p>{}</p></html>"
)


def application(greeting: Message, view: NodeView, guard: Guard) -> web.Application:
    routes = _Routes(greeting, view)
    middlewares = [_readable_refusals, guard.middleware()]
    app = web.Application(middlewares=middlewares, client_max_size=LARGEST_BYTES + 1)
    app.on_response_prepare.append(add_headers)
    app.add_routes(
        [
            web.get("/", routes.page),
            web.get("/static/{token}/{name}", routes.asset),
            web.get("/static/{token}/shared/{name}", shared_file),
            web.get("/api/about", routes.about),
            web.get("/api/state", routes.state),
            web.get("/api/live", routes.live),
            web.get(r"/api/outline/{seconds:[0-9]{1,3}}", routes.outline),
            web.get("/api/replay/{incident}", routes.replay),
            web.get("/api/account/{incident}", routes.account),
            web.post("/api/aiming", routes.aiming),
            web.post("/api/coverage/clear", routes.clear_coverage),
            web.post("/api/{leaf:command|config/set|calibration|zone}", routes.pass_on),
        ]
    )
    return app


@web.middleware
async def _readable_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Give a browser its refusal as a page. A phone shows plain text too small to read."""
    try:
        return await handler(request)
    except web.HTTPClientError as refusal:
        if "text/html" in request.headers.get("Accept", ""):
            refusal.text = translated_page(_REFUSAL_PAGE).format(
                tr("This address does not work"), html.escape(tr(refusal.text or ""))
            )
            refusal.content_type = "text/html"
            offer_known_token(request, refusal)
        raise


class _Routes:
    def __init__(self, greeting: Message, view: NodeView) -> None:
        self._greeting = greeting
        self._view = view
        self._inbox = Inbox()
        self._files = read_static("penumbra.setup_page")

    async def page(self, _: web.Request) -> web.Response:
        page = translated_page(self._files["index.html"]).replace(
            "{token}", self._greeting["token"]
        )
        return web.Response(text=page, content_type="text/html")

    async def asset(self, request: web.Request) -> web.Response:
        return asset_response(self._files, request.match_info["name"])

    async def about(self, _: web.Request) -> web.Response:
        about = {key: self._greeting[key] for key in ("node", "schema", "steps")}
        return web.json_response(translated(about, "title", "description", "instruction"))

    async def state(self, _: web.Request) -> web.Response:
        await self._view.told.wait()
        state = translated_state(self._view.state())
        history = [_title_of(entry) | entry for entry in state["history"]]
        # With the node's time, the page can show the end of a pause by the viewer's clock.
        return web.json_response(state | {"history": history, "node_time": time.time()})

    async def live(self, _: web.Request) -> web.Response:
        return web.json_response(self._view.live())

    async def outline(self, request: web.Request) -> web.Response:
        seconds = int(request.match_info["seconds"])
        if seconds > LONGEST_TRACE_S:
            return _refusal(400, f"only the last {LONGEST_TRACE_S} seconds are kept")
        return web.json_response({"polygon": self._view.outline(seconds)})

    async def replay(self, request: web.Request) -> web.Response:
        if grids := self._view.replays.get(request.match_info["incident"]):
            return web.json_response({"grids": grids})
        return _refusal(404, "that motion is no longer kept")

    async def account(self, request: web.Request) -> web.Response:
        if lines := self._view.accounts.get(request.match_info["incident"]):
            return web.json_response({"lines": translated(lines, "words")})
        return _refusal(404, "its reasons are no longer kept")

    async def aiming(self, _: web.Request) -> web.Response:
        self._view.say_aiming()
        return web.json_response({"ok": True})

    async def clear_coverage(self, _: web.Request) -> web.Response:
        self._view.coverage.clear()
        return web.json_response({"ok": True})

    async def pass_on(self, request: web.Request) -> web.Response:
        """With the limits, and the answers, that MQTT has."""
        if request.content_type != "application/json":
            return _refusal(415, "send application/json")
        leaf = request.match_info["leaf"]
        allowance = leaf if leaf == "command" else "config/set"
        try:
            body = await asyncio.wait_for(request.read(), _BODY_WITHIN_S)
        except web.HTTPRequestEntityTooLarge:
            return _refusal(413, _TOO_LARGE)
        except asyncio.TimeoutError:
            return _refusal(408, f"too slow: send the request within {_BODY_WITHIN_S} s")
        if refusal := self._inbox.put(allowance, body, time.monotonic()):
            too_frequent = json.loads(refusal)["code"] == ErrorCode.TOO_FREQUENT
            return web.json_response(body=refusal, status=429 if too_frequent else 400)
        try:
            answer = await self._view.ask(replace(self._inbox.take()[0], leaf=leaf))
        except TooLargeError:
            return _refusal(413, _TOO_LARGE)
        except BusyError:
            return _refusal(429, tr("the camera is busy; try again in a moment"))
        except asyncio.TimeoutError:
            return _refusal(504, "the node has not answered yet")
        return web.json_response(
            translated(answer, "error", "note"), status=200 if answer["ok"] else 400
        )


def _title_of(entry: Message) -> Message:
    return titled(
        situation_of(*(entry[key] for key in ("kind", "reason", "evidence", "not_back_to")))
    )


def _refusal(status: int, error: str) -> web.Response:
    return web.json_response({"ok": False, "code": _CODES[status], "error": error}, status=status)
