"""The other nodes of one home. Each says how long ago it saw somebody up and moving.

An age needs no clocks to agree, and a repeat of it makes up for what an outage lost.
"""

import math

from pydantic import BaseModel, Field, ValidationError

from penumbra.care.vigil import Vigil
from penumbra.events import Event
from penumbra.link.session import Link

_TELL_NEWS_EVERY_S = 1.0
_REPEAT_EVERY_S = 30.0


class Seen(BaseModel):
    home: str
    age_s: float = Field(ge=0, allow_inf_nan=False)


class Neighbours:
    def __init__(self, home: str, link: Link, vigil: Vigil) -> None:
        self._home = home
        self._link = link
        self._vigil = vigil
        self._told_t = -math.inf

    def exchange(self, now: float) -> list[Event]:
        """Returns the events that their news brings about."""
        self._tell(now)
        events = []
        for payload in self._link.overheard():
            try:
                seen = Seen.model_validate_json(payload)
            except ValidationError:
                continue
            if seen.home == self._home:
                events += self._vigil.hear_of(seen.age_s)
        return events

    def _tell(self, now: float) -> None:
        up_t = self._vigil.presence.up_t
        if up_t is None:
            return
        if now - self._told_t >= (_TELL_NEWS_EVERY_S if up_t > self._told_t else _REPEAT_EVERY_S):
            self._told_t = now
            seen = Seen(home=self._home, age_s=round(now - up_t, 1))
            self._link.mention(seen.model_dump_json().encode())
