"""Gives each still body to a person on the list, and takes what it shows as their evidence."""

from dataclasses import replace

from penumbra.care import tuning
from penumbra.care.belief import Belief, Evidence, Surroundings, weigh
from penumbra.care.journal import Journal
from penumbra.care.people import People
from penumbra.care.person import IN_ROOM, Person
from penumbra.care.readings import is_telling, look_at, with_body
from penumbra.vision.bodies.scene import Body, Scene
from penumbra.vision.checks.check import checked_square

Seen = tuple[Body, Belief]


def see(people: People, scene: Scene, journal: Journal) -> list[Seen]:
    """Returns each body with what it says by itself, whoever it may be."""
    for question, look in scene.answers:
        for person in people:
            if person.before == question and is_telling(look):
                old = person.evidence
                earlier = old.mover * old.walked
                if earlier < tuning.SURE:  # one unsure look must not outweigh another
                    earlier = (earlier + look.person) / 2
                mover = max(look.person, earlier)
                walked = old.walked or look.person * look.upright >= tuning.SURE
                people.believe(person, replace(old, mover=mover, walked=walked))
                journal.look("look_before", person, look)
    bodies = [(body, _alone(people, body, scene)) for body in scene.bodies]
    given = _share_out(people, bodies, scene)
    shown = {person for person, (_, belief) in given.items() if belief.seen >= 0.5}
    for person in people:
        later = (p for p in people if p.rest_s < person.rest_s + tuning.TOGETHER_S)
        near = (p for p in later if p.counted and p not in (person, person.risen))
        if any(person.is_at(p.box) and not {p, person} <= shown for p in near):
            person.covered_t = people.now
        person.body = given[person][0] if person in given else None
        if person.body:
            _read(people, person, person.body, scene, journal)
    _merge_doubles(people, shown)
    return bodies


def _alone(people: People, body: Body, scene: Scene) -> Belief:
    around = people.places.around(body.box)
    evidence = with_body(Evidence(), body, around, people.places.aspect, can_look=scene.can_look)
    return weigh(evidence or Evidence(), around, people.weights)


def _share_out(people: People, bodies: list[Seen], scene: Scene) -> dict[Person, Seen]:
    """A body that shows a person goes to one entry, and to a new one if nobody is there."""
    given: dict[Person, Seen] = {}
    for body, belief in sorted(bodies, key=lambda each: -each[1].floor - each[1].seen):
        at = [p for p in people if p.box and body.is_at(p.box)]
        # What has not changed since before they came is not they.
        at = [
            p for p in at if body.unchanged_since >= p.came_t - tuning.GAIT_S or belief.seen < 0.5
        ]
        free = [p for p in at if p not in given and not people.walks(p)]
        if belief.stands >= 0.5 and any(people.walks(p) for p in at):
            free = [p for p in free if p.risen or p.is_down]  # it is the walker who is seen
        if free and belief.seen >= 0.5:
            stands = belief.stands >= 0.5  # then it is the helper's, if there is one
            free = [max(free, key=lambda p: (p.is_settled != stands, p.iou(body.box)))]
        elif not at and _is_worth_an_entry(people, body, belief, scene):
            found = Person(body.box, place=IN_ROOM, rest_s=people.now - body.since)
            found.came_t = body.since
            free = [people.add(found)]
        given |= dict.fromkeys(free, (body, belief))
    return given


def _is_worth_an_entry(people: People, body: Body, belief: Belief, scene: Scene) -> bool:
    """The second check alone makes one only if there is nobody else whom it may have seen."""
    if belief.seen <= tuning.UNLIKELY or not scene.can_look:
        return belief.seen > tuning.UNLIKELY
    look = look_at(body)
    return bool(body.looks) and (
        not look or look.person >= 0.5 or not any(p.rested for p in people)
    )


def _read(people: People, person: Person, body: Body, scene: Scene, journal: Journal) -> None:
    places, old, before = people.places, person.evidence, person.belief
    look = look_at(body)
    read_t = look.t if look else people.now
    is_due = scene.can_look and not body.looks and (person.is_settled or person.fall)
    if read_t < person.came_t or is_due:
        return
    around = places.around(body.box)
    if look and person.is_settled and not (person.is_down or person.fall):
        passes = (p for p in people if p is not person and people.walks(p))
        if any(p.box and p.box.shared_area(body.box) for p in passes):
            return  # the look takes in somebody who walks past
        if around.small and look.person >= 0.5:
            return  # it has found only a part of them
    evidence = with_body(old, body, around, places.aspect, can_look=scene.can_look)
    if evidence and body.checked_t < person.fell_t < body.unchanged_since + tuning.SETTLE_S:
        evidence = replace(evidence, check=None)  # it is of the time before the fall
    if evidence and evidence.check and evidence.check.person >= 0.5 and not person.counted:
        shown = checked_square(body.box, places.aspect)
        beside = (p for p in people if p.counted and p.rested)
        if any(p.is_at(shown) or p.is_near(body.box, tuning.STRIDE) for p in beside):
            evidence = replace(evidence, check=None)  # its crop is wide, and shows somebody else
    if evidence is None or (evidence == old and read_t <= person.read_t):
        return
    around_them, stirred = places.around(person.box), body.unchanged_since > person.seen_t
    if stirred and before.seen >= 0.5 and (old.check or not scene.can_check):
        # What was seen before they moved is all that is known if they are not seen again.
        was_down = before.floor >= tuning.DOWN
        evidence = replace(evidence, mover=max(old.mover, before.seen), was_down=was_down)
    if (
        person.landing
        and body.box.overlap(person.landing) < 0.5
        and look
        and look.person >= 0.5 > look.floor
    ):
        evidence = replace(evidence, fall=0.0)  # it says nothing of where they have moved to
    belief = weigh(evidence, around, people.weights)
    unsure = person.unsure_t is not None and belief.stands >= 0.5
    covered = read_t <= person.covered_t and not person.risen
    if person.is_down and belief.floor < before.floor and (unsure or covered):
        return  # it may be a helper who is seen
    if (
        belief.stands >= 0.5
        and person.is_settled
        and _may_still_be_there(person, body, around_them)
    ):
        return
    person.read_t = read_t
    person.confirmed = bool(evidence.check) or (body.looks != 1 and not scene.can_check)
    if belief.seen >= 0.5:
        # The place of someone who lies is kept until it is empty, whoever else a look takes in.
        lies = person.rested and person.is_down and around_them.wide
        surely_them = evidence.look and evidence.look.floor >= tuning.SURE
        if not lies or surely_them or person.iou(body.box) > 0.5:
            person.box = body.box
        person.seen_t, person.company_s = read_t, 0.0
        # One who is on their feet and still moving must keep their track, or they become two.
        moves_on = belief.stands >= 0.5 and person.moved_t == people.now
        person.rested, person.astray = person.rested or not moves_on, False
        if not (evidence.fall and person.landing):
            person.landing = body.box if evidence.fall and belief.floor >= tuning.DOWN else None
        upright = min(belief.stands, 2 * evidence.look.upright if evidence.look else 0.0)
        person.stood = upright >= tuning.SURE and not (unsure or covered)
        if person.unsure_t is not None and read_t > person.unsure_t and not unsure:
            person.unsure_t = None
    elif person.rested and not person.risen and (stirred or belief.nobody > 0.5):
        person.rested, person.vanished_t, person.evidence = False, people.now, evidence
        if not evidence.was_down:
            places.note_end_of_rest(person)
            person.rest_s = 0.0
        if person.left_to and person.stirred_t > person.seen_t:
            person.box, person.left_to = person.left_to, None
    people.believe(person, evidence)
    journal.readings(person, old, looked=look is not None)
    if evidence.check and evidence.check != old.check and evidence.check.screen > 0.5:
        places.learn("screen", body.box)
    # A look alone takes many a chair for a person, and a chair must run no deadline.
    if evidence.check:
        agreed = evidence.check.person >= 0.5
    else:
        alone = not any(each.counted and each.box for each in people)
        unchecked = not scene.can_check or person.rest_s > tuning.LOOK_AGAIN_S
        agreed = unchecked and (body.arrived or alone)
    sure = agreed and person.belief.seen >= 0.5 and (not look or look.person >= tuning.SURE)
    if sure and not person.counted and not places.is_ignored(body.box):
        person.counted = True
        if (missing := people.who_turns_up(None)) and not missing.wait_incident:
            # Motion where they vanished may be a cat's, so only motion elsewhere ends their wait.
            is_there = missing.place == IN_ROOM and missing.is_near(body.box, tuning.STRIDE)
            if is_there or not body.arrived:
                person.still_s = max(person.still_s, missing.still_s)
                person.exposed_s = max(person.exposed_s, missing.exposed_s)
            people.remove(missing)


def _may_still_be_there(person: Person, body: Body, around: Surroundings) -> bool:
    """Whoever stands there may be in front of them. One who sat is up once their seat is empty."""
    if not (person.rested and person.is_down):
        return person.rested
    return around.wide and _spans(body, person)


def _spans(body: Body, person: Person) -> bool:
    """Its silhouette still covers most of their place."""
    solid = body.filled is None or body.filled >= tuning.SOLID
    return bool(solid and person.box and body.place.shared_area(person.box) > person.box.area / 2)


def _merge_doubles(people: People, shown: set[Person]) -> None:
    """Two entries at one place are one person, unless the two have been seen apart."""
    for walker in filter(people.walks, people):
        for other in people:
            is_free = not (people.walks(other) or other.is_settled or other.has_incident)
            in_room = other.place == IN_ROOM and not (other.apart and walker.apart)
            if is_free and in_room and other.is_at(walker.box):
                people.remove(other)
    resting = [p for p in people if p.box and not people.walks(p)]
    for number, older in enumerate(resting):
        for newer in resting[number + 1 :]:
            if older not in people or newer not in people:
                continue
            both = older, newer
            if older.is_at(newer.box) or any(
                _is_part_of(*pair, shown) for pair in (both, both[::-1])
            ):
                if not all(p.apart for p in both):
                    people.merge(older, newer)
            elif all(p in shown and p.counted and p.body and p.body.looks for p in both):
                older.apart = newer.apart = True


def _is_part_of(part: Person, whole: Person, shown: set[Person]) -> bool:
    """A fall left nothing to see, right beside somebody who moved just then."""
    left_nothing = part.evidence.fall and part.evidence.look and not part.rested
    if not (left_nothing and whole in shown and part.box and part.unsure_t is None):
        return False
    return whole.is_near(part.box) and whole.has_stirred_since(part.fell_t - tuning.SETTLE_S)
