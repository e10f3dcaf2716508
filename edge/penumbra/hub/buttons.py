"""The codes behind a notification's buttons.

Each is random, stands for one contact, one action and the incidents or rooms that its message
named, and works once. An alert's expires 12 hours after it was last sent, or after the hub's start.
Any other lasts from one weekly test to the next.
"""

import secrets
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from penumbra.hub.clock import DAY_S, Clock
from penumbra.hub.database import Database, Records
from penumbra.hub.incidents import Action
from penumbra.hub.wishes import Wish

_LIFE_S, _WISH_LIFE_S = DAY_S / 2, 8 * DAY_S
_MOST_WISHES = 50  # for one contact
#: The buttons that give a time of arrival, with its seconds.
ARRIVALS = {"in_10_min": 600, "in_30_min": 1800}


class Button(BaseModel):
    contact: str
    subjects: list[str] = []  #: incidents' keys, or a test's
    action: Action | Literal["wish"]
    eta_s: float | None = None
    wish: Wish | None = None
    answered: list[str] = []  #: those of its subjects to which somebody else is on the way


class Buttons:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._clock = clock
        self._buttons = Records(database, "buttons", Button)
        self._sent_at = dict.fromkeys(self._buttons, clock.steady())

    def make(self, contact: str, subjects: Iterable[str], keys: Iterable[str]) -> dict[str, str]:
        """Return a code for each key, which is an action or one of `ARRIVALS`."""
        fields, codes = {"contact": contact, "subjects": sorted(subjects)}, {}
        for key in keys:
            meaning = {"action": "acknowledge" if key in ARRIVALS else key}
            button = Button.model_validate(fields | meaning | {"eta_s": ARRIVALS.get(key)})
            codes[key] = self._code_of(button)
        return codes

    def make_for(self, contact: str, wish: Wish) -> str:
        own = [c for c, each in self._buttons.items() if each.wish and each.contact == contact]
        if len(own) >= _MOST_WISHES:
            self.use_up(min(own, key=self._sent_at.__getitem__))
        return self._code_of(Button(contact=contact, action="wish", wish=wish))

    def _code_of(self, button: Button) -> str:
        """A button that is still in force keeps its code, so that tries do not pile them up."""
        known = (code for code, each in self._buttons.items() if each == button and self.find(code))
        if (code := next(known, None)) is None:
            self._buttons[code := secrets.token_urlsafe(18)] = button
        self._sent_at[code] = self._clock.steady()
        return code

    def find(self, code: str) -> Button | None:
        if (button := self._buttons.get(code)) is None:
            return None
        life_s = _WISH_LIFE_S if button.wish else _LIFE_S
        return button if self._clock.steady() - self._sent_at[code] < life_s else None

    def is_awaited(self, code: str) -> bool:
        """Tell whether it is in force, and nobody else has answered in its place."""
        button = self.find(code)
        return button is not None and not set(button.subjects) <= set(button.answered)

    def holders(self) -> set[str]:
        """Return the contacts who have a button to press."""
        return {button.contact for button in self._buttons.values()}

    def note_answered(self, subject: str) -> None:
        """The others' buttons stay in force, since a second person may set off too."""
        for code, button in self._buttons.items():
            if button.action == "acknowledge" and subject in {*button.subjects} - {
                *button.answered
            }:
                answered = [*button.answered, subject]
                self._buttons[code] = button.model_copy(update={"answered": answered})

    def withdraw(
        self, subject: str, action: Action | None = None, contact: str | None = None
    ) -> None:
        for code, button in self._buttons.items():
            is_meant = action in (None, button.action) and contact in (None, button.contact)
            if subject in button.subjects and is_meant:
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
