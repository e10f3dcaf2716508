"""Who has sent a request, and which rooms and records they may see or change."""

from aiohttp import web

from penumbra.contract.language import tr
from penumbra.hub.accounts import Account
from penumbra.hub.allowance import Allowance
from penumbra.hub.core import Hub
from penumbra.hub.dashboard.logins import Logins
from penumbra.hub.incidents import Incident
from penumbra.hub.residents import Scope


def may_see(scope: Scope, incident: Incident) -> bool:
    """An open incident concerns whoever has its room now, whoever it began with."""
    is_here = incident.closed_at is None and scope.has_room(incident.node)
    return is_here or scope.has_record(incident.owner)


class Access:
    def __init__(self, hub: Hub, logins: Logins, cookie: str) -> None:
        self.hub = hub
        self.logins = logins
        self.cookie = cookie
        self._changes = Allowance(30, 1, hub.clock.steady)

    def account(self, request: web.Request) -> Account:
        account = self.logins.account_of(request.cookies.get(self.cookie, ""))
        if account is None:
            raise web.HTTPUnauthorized(text=tr("Log in first."))
        return account

    def carer(self, request: web.Request) -> Account:
        account = self.account(request)
        if account.role == "onlooker":
            raise web.HTTPForbidden(text=tr("Only a carer may do this."))
        if request.method == "POST" and not self._changes.take(account.name):
            raise web.HTTPTooManyRequests(text=tr("Too many requests. Try again in a moment."))
        return account

    def manager(self, request: web.Request) -> Account:
        if self.account(request).role != "manager":
            raise web.HTTPForbidden(text=tr("Only a manager may do this."))
        return self.carer(request)

    def scope(self, request: web.Request) -> Scope:
        return self.hub.rooms.scope(self.account(request).rooms)

    def nodes(self, request: web.Request, name: str) -> list[str]:
        """Return those of the sender's rooms that a name stands for."""
        scopes = self.scope(request), self.hub.rooms.scope([name])
        nodes = [r.node for r in self.hub.rooms if all(each.has_room(r.node) for each in scopes)]
        if not nodes:
            raise web.HTTPNotFound(text=tr("No room has that name."))
        return sorted(nodes)

    def node(self, request: web.Request, node: str) -> str:
        if not (self.hub.rooms.get(node) and self.scope(request).has_room(node)):
            raise web.HTTPNotFound(text=tr("No room has that name."))
        return node

    def incident(self, request: web.Request, node: str, incident_id: str) -> Incident:
        incident = self.hub.incidents.find(node, incident_id)
        if incident is None or not may_see(self.scope(request), incident):
            raise web.HTTPNotFound(text=tr("There is no such alert."))
        return incident
