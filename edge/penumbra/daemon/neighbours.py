"""The other nodes of one home. Each says how long ago it saw somebody up and moving.

An age needs no clocks to agree, and a repeat of it makes up for what an outage lost.
"""

import math
import unicodedata
from collections import deque

from pydantic import ValidationError

from penumbra.care.commands import PeerSighting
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
        self._sighting = ""
        self._heard: deque[str] = deque(maxlen=_REMEMBERED_SIGHTINGS)

    def take(self) -> list[PeerSighting]:
        """What the others have said since the last call."""
        sightings = []
        for payload in self._link.overheard():
            try:
                seen = Seen.model_validate_json(payload)
            except ValidationError:
                continue
            if (
                seen.sighting is None
                or seen.age_s is None
                or _folded(seen.home) != _folded(self._home)
            ):
                continue
            # A repeat that the network held up would pass for a later sighting.
            if repeat := seen.sighting in self._heard:
                self._heard.remove(seen.sighting)
            self._heard.append(seen.sighting)
            sightings.append(PeerSighting(seen.age_s, seen.gone_out, repeat))
        return sightings

    def tell(self, result: Result) -> None:
        now, up_t = result.t, result.status.up_t
        if up_t is None:
            return
        is_news = up_t > self._told_t
        if now - self._told_t >= (_TELL_NEWS_EVERY_S if is_news else _REPEAT_EVERY_S):
            self._told_t = now
            if is_news:
                self._sighting = new_id("s")
            seen = Seen.model_construct(
                home=self._home,
                sighting=self._sighting,
                age_s=round(now - up_t, 1),
                gone_out=result.status.gone_out,
            )
            self._link.mention(seen.encoded())
