"""Changes to who may log in."""

import asyncio

from pydantic import Field

from penumbra.contract.language import tr
from penumbra.hub.accounts import LONGEST_PASSWORD, SHORTEST_PASSWORD, Account, Role, hashed
from penumbra.hub.dashboard.manage.base import Change, Manager
from penumbra.hub.live_settings import EditError
from penumbra.hub.settings import Name
from penumbra.hub.settings_changes import signed


def _login_named(manager: Manager, name: str) -> Account:
    account = manager.accounts.find(name)
    if account is None or not manager.has_names(account.rooms):
        raise EditError(tr("There is no such login."))
    return account


def _keep_a_manager(manager: Manager, name: str) -> None:
    if manager.accounts.is_last_manager(name):
        raise EditError(tr("The last manager of all rooms has to stay. Add another first."))


def _log(manager: Manager, sentence: str) -> None:
    manager.hub.log.add("", "settings", signed(sentence, manager.name), manager.name)
    manager.hub.database.commit()


class SaveLogin(Change):
    is_new: bool
    name: Name
    role: Role
    rooms: tuple[Name, ...] = ()
    #: None keeps the password, and the sessions that are open.
    password: str | None = Field(None, min_length=SHORTEST_PASSWORD, max_length=LONGEST_PASSWORD)

    async def make(self, manager: Manager) -> None:
        manager.require(manager.has_names(self.rooms))
        if self.is_new and manager.accounts.find(self.name):
            raise EditError(tr("That name is already in use."))
        old = None if self.is_new and self.password else _login_named(manager, self.name)
        name, password = (old.name, old.password_hash) if old else (self.name, "")
        if self.password:
            password = await asyncio.to_thread(hashed, self.password)
        account = Account(name, self.role, self.rooms, password)
        if not account.manages_all:
            _keep_a_manager(manager, name)
        manager.require_disk()
        manager.accounts.put(account)
        if old:
            _log(manager, tr("The login of {name} has changed.", name=name))
        else:
            _log(manager, tr("{name} now has a login.", name=name))


class RemoveLogin(Change):
    name: str

    async def make(self, manager: Manager) -> None:
        name = _login_named(manager, self.name).name
        _keep_a_manager(manager, name)
        manager.require_disk()
        manager.accounts.remove(name)
        _log(manager, tr("{name} no longer has a login.", name=name))
