"""Where the person was last seen, and whether they have been there too long.

A pure state machine: time is handed in.
"""

from dataclasses import dataclass
from datetime import time
from typing import Literal, Protocol

from penumbra.care.follower import Glimpse, Way, is_at_edge
from penumbra.care.state import SavedWait
from penumbra.care.zones import Zone

State = Literal["unknown", "in_room", "resting", "out_of_view", "elsewhere"]

_SETTLED_AFTER_S = 3.0
_BY_THEIR_HAND_S = 4.0
#: Two cameras that see one walk lose sight of it at slightly different times.
_SAME_WALK_S = 3.0
#: Whoever lay down less than this before `up_by` has been up.
_LIE_IN_S = 3600.0
_DAY_S = 86400
#: The last that shows of someone who passes behind a door frame is on the zone's very edge.
_DOOR_FRAME = 0.03
_TOSSING = 0.03  # how far a sleeper may seem to stray from a rest zone
_DOWN_FOR_GOOD_S = 60.0


class Limits(Protocol):
    @property
    def inactivity_after_s(self) -> float: ...
    @property
    def unseen_after_s(self) -> float: ...


@dataclass(frozen=True)
class Place:
    state: State = "unknown"
    zone: str | None = None


IN_ROOM = Place("in_room")


@dataclass
class Wait:
    """Holds elapsed durations, never clock times, so that it means the same after a restart."""

    place: Place = Place()
    last: Glimpse | None = None
    #: Somebody was at home when the node stopped looking, and should turn up.
    expected: bool = False
    still_s: float = 0.0  #: since they were up and moving, or a carer answered for them
    exposed_s: float = 0.0  #: as much of that as they spent in the room, outside any rest zone


@dataclass(frozen=True)
class Overdue:
    reason: Literal["still", "resting", "out_of_view", "not_up", "unseen"]
    zone: str | None = None


class Presence:
    def __init__(self, limits: Limits, saved: SavedWait) -> None:
        self.limits = limits
        self.zones: tuple[Zone, ...] = ()
        self.wait = Wait(
            Place(saved.place.state, saved.place.zone),
            Glimpse(last.box.box(), last.posture, last.stature) if (last := saved.last) else None,
            **saved.model_dump(exclude={"place", "last"}),
        )
        self.local_time: time | None = None  #: None if it is not known
        self.up_t: float | None = None  #: when this camera last saw someone up and moving
        self.moved_t: float | None = None  #: when the person last moved at all
        self._now = 0.0
        self._news_t = 0.0  # another node's sighting counts only if it is later than this
        self._heading = self.wait.place
        self._heading_t = 0.0
        self._placed_by: tuple[Glimpse | None, tuple[Zone, ...]] = None, ()

    @property
    def place(self) -> Place:
        return self.wait.place

    @property
    def needs_clock(self) -> bool:
        return self.local_time is None and any(zone.up_by is not None for zone in self.zones)

    def saved(self) -> SavedWait:
        return SavedWait.model_validate(self.wait)

    @property
    def leaving(self) -> Way | None:
        """The way out at which they were last seen."""
        if self._heading.state != "out_of_view":
            return None
        return "door" if self._heading.zone else "edge"

    def advance(self, t: float) -> None:
        """Let time pass until `t`."""
        elapsed_s = max(t - self._now, 0.0)
        self._now += elapsed_s
        self.wait.still_s += elapsed_s
        if self.place == IN_ROOM:
            self.wait.exposed_s += elapsed_s
        self._reconsider()
        if self.wait.last and self._now - self._heading_t >= _SETTLED_AFTER_S:
            self.wait.place = self._heading

    def see(self, glimpse: Glimpse) -> None:
        if self._drifts_into_rest(glimpse):
            return
        if glimpse.up_and_moving:
            self.up_t = self._now
        if glimpse.up_and_moving or self.wait.last is None:
            self.wait = Wait(IN_ROOM)
            self._heading, self._heading_t = IN_ROOM, self._now
            self._placed_by = None, ()
        if glimpse.up_and_moving or glimpse.certain:
            self._news_t = self._now
        self.wait.last, self.moved_t = glimpse, self._now
        self._reconsider()

    def hear_of(self, age_s: float) -> bool:
        """Another node saw someone up and moving, so long ago. Returns whether that is news."""
        if self._now - age_s <= self._news_t + _SAME_WALK_S:
            return False
        self._news_t = self._now - age_s
        self.wait = Wait(Place("elsewhere"))
        return True

    def lose_sight(self, sign: str) -> None:
        """The picture has just become useless. Whoever was down and still stays where they were."""
        last = self.wait.last
        if last is None or self.moved_t is None or self._now - self.moved_t > _BY_THEIR_HAND_S:
            return
        if self._heading.state != "in_room" or last.posture == "lying":
            return
        # They walk on unseen, or they have put out the lamp to go to bed.
        if last.posture == "standing" or sign == "dark":
            self.wait = Wait(Place("out_of_view"))

    def interrupt(self) -> None:
        """The node was not looking for a while, so the person may be anywhere."""
        zone = self._zone()
        gone_out = zone is not None and zone.kind == "exit" and zone.limit_s is None
        at_home = self.place.state not in ("unknown", "elsewhere") and not gone_out
        self.forget(expected=self.wait.expected or at_home)

    def forget(self, *, expected: bool = False) -> None:
        self.wait, self._news_t = Wait(expected=expected), self._now

    def start_again(self) -> None:
        """A carer has answered for the person, who is still where they were."""
        self.wait.still_s = self.wait.exposed_s = 0.0

    def overdue(self) -> Overdue | None:
        wait = self.wait
        if wait.expected:
            return Overdue("unseen") if wait.still_s >= self.limits.unseen_after_s else None
        if wait.place == IN_ROOM:
            return Overdue("still") if wait.exposed_s >= self.limits.inactivity_after_s else None
        if (zone := self._zone()) is None:
            return None
        if zone.limit_s is not None and wait.still_s >= zone.limit_s:
            return Overdue("resting" if zone.kind == "rest" else "out_of_view", zone.name)
        if zone.up_by is not None and self.local_time is not None:
            late_s = (_seconds(self.local_time) - _seconds(zone.up_by)) % _DAY_S
            if wait.still_s >= late_s + _LIE_IN_S:
                return Overdue("not_up", zone.name)
        return None

    def _drifts_into_rest(self, glimpse: Glimpse) -> bool:
        """Nobody gets from the floor into bed without a change of posture. A cat does."""
        last = self.wait.last
        return (
            self.place == self._heading == IN_ROOM
            and self.wait.exposed_s >= _DOWN_FOR_GOOD_S
            and last is not None
            and last.posture == glimpse.posture != "standing"
            and _place_of(glimpse, self.zones).state == "resting"
        )

    def _zone(self) -> Zone | None:
        return next((zone for zone in self.zones if zone.name == self.place.zone), None)

    def _reconsider(self) -> None:
        last = self.wait.last
        if last is None or self._placed_by == (last, self.zones):
            return
        self._placed_by = last, self.zones
        if (
            heading := _place_of(last, self.zones, (self.place.zone, self._heading.zone))
        ) != self._heading:
            self._heading, self._heading_t = heading, self._now


def _seconds(of_day: time) -> int:
    return of_day.hour * 3600 + of_day.minute * 60 + of_day.second


def _place_of(
    glimpse: Glimpse, zones: tuple[Zone, ...], lately_in: tuple[str | None, ...] = ()
) -> Place:
    """Where the person is if nothing more is seen of them."""
    x, y = glimpse.box.centre
    if glimpse.posture == "standing":
        # A door may be drawn round its frame, or as the floor in front of it.
        points = (x, y), (x, glimpse.box.bottom - 0.05 * glimpse.box.height)
        for point in points:
            for zone in zones:
                if zone.kind == "exit" and zone.contains(point, margin=_DOOR_FRAME):
                    return Place("out_of_view", zone.name)
    for zone in zones:
        margin = _TOSSING if zone.name in lately_in else 0.0
        if zone.kind == "rest" and zone.contains((x, y), margin):
            return Place("resting", zone.name)
    if glimpse.posture == "standing" and is_at_edge(glimpse.box):
        return Place("out_of_view")
    return IN_ROOM
