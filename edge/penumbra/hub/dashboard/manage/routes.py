"""The routes of the Manage tab."""

import asyncio
import io
import sqlite3
from functools import partial

import segno
from aiohttp import web

from penumbra.contract.language import tr
from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.allowance import Allowance
from penumbra.hub.dashboard.access import Access
from penumbra.hub.dashboard.forms import Form, posted, queried
from penumbra.hub.dashboard.manage import contacts, home, logins
from penumbra.hub.dashboard.manage.base import Change, Manager
from penumbra.hub.dashboard.manage.overview import overview
from penumbra.hub.live_settings import EditError, LiveSettings
from penumbra.hub.outbox import Pending, Urgency
from penumbra.hub.routine import TEST
from penumbra.hub.settings import Contact

_CHANGES: dict[str, type[Change]] = {
    "contact": contacts.SaveContact,
    "hours": contacts.SetHours,
    "move-contact": contacts.MoveContact,
    "remove-contact": contacts.RemoveContact,
    "home": home.SaveHome,
    "room": home.SaveRoom,
    "rename": home.RenameResident,
    "login": logins.SaveLogin,
    "remove-login": logins.RemoveLogin,
}


class _Named(Form):
    name: str
    version: str = ""  #: only so that a browser fetches a picture anew


class ManageRoutes:
    def __init__(self, access: Access, live: LiveSettings) -> None:
        self._access = access
        self._hub = access.hub
        self._live = live
        self._tests = Allowance(5, 300, access.hub.clock.steady)

    def table(self) -> list[web.RouteDef]:
        return [
            web.get("/api/manage", self.show),
            web.get("/api/manage/code", self.code),
            web.post("/api/manage/test", self.test),
            *(web.post(f"/api/manage/{k}", partial(self.change, c)) for k, c in _CHANGES.items()),
        ]

    async def show(self, request: web.Request) -> web.Response:
        return web.json_response(overview(self._manager(request)))

    async def change(self, form: type[Change], request: web.Request) -> web.Response:
        change = await posted(request, form)
        # A browser that leaves must not stop it between the file and the hub.
        return await asyncio.shield(self._make(change, request))

    async def _make(self, change: Change, request: web.Request) -> web.Response:
        async with self._live.turn:
            manager = self._manager(request)
            if change.version != manager.version:
                text = tr(
                    "Something has changed meanwhile, so nothing was saved. Please start again."
                )
                raise web.HTTPPreconditionFailed(text=text)
            try:
                await change.make(manager)
            except EditError as error:
                raise web.HTTPConflict(text=str(error)) from None
            except sqlite3.Error:
                text = tr("The hub cannot write to its disk. Nothing was saved.")
                raise web.HTTPServiceUnavailable(text=text) from None
        return web.json_response({})

    async def code(self, request: web.Request) -> web.Response:
        """Draw the QR code that subscribes a phone to a contact's topic."""
        manager = self._manager(request)
        manager.require()
        if not (address := _contact(manager, queried(request, _Named).name).ntfy):
            raise web.HTTPNotFound
        picture = io.BytesIO()
        segno.make(NtfyTopic.parse(address).app_link, micro=False).save(picture, "png", scale=8)
        return web.Response(body=picture.getvalue(), content_type="image/png")

    async def test(self, request: web.Request) -> web.Response:
        """Ring one contact, on duty or not, as a test from one of their rooms would."""
        name, rooms = (await posted(request, _Named)).name, self._hub.rooms
        contact = _contact(self._manager(request), name)
        node = next((r.node for r in rooms if rooms.selects(contact.rooms, r.node)), None)
        if node is None:
            raise web.HTTPConflict(text=tr("This contact has no room yet."))
        if not self._tests.take(name):
            raise web.HTTPTooManyRequests(text=tr("Too many requests. Try again in a moment."))
        test = Pending(subject=TEST + node, urgency=Urgency.RING, kind="test", node=node)
        self._hub.outbox.send(name, test)
        return web.json_response({})

    def _manager(self, request: web.Request) -> Manager:
        return Manager(self._access.manager(request), self._hub, self._live)


def _contact(manager: Manager, name: str) -> Contact:
    try:
        return contacts.contact_named(manager, name)
    except EditError as error:
        raise web.HTTPNotFound(text=str(error)) from None
