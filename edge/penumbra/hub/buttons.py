"""The codes behind a notification's buttons.

Each is random, stands for one contact, incident and action, works once, and expires.
"""

import secrets
from collections.abc import Iterable

from pydantic import BaseModel

from penumbra.hub.clock import DAY_S, Clock
from penumbra.hub.database import Database, Records
from penumbra.hub.incidents import Action

_LIFE_S = DAY_S / 2


class Button(BaseModel):
    contact: str
    subject: str  #: an incident's key, or a test's
    action: Action
    made_at: float


class Buttons:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._clock = clock
        self._buttons = Records(database, "buttons", Button)

    def make(self, contact: str, subject: str, actions: Iterable[Action]) -> dict[Action, str]:
        codes = {action: secrets.token_urlsafe(18) for action in actions}
        for action, code in codes.items():
            self._buttons[code] = Button(
                contact=contact, subject=subject, action=action, made_at=self._clock.now()
            )
        return codes

    def find(self, code: str) -> Button | None:
        button = self._buttons.get(code)
        return button if button and self._clock.now() - button.made_at < _LIFE_S else None

    def withdraw(self, subject: str, action: Action | None = None) -> None:
        for code, button in self._buttons.items():
            if button.subject == subject and action in (None, button.action):
                del self._buttons[code]

    def use_up(self, code: str) -> None:
        del self._buttons[code]

    def drop_expired(self) -> None:
        for code in self._buttons:
            if not self.find(code):
                del self._buttons[code]
