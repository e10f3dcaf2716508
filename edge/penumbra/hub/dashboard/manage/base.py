"""What every change by a manager has in common."""

import hashlib
import sqlite3
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated

from aiohttp import web
from pydantic import BeforeValidator

from penumbra.contract.language import tr
from penumbra.hub.accounts import Account, Accounts
from penumbra.hub.core import Hub
from penumbra.hub.dashboard.forms import Form
from penumbra.hub.live_settings import LiveSettings
from penumbra.hub.settings import Contact, Line, Name

_BlankIsNone = BeforeValidator(
    lambda text: (text.strip() or None) if isinstance(text, str) else text
)
OptionalName = Annotated[Name | None, _BlankIsNone]
OptionalLine = Annotated[Line | None, _BlankIsNone]


@dataclass
class Manager:
    """One who is limited to some rooms must be unable to reach beyond them by any change."""

    account: Account
    hub: Hub
    live: LiveSettings

    def __post_init__(self) -> None:
        self.name = self.account.name
        self.scope = self.hub.rooms.scope(self.account.rooms)
        self.accounts = Accounts(self.hub.database.connection)

    @property
    def version(self) -> str:
        """Changes with the settings and the logins, so that a stale page can be refused."""
        state = self.live.content + repr(self.accounts.all()).encode()
        return hashlib.sha256(state).hexdigest()[:16]

    def has_contact(self, contact: Contact) -> bool:
        rooms = self.hub.rooms
        served = [room.node for room in rooms if rooms.selects(contact.rooms, room.node)]
        is_within = contact.rooms and served and all(map(self.scope.has_room, served))
        return self.scope.is_all or bool(is_within)

    def has_names(self, names: tuple[str, ...]) -> bool:
        """Only their own names count: another may come to stand for other rooms or records."""
        return self.scope.is_all or (bool(names) and set(names) <= set(self.account.rooms))

    def require_disk(self) -> None:
        """Without one, the database may be a copy in memory, in which a change would be lost."""
        self.hub.flush()
        if self.hub.database.problem:
            raise sqlite3.OperationalError(self.hub.database.problem)

    def require(self, is_allowed: bool = False) -> None:
        if not (self.scope.is_all or is_allowed):
            raise web.HTTPForbidden(text=tr("Only a manager of all rooms may do this."))


class Change(Form, ABC):
    version: str

    @abstractmethod
    async def make(self, manager: Manager) -> None:
        """Raise `EditError`, and change nothing, if it cannot be made."""
