"""Answering an alert."""

from aiohttp import web
from pydantic import Field

from penumbra.contract.fields import LONGEST_NOTE, printable
from penumbra.contract.language import tr
from penumbra.hub.dashboard import views
from penumbra.hub.dashboard.access import Access
from penumbra.hub.dashboard.forms import Form, posted
from penumbra.hub.incidents import MOST_ANSWERS, Remark
from penumbra.hub.words import Words


class _Answer(Form):
    node: str
    incident: str
    action: Remark
    note: str = Field(default="", max_length=LONGEST_NOTE)
    eta_s: float | None = Field(default=None, ge=60, le=7200)


class AlertRoutes:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._hub = access.hub

    def table(self) -> list[web.RouteDef]:
        return [web.post("/api/answer", self.answer), web.get("/api/thumbnail", self.thumbnail)]

    async def answer(self, request: web.Request) -> web.Response:
        account, form = self._access.carer(request), await posted(request, _Answer)
        hub, incident = self._hub, self._access.incident(request, form.node, form.incident)
        action, note = form.action, printable(form.note).strip() or None
        refusal: list[str] = []
        if action == "take_back":
            if not views.can_take_back(incident, hub.clock.now()):
                raise web.HTTPConflict(text=tr("There is no answer that can still be taken back."))
        elif incident.closed_at and action != "note":
            ending = Words(hub.settings, hub.clock).ending(incident)
            action, refusal = "note", [tr("It has already ended."), ending]
        elif action == "acknowledge" and incident.is_coming(account.name) and not form.eta_s:
            action = "note"
        if action == "note" and len(incident.answers) >= MOST_ANSWERS - 1:
            raise web.HTTPBadRequest(text=tr("This incident has no room for more notes."))
        if note or action != "note":
            eta_s = form.eta_s if action == "acknowledge" else None
            hub.answer(incident, action, account.name, note, eta_s)
        if refusal:
            refusal += [tr("Your note is kept with it.")] if note else []
            raise web.HTTPConflict(text=" ".join(refusal))
        return web.json_response({})

    async def thumbnail(self, request: web.Request) -> web.Response:
        query = request.query
        incident = self._access.incident(request, query.get("node", ""), query.get("incident", ""))
        if (png := self._hub.incidents.thumbnail(incident.node, incident.id)) is None:
            raise web.HTTPNotFound
        return web.Response(body=png, content_type="image/png")
