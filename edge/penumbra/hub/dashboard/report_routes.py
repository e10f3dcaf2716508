"""An incident's report, and entering a fall that the camera missed."""

from datetime import datetime
from typing import Annotated

from aiohttp import web
from pydantic import AfterValidator, Field, NaiveDatetime

from penumbra.contract.fields import printable
from penumbra.contract.language import tr
from penumbra.hub.clock import AGREE_S, DAY_S
from penumbra.hub.dashboard.access import Access
from penumbra.hub.dashboard.forms import Form, posted, queried
from penumbra.hub.incidents import MISSED, Incident
from penumbra.hub.reports import missed_fall, report_of

_Text = Annotated[str, AfterValidator(lambda text: printable(text).strip())]
_LocalTime = Annotated[NaiveDatetime, Field(ge=datetime(2000, 1, 1), le=datetime(2200, 1, 1))]


class _Which(Form):
    node: str
    incident: str


class _Entries(_Which):
    """Only those that are sent change, so that two carers can each add their part.

    The lengths keep the report to one page.
    """

    told: _Text = Field(default="", max_length=120)
    came: _Text = Field(default="", max_length=80)
    came_at: _LocalTime | None = None
    floor_min: int | None = Field(default=None, ge=0, le=9999)
    injury: _Text = Field(default="", max_length=400)
    action: _Text = Field(default="", max_length=400)


class _Missed(Form):
    node: str
    at: _LocalTime


class ReportRoutes:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._hub = access.hub

    def table(self) -> list[web.RouteDef]:
        return [
            web.get("/api/report", self.report),
            web.post("/api/report", self.enter),
            web.post("/api/missed", self.add_missed),
            web.post("/api/remove-missed", self.remove_missed),
        ]

    async def report(self, request: web.Request) -> web.Response:
        incident = self._incident(request, queried(request, _Which))
        return web.json_response(report_of(incident, self._hub.settings, self._hub.clock))

    async def enter(self, request: web.Request) -> web.Response:
        account, form = self._access.carer(request), await posted(request, _Entries)
        incident = self._incident(request, form)
        changes = form.model_dump(exclude_unset=True, exclude=set(_Which.model_fields))
        if form.came_at:
            changes["came_at"] = self._in_the_past(form.came_at)
        if changes:
            incident.entries = incident.entries.model_copy(update=changes | {"by": account.name})
            self._save(incident)
        return web.json_response({})

    async def add_missed(self, request: web.Request) -> web.Response:
        account, form = self._access.carer(request), await posted(request, _Missed)
        node, at = self._access.node(request, form.node), self._in_the_past(form.at)
        incident = missed_fall(self._hub, node, at, account.name)
        if not self._access.scope(request).has_record(incident.owner):
            raise web.HTTPForbidden(text=tr("Somebody else lived in that room at the time."))
        self._save(incident)
        return web.json_response({"node": node, "id": incident.id})

    async def remove_missed(self, request: web.Request) -> web.Response:
        account, form = self._access.carer(request), await posted(request, _Which)
        hub, incident = self._hub, self._incident(request, form)
        if incident.ending != MISSED or incident.events:
            raise web.HTTPConflict(text=tr("Only a fall that a carer entered can be removed."))
        hub.incidents.remove(incident)
        text = tr("{name} removed a missed fall from the history.", name=account.name)
        hub.log.add(incident.node, "settings", text, account.name)
        hub.database.commit()
        return web.json_response({})

    def _incident(self, request: web.Request, which: _Which) -> Incident:
        return self._access.incident(request, which.node, which.incident)

    def _in_the_past(self, local: datetime) -> float:
        clock, days = self._hub.clock, self._hub.settings.keep_days
        at = clock.at(local.date(), local.time())
        if not -AGREE_S <= clock.now() - at <= days * DAY_S:
            raise web.HTTPBadRequest(text=tr("Give a time in the last {days} days.", days=days))
        return at

    def _save(self, incident: Incident) -> None:
        self._hub.incidents.save(incident)
        self._hub.database.commit()
