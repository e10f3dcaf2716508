"""What is known of each node just now."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from penumbra.contract.messages import Config, Event, Health, Seen, Status
from penumbra.hub.clock import Clock
from penumbra.hub.database import Database, Records
from penumbra.hub.payloads import Availability, Report, Thumbnail
from penumbra.hub.residents import Owner, Residents, Scope, owner_now, scope_of
from penumbra.hub.settings import HubSettings

_log = logging.getLogger(__name__)

MOST_ROOMS = 5000
SILENT_AFTER_S = 45  #: a node sends its health every 10 s
_AWAITED_S = 30  # for a room's first status after the hub's start
_REPLAY_S = 3  # for retained messages to arrive on a new link


class KnownNode(BaseModel):
    home: str | None = None  #: as the node names it


@dataclass
class Room:
    """Its times are on the steady clock."""

    node: str
    heard_at: float
    available: bool | None = None
    is_live: bool = False  #: whether it has spoken on this link, beyond what the broker retained
    status: Status | None = None
    status_at: float = 0.0
    health: Health | None = None
    clock_offset: float | None = None  #: the node's clock less the steady one, if its health says
    config: dict[str, Any] | None = None
    config_at: float = 0.0
    thumbnail: Thumbnail | None = None
    thumbnail_is_replay: bool = False


class Rooms:
    def __init__(self, settings: HubSettings, database: Database, clock: Clock) -> None:
        self.linked = False  #: to the broker
        self._settings = settings
        self._clock = clock
        self._started_at = clock.steady()
        # Remembered, so that a node which is gone after a power cut is missed.
        self._known = Records(database, "nodes", KnownNode)
        self._rooms: dict[str, Room] = {}
        self.residents = Residents(settings, database, clock)
        self.follow_settings()

    def follow_settings(self) -> None:
        """Take in the rooms and residents that are listed. One that was never heard may go."""
        heard = [room.node for room in self if room.status]
        nodes = [*(room.node for room in self._settings.rooms), *self._known, *heard]
        self._rooms = {n: self._rooms.get(n) or Room(n, self._clock.steady()) for n in nodes}
        for node in self._rooms:
            self.residents.move_in(node)

    def __iter__(self) -> Iterator[Room]:
        return iter(self._rooms.values())

    def get(self, node: str) -> Room | None:
        return self._rooms.get(node)

    def admit(self, node: str) -> Room | None:
        """Find or add the node's room. None if there are too many."""
        if node not in self._rooms:
            if len(self._rooms) >= MOST_ROOMS:
                return None
            self._rooms[node] = Room(node, self._clock.steady())
            self._known[node] = KnownNode()
            self.residents.move_in(node)
            if len(self._rooms) == MOST_ROOMS:
                _log.error("There are %d nodes. Any further one is ignored", MOST_ROOMS)
        return self._rooms[node]

    def forget(self, node: str) -> None:
        self._known.pop(node, None)
        if all(room.node != node for room in self._settings.rooms):
            self._rooms.pop(node, None)

    def start_afresh(self) -> None:
        """Believe no node to be there until the new link says so."""
        for room in self:
            room.available, room.is_live, room.heard_at = None, False, self._clock.steady()

    def update(self, room: Room, report: Report) -> None:
        now = self._clock.steady()
        if not report.retained:
            room.heard_at, room.is_live = now, True
        match report.payload:
            case Availability(online=online):
                room.available = bool(online)
            case Status() as status if not report.retained or status != room.status:
                room.status, room.status_at = status, now
            case Health() as health:
                room.health = health
                room.clock_offset = health.time.timestamp() - now if health.time else None
            case Config() as config if config.to_json() != room.config:
                room.config, room.config_at = config.to_json(), now
            case Thumbnail() as thumbnail:
                room.thumbnail = thumbnail if thumbnail.png else None
                room.thumbnail_is_replay = report.retained
            case Seen(home=home) if self._known.get(room.node) != KnownNode(home=home):
                self._known[room.node] = KnownNode(home=home)

    def age_s(self, room: Room, event: Event) -> float:
        """Return how long ago it happened, at least. A wrong clock still measures that."""
        if event.time_trusted and self._clock.is_trusted():
            return max(0, self._clock.now() - event.time.timestamp())
        if room.clock_offset is None:
            return 0
        return max(0, self._clock.steady() + room.clock_offset - event.time.timestamp())

    def is_awaited(self, node: str) -> bool:
        room = self._rooms.get(node)
        return not (room and room.status) and self.is_starting()

    def is_starting(self) -> bool:
        return self._clock.steady() - self._started_at < _AWAITED_S

    def is_online(self, room: Room) -> bool:
        available = room.is_live if room.available is None else room.available
        return self.linked and available and not self.silent_s(room)

    def silent_s(self, room: Room) -> float:
        """Return for how long a node has sent no health, or 0 if that is not yet odd."""
        quiet_s = self._clock.steady() - room.heard_at
        return quiet_s if room.health and quiet_s > SILENT_AFTER_S else 0

    def sight(self, room: Room) -> str:
        """Return unknown, offline, paused, blind or watched."""
        if self.linked and not self.is_online(room):
            is_early = room.available is None and self._clock.steady() - room.heard_at < _REPLAY_S
            return "unknown" if is_early else "offline"
        # A broker that has crashed may still retain `online` for a node that has died. Its next
        # health settles that, unless none gets through, as over a bridge that leaves it out.
        if not (self.linked and room.status) or (room.health and not room.is_live):
            return "unknown"
        if room.status.mode == "paused":
            return "paused"
        return "blind" if room.status.blind else "watched"

    def troubles(self, room: Room) -> list[str]:
        """Return `broker`, or `offline`, or any of `blind` and `fault:NAME`."""
        if not self.is_online(room):
            return ["offline" if self.linked else "broker"]
        faults = {fault for each in (room.status, room.health) if each for fault in each.faults}
        blind = ["blind"] if self.sight(room) == "blind" else []
        return blind + [f"fault:{fault}" for fault in sorted(faults)]

    def selects(self, names: Sequence[str], node: str) -> bool:
        """Tell whether a contact's `rooms` hold the node."""
        return self._settings.selects(names, node, self._rooms)

    def scope(self, names: Sequence[str]) -> Scope:
        return scope_of(names, self._settings, self._rooms, self.residents.stays() if names else ())

    def home_of(self, node: str, person: str | None = None) -> str:
        """Name the rooms that share a timeline: by their person, or else as the nodes do."""
        known, settings = self._known.get(node), self._settings
        person = settings.person_in(node) if person is None else person
        return person or (known and known.home) or settings.room_name(node)

    def homes(self, *, former_too: bool = False) -> dict[str, list[Owner]]:
        """Return whose records each home has, or ever had, also in rooms that are forgotten."""
        stays = self.residents.stays() if former_too else []
        names = {Owner(stay.node, stay.resident or ""): stay.name for stay in stays}
        for node in self._rooms:
            names[owner_now(self._settings, node)] = self._settings.person_in(node) or ""
        spelling = {owner.resident: name for owner, name in names.items()}
        homes: dict[str, list[Owner]] = {}
        for owner in sorted(names):
            homes.setdefault(self.home_of(owner.node, spelling[owner.resident]), []).append(owner)
        return homes
