"""Where the person was last seen, and whether they have been there too long.

A pure state machine: time is handed in.
"""

from dataclasses import dataclass
from typing import Literal

from penumbra.care.commands import PeerSighting
from penumbra.care.deadlines import Deadlines, Overdue
from penumbra.care.follower import PersonEstimate
from penumbra.care.state import SavedWait
from penumbra.care.zones import Zone
from penumbra.common.geometry import Box

State = Literal["unknown", "in_room", "resting", "out_of_view", "elsewhere"]

_SETTLED_AFTER_S = 3.0
_BY_THEIR_HAND_S = 4.0
#: Two cameras that see one walk lose sight of it at slightly different times.
_SAME_WALK_S = 3.0
_PEER_SILENT_S = 300.0
#: The last that shows of someone who passes behind a door frame is on the zone's very edge.
_DOOR_FRAME = 0.03
_TOSSING = 0.03  # how far a sleeper may seem to stray from a rest zone
_TOUCHING = 0.06  # some cameras have a black border
_EDGE_BAND = 0.3


@dataclass(frozen=True)
class Place:
    state: State = "unknown"
    zone: str | None = None


IN_ROOM = Place("in_room")


@dataclass
class Wait:
    place: Place = Place()
    last: PersonEstimate | None = None
    #: Somebody was at home when the node stopped looking, and should turn up.
    expected: bool = False
    absent: bool = False  #: they have gone out, so nobody is waited for
    still_s: float = 0.0  #: since they were up and moving, or a carer answered for them
    exposed_s: float = 0.0  #: as much of that as they spent in the room, outside any rest zone
    left_bed: str | None = None  #: the zone that they got up from in the night
    out_of_bed_s: float = 0.0


class Presence:
    def __init__(self, deadlines: Deadlines, saved: SavedWait) -> None:
        self.deadlines = deadlines
        self.zones: tuple[Zone, ...] = ()
        last = saved.last
        self.wait = Wait(
            Place(saved.place.state, saved.place.zone),
            PersonEstimate(last.box.box(), last.posture, last.stature, at_rest=last.at_rest)
            if last
            else None,
            **saved.model_dump(exclude={"place", "last"}),
        )
        self.up_t: float | None = None  #: when this camera last saw someone up and moving
        self.moved_t: float | None = None  #: when the person last moved at all
        self._now = 0.0
        self._news_t = 0.0  # another node's sighting counts only if it is later than this
        self._peer_t = 0.0
        self._heading = self.wait.place
        self._heading_t = 0.0
        self._placed_by: tuple[PersonEstimate | None, tuple[Zone, ...]] = None, ()

    @property
    def place(self) -> Place:
        return self.wait.place

    @property
    def has_gone_out(self) -> bool:
        zone = self._zone()
        return self.wait.absent or (zone is not None and zone.is_front_door)

    def saved(self) -> SavedWait:
        return SavedWait.model_validate(self.wait)

    def advance(self, t: float) -> None:
        """Let time pass until `t`."""
        elapsed_s, wait = max(t - self._now, 0.0), self.wait
        self._now += elapsed_s
        wait.still_s += elapsed_s
        wait.out_of_bed_s += elapsed_s if wait.left_bed else 0.0
        if self.place == IN_ROOM:
            wait.exposed_s += elapsed_s
        self._reconsider()
        if wait.last and self._now - self._heading_t >= _SETTLED_AFTER_S:
            wait.place = self._heading
        if wait.place.state == "resting" and wait.place.zone == wait.left_bed:
            wait.left_bed, wait.out_of_bed_s = None, 0.0

    def see(self, person: PersonEstimate) -> None:
        wait = self.wait
        if wait.last is None and not person.certain and wait.place.state == "elsewhere":
            return  # whoever sits here is not the one who is up in another room
        if person.up_and_moving:
            self.up_t = self._now
            self._note_leaving_bed()
        if person.up_and_moving or wait.last is None:
            if person.certain or wait.absent:
                wait.still_s = 0.0
            wait.place, wait.exposed_s, wait.expected, wait.absent = IN_ROOM, 0.0, False, False
            self._heading, self._heading_t = IN_ROOM, self._now
            self._placed_by = None, ()
        if person.certain:
            self._news_t = self._now
        wait.last = person
        if not person.at_rest:
            self.moved_t = self._now
        self._reconsider()

    def hear_of(self, peer: PeerSighting) -> bool:
        """Another node saw someone up and moving, so long ago. Returns whether that is news."""
        seen_t = self._now - peer.age_s
        is_news = not peer.repeat and seen_t > self._news_t + _SAME_WALK_S
        if is_news:
            self._news_t = seen_t
            self._note_leaving_bed()
            self._lose(Place("elsewhere"), still_s=peer.age_s)
        if self.place.state == "elsewhere" and seen_t >= self._news_t - 2 * _SAME_WALK_S:
            self._peer_t, self.wait.absent = self._now, peer.gone_out
        return is_news

    def lose_light(self) -> None:
        """They walk on unseen, or have put out the lamp to go to bed. The wait goes on."""
        last = self.wait.last
        if last is None or self.moved_t is None or self._now - self.moved_t > _BY_THEIR_HAND_S:
            return
        if self._heading.state == "in_room" and last.posture != "lying":
            self._lose(Place("out_of_view"), still_s=self.wait.still_s)

    def interrupt(self) -> None:
        """The node was not looking for a while, so the person may be anywhere."""
        if self.place.state != "elsewhere":
            self.forget(absent=self.has_gone_out)

    def forget(self, *, absent: bool) -> None:
        known = self.wait.expected or self.place.state != "unknown"
        self.wait, self._news_t = Wait(expected=known and not absent, absent=absent), self._now

    def start_again(self) -> None:
        """A carer has answered for the person, who is still where they were."""
        self.wait.still_s = self.wait.exposed_s = self.wait.out_of_bed_s = 0.0
        self.wait.left_bed = None

    def overdue(self, *, bed_counts: bool) -> Overdue | None:
        wait, deadlines = self.wait, self.deadlines
        if bed_counts and (overdue := self._not_back()):
            return overdue
        if self.has_gone_out:
            return None
        if wait.place.state == "elsewhere":
            # The node that saw them last waits for them, unless it has fallen silent.
            silent = self._now - self._peer_t >= _PEER_SILENT_S
            return deadlines.unseen(wait.still_s) if silent else None
        if wait.place == IN_ROOM:
            overdue = deadlines.in_room(wait.exposed_s)
        elif zone := self._zone():
            overdue = deadlines.in_zone(zone, wait.still_s)
        else:
            overdue = deadlines.unseen(wait.still_s)
        return overdue or deadlines.not_seen_by(wait.still_s)

    def _not_back(self) -> Overdue | None:
        wait = self.wait
        bed = next((zone for zone in self.zones if zone.name == wait.left_bed), None)
        if bed is None or bed.back_within_s is None or wait.out_of_bed_s < bed.back_within_s:
            return None
        if self.deadlines.is_night:
            return Overdue("out_of_view", not_back_to=bed.name)
        wait.left_bed, wait.out_of_bed_s = None, 0.0  # up for the day
        return None

    def _note_leaving_bed(self) -> None:
        zone = self._zone()
        if zone and zone.back_within_s is not None and self.deadlines.is_night:
            self.wait.left_bed, self.wait.out_of_bed_s = zone.name, 0.0

    def _lose(self, place: Place, *, still_s: float) -> None:
        old = self.wait
        self.wait = Wait(
            place, still_s=still_s, left_bed=old.left_bed, out_of_bed_s=old.out_of_bed_s
        )

    def _zone(self) -> Zone | None:
        return next((zone for zone in self.zones if zone.name == self.place.zone), None)

    def _reconsider(self) -> None:
        last = self.wait.last
        if last is None or self._placed_by == (last, self.zones):
            return
        self._placed_by = last, self.zones
        heading = _place_of(last, self.zones, (self.place.zone, self._heading.zone))
        if heading != self._heading:
            self._heading, self._heading_t = heading, self._now


def _place_of(
    person: PersonEstimate, zones: tuple[Zone, ...], lately_in: tuple[str | None, ...]
) -> Place:
    """Where the person is if nothing more is seen of them."""
    x, y = person.box.centre
    leaving = person.posture == "standing" and not person.at_rest
    if leaving:
        # A door may be drawn round its frame, or as the floor in front of it.
        for point in (x, y), (x, person.box.bottom - 0.05 * person.box.height):
            for zone in zones:
                if zone.is_door and zone.contains(point, margin=_DOOR_FRAME):
                    return Place("out_of_view", zone.name)
    for zone in zones:
        margin = _TOSSING if zone.name in lately_in else 0.0
        if zone.kind == "rest" and zone.contains((x, y), margin):
            return Place("resting", zone.name)
    return Place("out_of_view") if leaving and _is_at_edge(person.box) else IN_ROOM


def _is_at_edge(box: Box) -> bool:
    """Little of it is left in the picture."""
    left, top, right, bottom = box.edges
    sides = (left, right), (top, bottom), (1 - right, 1 - left), (1 - bottom, 1 - top)
    return any(near <= _TOUCHING and far <= _EDGE_BAND for near, far in sides)
