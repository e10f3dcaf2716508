"""What is known of each part of the picture: drawn zones, lessons, and what the node has learnt."""

from collections.abc import Sequence
from itertools import count

from penumbra.care import tuning
from penumbra.care.belief import KnownPlace, Surroundings
from penumbra.care.floor import Floor
from penumbra.care.person import IN_ROOM, Person, Place
from penumbra.care.state import MOST_PLACES, PlaceKind, SavedBox, SavedFloor, SavedUsualPlace
from penumbra.care.zones import Zone, rest_zone_at
from penumbra.common.geometry import Box

_MARGIN = 0.03  # a door frame hides all but a sliver, and a sleeper tosses
_EDGE_BAND = 0.3  # so little of someone who leaves is left in the picture


class Places:
    """All of it is a prior or a name. Only a bed that is said to lie on the floor mutes."""

    def __init__(self, floor: SavedFloor | None = None, usual: Sequence[SavedUsualPlace] = ()):
        self.zones: tuple[Zone, ...] = ()
        self.proposals: tuple[Zone, ...] = ()  #: the usual seats and beds that no zone covers
        self.taught: Sequence[Box] = ()
        self._confirmed: Sequence[Box] = ()  #: seats and beds that a carer has said yes to
        self.aspect = 4 / 3
        self.floor, self.usual = Floor(floor), tuple(usual)

    def zone(self, name: str | None) -> Zone | None:
        return next((zone for zone in self.zones if zone.name == name), None)

    def around(self, box: Box | None) -> Surroundings:
        if box is None:
            return Surroundings()
        place: KnownPlace | None
        if zone := rest_zone_at(self.zones, box.centre):
            place = "mattress" if zone.on_floor else "rest"
        elif self.is_ignored(box):
            place = "rest"
        elif any(each.iou(box) >= 0.5 for each in (*self.taught, *self._confirmed)):
            place = "taught"
        else:
            place = None if (usual := self.usual_at(box)) == "door" else usual
        return Surroundings(
            not self.floor.fits_person(box.length(self.aspect), box.bottom),
            box.width * self.aspect > box.height,
            self.floor.is_under(box),
            box.touches_edge(),
            _is_cut_off(box),
            place,
        )

    def is_ignored(self, box: Box) -> bool:
        return any(zone.kind == "ignore" and zone.contains(box.centre) for zone in self.zones)

    def door_at(self, box: Box) -> Zone | None:
        """A door may be drawn round its frame, or as the floor in front of it."""
        x, y = box.centre
        points = (x, y), (x, box.bottom - 0.05 * box.height)
        doors = (
            z for point in points for z in self.zones if z.is_door and z.contains(point, _MARGIN)
        )
        return next(doors, None)

    def place_of(self, person: Person) -> Place:
        """Where somebody is who does not walk just now."""
        box, belief, lost = person.box, person.belief, person.is_lost
        if box is None:
            return person.place
        if lost and (door := self.door_at(box)):
            return Place("out_of_view", door.name)
        for zone in self.zones:
            margin = _MARGIN * (zone.name == person.place.zone)
            if zone.kind == "rest" and zone.contains(box.centre, margin):
                return Place("resting", zone.name)
        if not lost:
            if belief.seen < 0.5 and person.place.state == "resting":
                return Place("resting")
            in_bed = belief.in_bed > max(belief.seated, belief.upright, belief.floor)
            # One look takes someone who reclines for a sleeper, whose limit is far longer.
            known = person.confirmed or person.place.state == "resting"
            return Place("resting") if in_bed and known else IN_ROOM
        usual = self.usual_at(box)
        if usual == "bed":
            return Place("resting")
        gone = person.astray or usual in ("door", "screen") or _is_cut_off(box)
        return Place("out_of_view") if gone else IN_ROOM

    def has_in_bed(self, person: Person) -> bool:
        """In a rest zone that may be an armchair, they have to be seen lying."""
        if person.place.state != "resting" or person.is_down:
            return False
        zone = self.zone(person.place.zone)
        return zone is None or zone.is_bed or person.belief.in_bed >= 0.5

    def usual_at(self, box: Box) -> PlaceKind | None:
        there = (
            p
            for p in self.usual
            if p.times >= tuning.OFTEN and p.box.box().iou(box) > tuning.OVERLAP
        )
        return next((place.kind for place in there), None)

    def learn(self, kind: PlaceKind, box: Box, times: int = 1) -> None:
        """Somebody has used this place as a seat, a bed or a door, or it has shown a picture."""
        alike = (p for p in self.usual if p.kind == kind and p.box.box().overlap(box) > 0.5)
        if (same := next(alike, None)) is None:
            new = SavedUsualPlace(kind=kind, box=SavedBox.model_validate(box), times=times)
            self.change(new)
        elif same.confirmed is None:
            times += same.times
            box = same.box.box().towards(box, 1 / min(times, 10))
            self.change(same, box=SavedBox.model_validate(box), times=times)

    def change(self, place: SavedUsualPlace, **changes: object) -> None:
        """Those that a carer was asked about are the last to make room."""
        others = [each for each in self.usual if each is not place]
        others.sort(key=lambda p: (p.asked_s is None, -p.times))
        self.usual = (*others[: MOST_PLACES - 1], place.model_copy(update=changes))
        self.draw(self.zones)

    def settle(self, place: SavedUsualPlace, *, confirmed: bool) -> None:
        """A place that is denied counts for nothing, and is kept so as not to be learnt again."""
        self.change(place, confirmed=confirmed, times=place.times if confirmed else 1)

    def expire_answers(self, asked_before_s: float) -> None:
        """Furniture is moved, so only a yes is for good."""
        for place in self.usual:
            if place.asked_s is not None and place.asked_s < asked_before_s and not place.confirmed:
                self.change(place, asked_s=None, confirmed=None)

    def note_end_of_rest(self, person: Person) -> None:
        """A long rest that ends unaided was on furniture."""
        is_well = not (person.has_incident or person.evidence.was_down or person.apart)
        if person.box and is_well and person.rest_s >= tuning.REST_S:
            self.learn("bed" if person.exposed_s < person.still_s / 2 else "seat", person.box)

    def draw(self, zones: tuple[Zone, ...]) -> None:
        self.zones = zones
        self._confirmed = [p.box.box() for p in self.usual if p.confirmed and p.kind != "door"]
        taken = {zone.name for zone in zones}
        names = (name for n in count(1) if (name := f"resting place {n}") not in taken)
        resting = (
            p for p in self.usual if p.kind in ("seat", "bed", "rest") and p.times >= tuning.OFTEN
        )
        self.proposals = tuple(
            Zone(name=next(names), kind="rest", polygon=corners(box))
            for box in sorted((place.box.box() for place in resting), key=lambda box: box.edges)
            if not rest_zone_at(zones, box.centre)
        )


def _is_cut_off(box: Box) -> bool:
    left, top, right, bottom = box.edges
    sides = (left, right), (top, bottom), (1 - right, 1 - left), (1 - bottom, 1 - top)
    return any(near <= 2 * _MARGIN and far <= _EDGE_BAND for near, far in sides)


def corners(box: Box) -> tuple[tuple[float, float], ...]:
    """Of a zone round it."""
    left, top, right, bottom = (round(min(max(e, 0.0), 1.0), 3) for e in box.grown(_MARGIN).edges)
    return (left, top), (right, top), (right, bottom), (left, bottom)
