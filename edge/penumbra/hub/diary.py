"""Writes down, for each room, when it was watched and where its person was."""

from dataclasses import dataclass

from penumbra.contract.beds import names_a_bed
from penumbra.contract.messages import Event
from penumbra.hub.clock import Clock
from penumbra.hub.database import Database
from penumbra.hub.residents import owner_now
from penumbra.hub.rooms import Room, Rooms
from penumbra.hub.settings import HubSettings

LONGEST_SPAN_S = 6 * 3600  #: so that a query knows how far back to look
SAMPLE_EVERY_S = 5
_WRITE_EVERY_S = 60  # seldom, for the sake of an SD card
_LONGEST_GAP_S = 60
_FASTEST_PACE = 3  # body heights a second
_PLACES = {"in_room": "up", "resting": "resting", "out_of_view": "out"}
_GROW = "UPDATE spans SET length = ?, walks = ?, summed_pace = ? WHERE node = ? AND start = ?"
ADD_SPAN = """
INSERT OR REPLACE INTO spans (
    node, start, length, walks, summed_pace, sight, place, left_out, resident)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
"""


@dataclass
class _Span:
    start: int
    end: int
    sight: str
    place: str | None
    left_out: str | None  #: why it says nothing of her habits: `company`, `away` or `private`
    walks: int = 0
    summed_pace: float = 0
    stored: bool = False


class Diary:
    def __init__(
        self, settings: HubSettings, clock: Clock, database: Database, rooms: Rooms
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._database = database
        self._rooms = rooms
        self._open: dict[str, _Span] = {}
        self._ended: list[tuple[str, _Span]] = []
        self._written_at = clock.steady()

    def sample(self) -> None:
        """Note each room's state. Sampling bounds what a restless node can make the hub write."""
        now = int(self._clock.now())
        for room in self._rooms:
            state = self._rooms.sight(room), self._place(room), _left_out(room)
            span = self._open.get(room.node)
            if span and 0 <= now - span.end <= _LONGEST_GAP_S:
                span.end = now
                full = now - span.start > LONGEST_SPAN_S - _LONGEST_GAP_S
                if (span.sight, span.place, span.left_out) == state and not full:
                    continue
            if span:
                self._ended.append((room.node, span))
            self._open[room.node] = _Span(now, now, *state)
        if self._clock.steady() - self._written_at >= _WRITE_EVERY_S:
            self.write()

    def on_action(self, node: str, event: Event, age_s: float) -> None:
        """Count a timed walk, unless it comes from a node's outbox after an outage."""
        span, pace = self._open.get(node), event.pace or 0
        if span and 0 < pace < _FASTEST_PACE and age_s <= _LONGEST_GAP_S:
            span.walks, span.summed_pace = span.walks + 1, span.summed_pace + pace

    def end_spans(self) -> None:
        self.write()
        self._open.clear()

    def write(self) -> None:
        self._written_at = self._clock.steady()
        for node, span in [*self._ended, *self._open.items()]:
            key = node, span.start
            growing = length, *_ = span.end - span.start, span.walks, span.summed_pace
            if span.stored:
                # An update, so that a span which was erased meanwhile stays erased.
                self._database.write(("span grown", key), _GROW, *growing, *key)
            elif length and span.sight != "unknown":
                resident = owner_now(self._settings, node).resident
                state = span.sight, span.place, span.left_out, resident
                self._database.write(("span", key), ADD_SPAN, *key, *growing, *state)
                span.stored = True
        self._ended.clear()

    def _place(self, room: Room) -> str | None:
        if not room.status or self._rooms.sight(room) != "watched":
            return None
        presence = room.status.presence
        zone = (presence.zone or "").casefold()
        # Outside any zone, a node says that only of somebody whom it sees in bed.
        is_listed = any(bed.casefold() in zone for bed in self._settings.bed_zones)
        if presence.state == "resting" and (not zone or is_listed or names_a_bed(zone)):
            return "bed"
        return _PLACES.get(presence.state)


def _left_out(room: Room) -> str | None:
    if not (status := room.status):
        return None
    if status.presence.state == "private":
        return "private"
    return "away" if status.mode == "away" else "company" if status.presence.company else None
