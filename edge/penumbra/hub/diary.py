"""Writes down, for each room, when it was watched and where its person was."""

from dataclasses import dataclass

from penumbra.hub.clock import Clock
from penumbra.hub.database import Database
from penumbra.hub.residents import owner_now
from penumbra.hub.rooms import Room, Rooms
from penumbra.hub.settings import HubSettings

LONGEST_SPAN_S = 6 * 3600  #: so that a query knows how far back to look
SAMPLE_EVERY_S = 5
_WRITE_EVERY_S = 60  # seldom, for the sake of an SD card
_LONGEST_GAP_S = 60
_PLACES = {"in_room": "up", "resting": "resting", "out_of_view": "out"}


@dataclass
class _Span:
    start: int
    end: int
    sight: str
    place: str | None
    stored: bool = False


class Diary:
    def __init__(
        self, settings: HubSettings, clock: Clock, database: Database, rooms: Rooms
    ) -> None:
        self._beds = [name.casefold() for name in settings.bed_zones]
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
            state = self._rooms.sight(room), self._place(room)
            span = self._open.get(room.node)
            if span and 0 <= now - span.end <= _LONGEST_GAP_S:
                span.end = now
                full = now - span.start > LONGEST_SPAN_S - _LONGEST_GAP_S
                if (span.sight, span.place) == state and not full:
                    continue
            if span:
                self._ended.append((room.node, span))
            self._open[room.node] = _Span(now, now, *state)
        if self._clock.steady() - self._written_at >= _WRITE_EVERY_S:
            self.write()

    def write(self) -> None:
        self._written_at = self._clock.steady()
        for node, span in [*self._ended, *self._open.items()]:
            key, length = (node, span.start), span.end - span.start
            if span.stored:
                # An update, so that a span which was erased meanwhile stays erased.
                sql = "UPDATE spans SET length = ? WHERE node = ? AND start = ?"
                self._database.write(("span grown", key), sql, length, *key)
            elif length and span.sight != "unknown":
                sql = "INSERT OR REPLACE INTO spans VALUES (?, ?, ?, ?, ?, ?)"
                state = span.sight, span.place, owner_now(self._settings, node).resident
                self._database.write(("span", key), sql, *key, length, *state)
                span.stored = True
        self._ended.clear()

    def _place(self, room: Room) -> str | None:
        if not room.status or self._rooms.sight(room) != "watched":
            return None
        presence = room.status.presence
        zone = (presence.zone or "").casefold()
        if presence.state == "resting" and any(bed in zone for bed in self._beds):
            return "bed"
        return _PLACES.get(presence.state)
