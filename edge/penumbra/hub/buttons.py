"""The codes behind a notification's buttons.

Each is random, stands for one contact, one action and the incidents that its message named, and
works once. It expires 12 hours after it was last sent, or after the hub's start.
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
    subjects: list[str]  #: incidents' keys, or a test's
    action: Action


class Buttons:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._clock = clock
        self._buttons = Records(database, "buttons", Button)
        self._sent_at = dict.fromkeys(self._buttons, clock.steady())

    def make(
        self, contact: str, subjects: Iterable[str], actions: Iterable[Action]
    ) -> dict[Action, str]:
        """A button that is still in force keeps its code, so that tries do not pile them up."""
        keys, codes = sorted(subjects), {}
        known = {
            button.action: code
            for code, button in self._buttons.items()
            if button.contact == contact and button.subjects == keys and self.find(code)
        }
        for action in actions:
            code = codes[action] = known.get(action) or secrets.token_urlsafe(18)
            self._sent_at[code] = self._clock.steady()
            if action not in known:
                self._buttons[code] = Button(contact=contact, subjects=keys, action=action)
        return codes

    def find(self, code: str) -> Button | None:
        button = self._buttons.get(code)
        return button if button and self._clock.steady() - self._sent_at[code] < _LIFE_S else None

    def holders(self) -> set[str]:
        """Return the contacts who have a button to press."""
        return {button.contact for button in self._buttons.values()}

    def withdraw(self, subject: str, action: Action | None = None) -> None:
        for code, button in self._buttons.items():
            if subject in button.subjects and action in (None, button.action):
                if others := [each for each in button.subjects if each != subject]:
                    self._buttons[code] = button.model_copy(update={"subjects": others})
                else:
                    self.use_up(code)

    def withdraw_from(self, contact: str) -> None:
        for code, button in self._buttons.items():
            if button.contact == contact:
                self.use_up(code)

    def use_up(self, code: str) -> None:
        del self._buttons[code], self._sent_at[code]

    def drop_expired(self) -> None:
        for code in self._buttons:
            if not self.find(code):
                self.use_up(code)
