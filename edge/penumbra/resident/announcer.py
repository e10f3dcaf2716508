"""Decides what the resident is told, and when. A pure state machine: time is handed in."""

from collections.abc import Sequence
from dataclasses import dataclass

from penumbra.care import OpenIncident
from penumbra.contract.event_types import STARTS_RINGING
from penumbra.contract.events import Event
from penumbra.contract.situations import wording_of

_ASK_AFTER_S = 2.0  # a suspicion that ends sooner is not worth waking anyone for
_UNREACHABLE_AFTER_S = 10.0
_SLOWER_AFTER_REPEATS, _SLOWER_BY = 30, 5
_ASKING = ("ask", "ask_with_button")


@dataclass(frozen=True)
class Sentence:
    key: str  #: in the language files
    name: str | None = None  #: a carer's


class Announcer:
    """Chooses what is said to the resident, and when.

    Speaks of the room as a whole, so that two incidents never contradict each other.
    """

    def __init__(self, repeat_s: float, *, has_button: bool, paused: bool) -> None:
        self._repeat_s = repeat_s
        self._ask = Sentence("ask_with_button" if has_button else "ask")
        self._paused = paused
        self._first_seen: dict[str, float] = {}  # each open incident
        self._carer: str | None = None
        self._answered: set[str] = set()  # those that were open at the last acknowledgement
        self._undelivered_since: float | None = None
        self._told: Sentence | None = None
        self._told_t = 0.0
        self._repeats = 0

    def about_mode(self, *, paused: bool) -> Sentence | None:
        was_paused, self._paused = self._paused, paused
        return None if paused == was_paused else Sentence("paused" if paused else "resumed")

    def about_incidents(
        self,
        t: float,
        incidents: Sequence[OpenIncident],
        events: Sequence[Event] = (),
        *,
        undelivered: bool = False,
    ) -> Sentence | None:
        """Return what is new or due again. `undelivered`: an alert still waits for the broker."""
        self._note(t, incidents, events, undelivered)
        kinds = {event.event_type for event in events}
        by_resident = any(event.details.get("reason") == "resident" for event in events)
        before, now = self._told, self._sentence(t, incidents)
        if now is None:
            self._told = None
            if any(e.event_type == "question" and e.details["about"] == "all_well" for e in events):
                return self._ask
            if before is None:
                return Sentence("cancelled") if by_resident else None
            return Sentence("cancelled" if before.key in _ASKING else "closed")
        if "resident_all_right" in kinds:
            self._told, self._told_t = now, t
            return self.after_all_right()
        if now != before or kinds.intersection(STARTS_RINGING):
            self._told, self._told_t, self._repeats = now, t, 0
            return now
        slower = _SLOWER_BY if self._repeats >= _SLOWER_AFTER_REPEATS else 1
        if t - self._told_t < self._repeat_s * slower:
            return None
        self._told_t, self._repeats = t, self._repeats + 1
        return Sentence("still_calling") if now.key == "calling" else now

    def again(self) -> Sentence:
        """Answer a further press for help."""
        return self._told or Sentence("calling")

    def after_all_right(self) -> Sentence:
        if self._told is None:
            return Sentence("nothing_open")
        return self._told if self._told.key == "unreachable" else Sentence("passed_on")

    def _note(
        self, t: float, incidents: Sequence[OpenIncident], events: Sequence[Event], waits: bool
    ) -> None:
        self._first_seen = {each.id: self._first_seen.get(each.id, t) for each in incidents}
        if not any(each.acknowledged for each in incidents):
            self._carer = None
        for event in events:
            if event.event_type == "acknowledged":
                self._answered = set(self._first_seen)
                self._carer = event.details.get("by") or self._carer
        if not (waits and any(each.confirmed for each in incidents)):
            self._undelivered_since = None
        elif self._undelivered_since is None:
            self._undelivered_since = t

    def _sentence(self, t: float, incidents: Sequence[OpenIncident]) -> Sentence | None:
        confirmed = [each for each in incidents if each.confirmed or each.acknowledged]
        if any(each.acknowledged and self._answers(each, confirmed[-1]) for each in confirmed):
            return Sentence("name_on_the_way" if self._carer else "on_the_way", self._carer)
        if confirmed:
            since = self._undelivered_since
            if since is not None and t - since >= _UNREACHABLE_AFTER_S:
                return Sentence("unreachable")
            wordings = (wording_of(each.situation) for each in confirmed)
            return Sentence(max(wordings, key=lambda each: each.rank).spoken)
        # One suspicion that follows another must not sound like an all-clear.
        stands = any(t - seen_t >= _ASK_AFTER_S for seen_t in self._first_seen.values())
        return self._ask if stands or (incidents and self._told) else None

    def _answers(self, acknowledged: OpenIncident, newest: OpenIncident) -> bool:
        """Whoever comes for one incident comes for all that were open then, but not a later one."""
        return acknowledged is newest or newest.id in self._answered
