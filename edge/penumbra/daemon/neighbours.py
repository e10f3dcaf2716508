"""The other nodes of one home. Each says how long ago it saw somebody up and moving.

An age needs no clocks to agree, and a repeat of it makes up for what an outage lost.
"""

import math
import unicodedata
from collections import deque
from typing import Any, get_args

from pydantic import ValidationError

from penumbra.care.commands import BackState, PeerSighting, PeerVisit
from penumbra.contract.events import new_id
from penumbra.contract.fields import printable
from penumbra.contract.messages import Seen
from penumbra.link.session import Link
from penumbra.pipeline import Result

_TELL_NEWS_EVERY_S = 1.0
_REPEAT_EVERY_S = 30.0
_REMEMBERED_SIGHTINGS = 1000


def _folded(home: str) -> str:
    """Typed once for each node, so case, spaces and the kind of apostrophe must not part them."""
    return "".join(
        filter(str.isalnum, unicodedata.normalize("NFKC", home).casefold())
    ) or printable(home)


class Neighbours:
    def __init__(self, home: str, link: Link) -> None:
        self._home = home
        self._link = link
        self._told_t = -math.inf
        self._told_back: str | None = None
        self._sighting: str | None = None
        self._heard: deque[str] = deque(maxlen=_REMEMBERED_SIGHTINGS)

    def take(self) -> list[PeerSighting | PeerVisit]:
        """What the others have said since the last call."""
        said: list[PeerSighting | PeerVisit] = []
        for payload in self._link.overheard():
            try:
                seen = Seen.model_validate_json(payload)
            except ValidationError:
                continue
            if _folded(seen.home) != _folded(self._home):
                continue
            if seen.sighting is not None and seen.age_s is not None:
                # A repeat that the network held up would pass for a later sighting.
                if repeat := seen.sighting in self._heard:
                    self._heard.remove(seen.sighting)
                self._heard.append(seen.sighting)
                said.append(PeerSighting(seen.age_s, seen.gone_out, repeat))
            back = next((each for each in get_args(BackState) if each == seen.back), None)
            if seen.in_sight or back:
                said.append(PeerVisit(seen.in_sight, back, seen.back_age_s))
        return said

    def tell(self, result: Result) -> None:
        now, up_t, visit = result.t, result.status.up_t, result.status.visit
        if up_t is None and visit is None:
            return
        is_news, back = up_t is not None and up_t > self._told_t, visit.back if visit else None
        wait_s = _TELL_NEWS_EVERY_S if is_news else _REPEAT_EVERY_S
        if now - self._told_t >= wait_s or back != self._told_back:
            self._told_t, self._told_back = now, back
            if is_news:
                self._sighting = new_id("s")
            fields: dict[str, Any] = {
                "home": self._home,
                "sighting": self._sighting,
                "age_s": None if up_t is None else round(now - up_t, 1),
                "gone_out": result.status.gone_out,
            }
            if visit:
                fields |= {"in_sight": visit.in_sight, "back": back}
                fields["back_age_s"] = round(visit.age_s, 1)
            self._link.mention(Seen.model_construct(**fields).encoded())
