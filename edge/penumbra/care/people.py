"""The list of people, and what becomes of its entries as time passes."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from penumbra.care import tuning
from penumbra.care.belief import Evidence, Weights, weigh
from penumbra.care.commands import PeerSighting
from penumbra.care.person import ELSEWHERE, IN_ROOM, Person, Place
from penumbra.care.places import Places
from penumbra.common.geometry import Box
from penumbra.vision.bodies.scene import Watch

MOST_WITHOUT_INCIDENT = 12


class People:
    """Whoever has been counted stays on it until they leave by a front door.

    The one exception is somebody missing who turns out to have been another entry all along.
    """

    def __init__(self, people: Iterable[Person], places: Places, weights: Weights) -> None:
        self.places, self.weights = places, weights
        self.now = self.peer_t = 0.0
        self.up_t: float | None = None  #: when this camera last saw someone up and moving
        self.left_by: str | None = None  #: the front door that was last used
        self.got_up: list[Person] = []  #: surely up, since the rules last took them
        self._people = list(people)
        self.reconsider()

    def __iter__(self) -> Iterator[Person]:
        return iter(tuple(self._people))

    def __contains__(self, person: Person) -> bool:
        return person in self._people

    @property
    def foremost(self) -> Person | None:
        """Whom `status` speaks of: somebody in sight, or else whoever was last up."""
        counted = (each for each in self._people if each.counted)
        return min(
            counted,
            key=lambda each: (not each.is_down, self.is_missing(each), each.still_s),
            default=None,
        )

    @property
    def watches(self) -> tuple[Watch, ...]:
        """Where people are at rest. Of someone who has just stopped, it is not yet known."""
        return tuple(
            Watch(
                p.box,
                closely=p.is_down or bool(p.fall or p.risen) or _looks_down(p),
                fell_t=p.fell_t,
            )
            for p in self._people
            if p.box
            and (p.fall or p.is_down or self.now - p.moved_t > tuning.HALT_S)
            and (p.fall or not p.is_lost or self.now - p.moved_t < tuning.EVIDENCE_S)
        )

    @property
    def gist(self) -> tuple[object, ...]:
        """Changes when the list is worth saving anew: by the minute while a wait is young."""
        return tuple(
            (p.place, p.is_down, p.asked, p.still_s // (60 if p.box and p.still_s < 3600 else 600))
            for p in self._people
            if p.counted or p.is_down
        )

    def add(self, person: Person) -> Person:
        spare = [each for each in self._people if not each.has_incident]
        if len(spare) >= MOST_WITHOUT_INCIDENT:
            self.remove(min(spare, key=lambda p: (p.is_down, p.counted, p.rested, -p.still_s)))
        self._people.append(person)
        self.believe(person)
        return person

    def remove(self, person: Person) -> None:
        self._people.remove(person)

    def merge(self, person: Person, double: Person) -> None:
        """They are one. What the double knows is the newer."""
        if person.has_incident and double.has_incident:
            person.risen = None  # each incident needs its own entry
            return
        self.remove(double)
        old, new = person.evidence, double.evidence
        if double.up_t > person.up_t and not person.is_settled:
            person.start_again()
            self.got_up.append(person)
        evidence = old
        is_higher = (
            double.belief.stands >= 0.5 or double.belief.floor < tuning.SURE <= person.belief.floor
        )
        may_be_other = person.is_settled and person.rested and is_higher
        unsure = person.is_down and person.unsure_t is not None
        if double.seen_t > person.seen_t and not (may_be_other or unsure):
            person.box, person.body, person.rested = double.box, double.body, True
            person.read_t, person.seen_t = double.read_t, double.seen_t
            evidence = replace(old, look=new.look, check=new.check, empty=new.empty)
        elif double is person.risen and not person.rested:
            person.box = double.box
        if double.floor_incident or (double.fall and not person.floor_incident):
            person.floor_incident = person.floor_incident or double.floor_incident
            person.fall, person.fell_t, person.case = double.fall, double.fell_t, double.case
        person.wait_incident = person.wait_incident or double.wait_incident
        person.counted = person.counted or double.counted
        person.risen = None if person.risen is double else person.risen or double.risen
        person.denials *= not double.fall
        person.down_s = person.down_s or double.down_s
        mover, fall = max(old.mover, new.mover * double.counted), max(old.fall, new.fall)
        self.believe(
            person, replace(evidence, mover=mover, walked=old.walked or new.walked, fall=fall)
        )

    def believe(self, person: Person, evidence: Evidence | None = None) -> None:
        """Weigh their evidence, or this in its place."""
        person.evidence = evidence or person.evidence
        person.belief = weigh(person.evidence, self.places.around(person.box), self.weights)

    def reconsider(self) -> None:
        """What is known of the places has changed."""
        for person in self._people:
            self.believe(person)

    def walks(self, person: Person) -> bool:
        return self.now - person.up_t <= tuning.HALT_S

    def is_missing(self, person: Person) -> bool:
        return person.counted and person.is_lost and self.now - person.moved_t > tuning.HALT_S

    def may_be_anywhere(self, person: Person) -> bool:
        """They are missing, and no drawn zone holds them."""
        zone = self.places.zone(person.place.zone)
        held = zone is not None and (zone.kind == "rest" or zone.limit_s or zone.night_limit_s)
        return self.is_missing(person) and (person.astray or not held)

    def who_turns_up(self, box: Box | None) -> Person | None:
        """The missing person whom a newcomer at this place, or in another room, is taken for."""
        door = self.places.door_at(box) if box else None
        missing = [each for each in self._people if self.is_missing(each)]
        if door and door.is_front_door:  # anybody may come in there
            missing = [p for p in missing if p.place == Place() and not p.evidence.mover]
        there = [each for each in missing if door and each.place.zone == door.name]
        anywhere = [
            each
            for each in missing
            if self.may_be_anywhere(each) and not (each.wait_incident and each.box)
        ]
        return min(there or anywhere, key=lambda each: each.still_s, default=None)

    def advance(self, t: float, elapsed_s: float) -> None:
        """Let time pass until `t`. The timers count `elapsed_s` of it."""
        self.now = t
        alone = sum(each.counted for each in self._people) < 2
        for person in self:
            person.apart = person.apart and not alone
            person.still_s += elapsed_s
            person.rest_s += elapsed_s
            person.exposed_s += elapsed_s * (person.place == IN_ROOM)
            settling = t - person.moved_t < tuning.SETTLE_S
            person.place = IN_ROOM if settling else self.places.place_of(person)
            if person.has_incident or person.fall:
                continue
            sleeps = person.place == Place("resting") and person.rest_s >= tuning.LIE_IN_S
            if sleeps and person.rested and person.box and not self.places.usual_at(person.box):
                self.places.learn("bed", person.box, tuning.OFTEN)  # before they first turn over
            if not settling and self.has_company(person):
                person.company_s += elapsed_s
                person.astray = person.astray or person.place == IN_ROOM
            zone = self.places.zone(person.place.zone)
            if zone and zone.is_front_door and not person.astray:
                self.left_by = zone.name
                self.remove(person)
            elif person.company_s >= tuning.LONGEST_VISIT_S or (
                not person.counted and person.belief.nobody > 1 - tuning.UNLIKELY and not settling
            ):
                self.remove(person)

    def has_company(self, person: Person) -> bool:
        """They may be anywhere, and so may be somebody else on the list, who was seen since."""
        return self.may_be_anywhere(person) and any(
            other.counted and (other.still_s < person.still_s or not other.is_lost)
            for other in self._people
            if other is not person
        )

    def interrupt(self, *, dark: bool = False, long: bool = False) -> None:
        """The node could not see for a while. That is no evidence, so no belief changes."""
        for person in self._people:
            person.unsure_t, person.track, person.risen = self.now, None, None
            # A door with a limit holds them through the dark, since they are seldom left in it.
            behind_door = person.place.state == "out_of_view" and person.place.zone
            person.astray = person.astray or long or (dark and not behind_door)
            by_their_hand = self.now - max(person.moved_t, person.stirred_t) < tuning.SETTLE_S
            if dark and by_their_hand and not (person.is_down or person.fall):
                person.rested = False
                self.believe(person, Evidence(person.evidence.mover, walked=True))

    def hear_of(self, peer: PeerSighting) -> bool:
        """Another node saw someone up, so long ago. Returns whether that is news."""
        other = next((each for each in self._people if each.place == ELSEWHERE), None)
        # Two cameras that see one walk lose sight of it at slightly different times.
        here_s = min((p.still_s for p in self._people if p.box and p.counted), default=None)
        is_news = not peer.repeat and (here_s is None or peer.age_s < here_s - tuning.SETTLE_S)
        if is_news and other is None:
            left = [p for p in self._people if self.is_missing(p) and not p.wait_incident]
            lately = [
                p for p in left if p.box is None or p.still_s < peer.age_s + tuning.NEXT_ROOM_S
            ]
            if lately:
                self.remove(min(lately, key=lambda each: each.still_s))
            other = self.add(Person(place=ELSEWHERE, counted=True, still_s=peer.age_s))
        if other and peer.age_s <= other.still_s + 2 * tuning.SETTLE_S:
            self.peer_t, other.company_s = self.now, 0.0
            other.still_s = min(other.still_s, peer.age_s)
            if peer.gone_out and not other.wait_incident:
                self.left_by = None
                self.remove(other)
        return is_news

    def keep_only(self, incidents: Collection[str]) -> None:
        """Forget those that have ended. At the limit, one incident stands for several people."""
        for person in self._people:
            if person.floor_incident not in incidents:
                person.floor_incident = None
            if person.wait_incident not in incidents:
                person.wait_incident = None

    def expect_nobody(self) -> None:
        for person in self:
            if not (person.is_down or person.wait_incident or person.fall):
                self.remove(person)
        self.left_by = None

    def forget_visitors(self, *, came_home: bool) -> None:
        """Whoever went out of sight during an absence must not be waited for after it.

        But if the resident `came_home`, it may be they who are in the bathroom.
        """
        is_gone = self.may_be_anywhere if came_home else self.is_missing
        for person in self:
            if person.box and is_gone(person) and not (person.has_incident or person.fall):
                self.remove(person)

    def expect_someone(self) -> None:
        """Somebody should be at home from now on."""
        for person in self._people:
            person.start_again()
        if not self.foremost:
            self.add(Person(counted=True))

    def forget_place(self, person: Person) -> None:
        person.box, person.place, person.rested, person.body = None, Place(), False, None
        person.seen_t = person.moved_t = -math.inf
        self.believe(person, person.evidence if person.is_down else Evidence(1.0))


def _looks_down(person: Person) -> bool:
    """Only a second check says otherwise, and it may be out of date."""
    look = person.evidence.look
    return look is not None and look.person * look.floor >= tuning.DOWN
