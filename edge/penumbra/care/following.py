"""Gives each mover and each fall to a person on the list.

A walker is never simply taken for somebody who sits or lies. They get an entry of their own, and
the two become one only when the place is seen to be empty. So a swap rings, and closes nothing.
"""

from collections.abc import Sequence
from dataclasses import replace

from penumbra.care import tuning
from penumbra.care.belief import Belief, Evidence
from penumbra.care.movers import Mover
from penumbra.care.people import People
from penumbra.care.person import IN_ROOM, Person
from penumbra.common.geometry import Box
from penumbra.recognition.observation import Fall
from penumbra.vision.bodies.scene import Scene


def follow(people: People, movers: Sequence[Mover]) -> None:
    t = people.now
    moving = [p for p in people if t - p.moved_t <= tuning.HALT_S and not p.rested]
    owners = {p.track: p for p in moving if not p.floor_incident or p.is_falling(t)}
    for mover in sorted(movers, key=lambda each: each.track not in owners):
        person = owners.get(mover.track)
        if person and (person.is_falling(t) or not mover.busy):
            _trail(people, person, mover.box)
        elif person or (mover.upright and (person := _walker_of(people, mover))):
            _walk(people, person, mover)
        else:
            _note_stirring(people, mover)
    for person in moving:  # two who walk side by side are one mover
        beside = (each for each in movers if each.walks and person.is_at(each.box))
        if person.moved_t < t and not person.is_down and (both := next(beside, None)):
            person.box, person.moved_t = both.box, t


def who_fell(people: People, fall: Fall) -> Person:
    """Their stay at the place where it ended begins, unless they were there already."""
    t = people.now

    def claim(person: Person) -> tuple[bool, float]:
        """Whoever is at rest elsewhere stays there until their place is seen to be empty."""
        in_sight = person.rested and person.unsure_t is None
        if person.floor_incident and not (in_sight or t - person.fell_t < tuning.LOOK_AGAIN_S):
            return False, 0.0  # they may have got up unseen, so this is a new emergency
        moves = not (person.rested or person.floor_incident)
        is_own = moves and person.track == fall.track and t - person.moved_t < tuning.SETTLE_S
        came_down = moves and person.is_at(fall.before) and not person.place.zone
        return is_own, (person.is_at(fall.landing) or came_down) * (1 + person.iou(fall.landing))

    person = max((p for p in people if any(claim(p))), key=claim, default=None)
    if person is None or (people.walks(person) and person.track != fall.track and person.apart):
        person = people.add(Person(evidence=Evidence(tuning.SURE)))
    elif first := next((p for p in people if p.risen is person and p.is_at(fall.landing)), None):
        people.merge(first, person)  # they never got away
        person = person if person in people else first
    if person.floor_incident:
        return person
    if not person.fall:
        person.walked_to = None if person.rested else person.box
    if not (person.rested and person.is_at(fall.landing)):
        person.come_to(t, fall.landing)
        person.track, person.moved_t = fall.track, t
    if not person.is_falling(t):
        person.fell_t = t
        person.evidence = replace(person.evidence, look=None, check=None, was_down=False)
    return person


def settle_risings(people: People, scene: Scene | None) -> None:
    """Decide whether each walker who came from somebody's place is that person."""
    t = people.now
    for person in people:
        if not (walker := person.risen) or person not in people:
            continue
        if person.is_at(walker.box) and walker in people and scene:
            person.covered_t = t
            if t - walker.moved_t > tuning.HALT_S:  # they are up, but have not gone anywhere
                people.merge(person, walker)
            continue
        late = t - person.covered_t > tuning.EVIDENCE_S
        check = person.evidence.check  # what they lay on is often taken for them
        gone = person.belief.seen < 0.5 or bool(check and check.person < tuning.UNLIKELY)
        empty = gone if person.read_t > person.covered_t else late
        # Without looks, a silhouette cannot tell them from the bedding that they leave.
        # It is believed if the walker may be somebody else, who must not end their fall.
        others = (p for p in people if p.counted and p not in (person, walker))
        passer_by = person.is_down and any(p.is_at(walker.box) for p in others)
        empty = empty or not scene or not (scene.can_look or passer_by)
        if empty and not (person.floor_incident and person.unsure_t is not None):
            people.places.note_end_of_rest(person)
            people.got_up.append(person)
            people.remove(person)
        if empty or late:
            person.risen = None


def _walker_of(people: People, mover: Mover) -> Person | None:
    t = people.now
    if people.places.usual_at(mover.box) == "screen":
        return None
    if any(p.is_at(mover.box) and (p.moved_t == t or p.is_falling(t)) for p in people):
        return None  # a limb or a shadow of someone who is followed already
    there = [p for p in people if p.moved_t < t and _may_be(p, mover, t)]
    if free := [p for p in there if p.counted and not p.is_settled]:
        return min(free, key=lambda p: p.still_s) if mover.busy else None
    settled = (p for p in there if p.is_settled and not p.risen)
    first = max(settled, key=lambda p: p.iou(mover.came_from), default=None)
    if first and (mover.busy or first.is_down):
        first.risen, first.covered_t = people.add(Person()), t
        return first.risen
    if not mover.walks:
        return None
    return people.who_turns_up(mover.came_from) or people.add(Person())


def _may_be(person: Person, mover: Mover, t: float) -> bool:
    """The motion is theirs, and if they were at rest, their body has stirred."""
    if (
        person.body
        and person.rested
        and not person.has_stirred_since(mover.began_t - tuning.SETTLE_S)
    ):
        return False
    within_reach = person.is_near(mover.box) and not (person.is_settled or person.place.zone)
    return person.began(mover, t) or (within_reach and person.still_s < tuning.REST_S)


def _walk(people: People, person: Person, mover: Mover) -> None:
    t, places = people.now, people.places
    came_back = person.is_lost and person.place == IN_ROOM and person.is_near(mover.came_from)
    if person.box and came_back and person.rest_s >= tuning.REST_S:
        places.learn("door", person.box)
    if person.wait_incident:
        people.got_up.append(person)
    sure = max(mover.person, person.evidence.mover * people.walks(person))
    person.come_to(t, mover.box)
    person.start_again()
    person.evidence, person.belief = Evidence(sure, walked=True), Belief(1 - sure, hidden=sure)
    person.track, person.moved_t, person.up_t, person.place = mover.track, t, t, IN_ROOM
    person.counted, person.astray, person.denials, person.down_s = True, False, 0, 0.0
    person.case = person.case if person.fall else None
    door = places.door_at(mover.came_from)
    for other in people:
        elsewhere = other.box and not other.is_near(mover.box) and not _may_be(other, mover, t)
        missed = people.may_be_anywhere(other) and not (door and door.is_front_door)
        unmoved = not (other.has_stirred_since(mover.began_t) or missed)
        if elsewhere and other.counted and (people.walks(other) or unmoved):
            person.apart = other.apart = other.risen is not person or other.apart
    if mover.busy:
        people.up_t = t
    if mover.walks:
        places.floor.measure(mover.box)


def _trail(people: People, person: Person, motion: Box) -> None:
    """A body that comes to rest shows in ever smaller parts, which say little of its place."""
    if box := person.box:
        leaves = motion.touches_edge() and not person.is_down
        pull = 1.0 if leaves or not box.area else 0.6 * min(motion.area / box.area, 1.0) ** 2
        person.box = box.towards(motion, pull)
        person.moved_t = people.now
        people.believe(person)


def _note_stirring(people: People, mover: Mover) -> None:
    t = people.now
    for person in people:
        if not (box := person.box) or (t - person.moved_t <= tuning.HALT_S and not person.rested):
            continue
        is_over = person.is_near(mover.box) and mover.box.top < box.top  # and so is no cat
        # Whoever rises stirs first, and does not appear at their full height.
        towers = is_over and mover.box.top < box.top - box.height / 2 and mover.began_t == t
        helped = t - person.covered_t < tuning.SETTLE_S
        if person.began(mover, t) and not (towers and person.is_down and not helped):
            person.track, person.stirred_t, person.left_to = mover.track, t, mover.box
        elif is_over:
            person.unsure_t = t
