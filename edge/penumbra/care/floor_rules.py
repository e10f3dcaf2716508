"""Suspect when being on the floor jumps, ring when it has lasted, close when that person is up."""

from dataclasses import dataclass, replace
from typing import Literal

from penumbra.care import tuning
from penumbra.care.belief import Evidence, chance_of, log_odds, weigh
from penumbra.care.deadlines import Limits
from penumbra.care.following import who_fell
from penumbra.care.incidents import Incidents
from penumbra.care.journal import Journal
from penumbra.care.movers import Movers
from penumbra.care.people import People
from penumbra.care.person import Person
from penumbra.common.geometry import Box
from penumbra.contract.events import Event
from penumbra.recognition.observation import DEFAULT_FALL_THRESHOLD, Fall
from penumbra.vision.bodies.scene import Question


@dataclass(frozen=True)
class Landing:
    """What is seen of the person of an alarm, for a lesson."""

    on_floor: bool
    place: Box | None  #: where they rest, unless they are too clearly on the floor for a lesson


class FloorRules:
    def __init__(
        self, limits: Limits, people: People, incidents: Incidents, journal: Journal
    ) -> None:
        self.limits = limits
        self._people, self._incidents, self._journal = people, incidents, journal

    @property
    def landings(self) -> dict[str, Landing]:
        seen = (p for p in self._people if p.evidence.look)
        return {p.floor_incident: self._landing(p) for p in seen if p.floor_incident}

    def fell(self, fall: Fall, movers: Movers, *, strong: bool) -> list[Event]:
        """A score that is not `strong` is under the threshold, or a lesson has put it there."""
        people, places, threshold = self._people, self._people.places, self.limits.fall_threshold
        boxes = fall.before, fall.landing
        length = max(box.length(places.aspect) for box in boxes)
        if not places.floor.fits_person(length, min(box.bottom for box in boxes)):
            if strong:
                self._journal.scored("too_small", Person(fall.landing), fall, threshold)
            return []
        person = who_fell(people, fall)
        answered = person.down_s < 0 and not (person.fall or person.floor_incident)
        if answered and person.fell_t < people.now and person.is_falling(people.now):
            return []  # the last scores of the fall that a carer has just closed
        score = max(_as_by_default(fall, threshold, strong=strong), person.evidence.fall)
        people.believe(person, replace(person.evidence, fall=score))
        if person.floor_incident:
            return []
        movers.begin_anew(fall.track, fall.landing)
        known = person.evidence.walked and person.evidence.mover >= tuning.KNOWN
        is_new = person.fell_t == people.now
        if is_new and not known and (before := movers.box_at(fall.track, fall.start)):
            person.before = Question(*before)
            movers.questions.append(person.before)
        waiting, person.denials = person.fall, person.denials * (not strong)
        fall = replace(fall, confidence=max(fall.confidence, (waiting or fall).confidence))
        person.fall, resting = fall, self._rests(fall.landing)
        if strong and not resting and not self._shares_incident(person, near=False):
            return [self._suspect(person, fall, "over_threshold")]
        told = waiting and waiting.lesson and waiting.confidence >= threshold
        if fall.lesson and fall.confidence >= threshold and not told:
            facts: dict[str, float | str] = {"lesson": fall.lesson, "wait_s": tuning.EVIDENCE_S}
            self._journal.scored("lesson", person, fall, threshold, **facts)
        elif waiting is None:
            code = "resting_place" if resting else "weak"
            self._journal.scored(code, person, fall, threshold, wait_s=tuning.EVIDENCE_S)
        return []

    def end_countdowns(self, t: float) -> list[Event]:
        """Weigh the suspicions whose countdown ends by `t`, before they are confirmed."""
        events = []
        for incident in self._incidents.due(t):
            person = self._owner(incident)
            if person and _is_cleared(person):
                seen = person.belief.seen >= 0.5
                if not self._hand_over(person):
                    event = self._incidents.cancel(
                        incident, "not_on_floor" if seen else "nobody_there"
                    )
                    events.append(replace(event, t=t))
                    self._journal.event(events[-1], person)
                self._release(person)
            if person := self._owner(incident):
                self._incidents.note_evidence(incident, _evidence(person, t))
        return events

    def advance(self, elapsed_s: float) -> list[Event]:
        people, events = self._people, []
        for person in people.got_up:
            if person not in people:
                events += self._recover(person)
        for person in people:
            self._count_time_down(person, elapsed_s)
            if _is_surely_up(person) and (person.floor_incident or person.evidence.fall):
                events += self._recover(person)
            if person.floor_incident:
                self._follow_up(person, person.floor_incident)
            elif person.fall:
                events += self._wait_for_evidence(person, person.fall)
            elif person.down_s > 0 and person.is_down and person.denials < 2:
                events += self._ring_if_it_lasts(person, elapsed_s)
        return events

    def closed(self, incident: str, *, false_alarm: bool) -> None:
        """A carer has closed it. Whoever is still on the floor has not been forgotten."""
        owner = self._owner(incident)
        for person in [owner, *self._companions(owner, near=True)] if owner else []:
            # One press may be a slip, so it is believed only where the node has doubts itself.
            again = false_alarm and person.denials > 0
            person.denials += false_alarm * (1 if _is_seen_down(person) else 2)
            person.down_s = (1 - tuning.LASTING) * self.limits.on_floor_after_s
            person.floor_incident = person.fall = person.case = None
            if again and person.box and person.belief.seen >= 0.5:
                self._people.places.learn("rest", person.box, tuning.OFTEN)
            elif person.denials >= 2 and person.belief.seen < 0.5:
                self._people.believe(person, Evidence(person.evidence.mover * person.counted))

    def withdrawn(self, incident: str) -> None:
        """The resident has cancelled it. Their time on the floor counts from now."""
        if person := self._owner(incident):
            person.floor_incident, person.down_s, person.case = None, 0.0, None

    def _owner(self, incident: str) -> Person | None:
        return next((each for each in self._people if each.floor_incident == incident), None)

    def _landing(self, person: Person) -> Landing:
        on_floor, teachable = _is_seen_down(person), person.belief.seen >= 0.5
        if on_floor:
            around = self._people.places.around(person.box)
            taught = weigh(person.evidence, replace(around, place="taught"), self._people.weights)
            teachable = around.place != "rest" and taught.floor < tuning.DOUBT
        return Landing(on_floor, person.box if teachable else None)

    def _rests(self, box: Box | None) -> bool:
        return self._people.places.around(box).place in ("rest", "mattress", "taught")

    def _count_time_down(self, person: Person, elapsed_s: float) -> None:
        if person.belief.floor >= tuning.DOUBT:
            person.down_s += elapsed_s
        elif person.belief.floor < tuning.UNLIKELY and person.down_s > 0:
            if not (person.floor_incident or person.fall):
                self._journal.weighed("off_the_floor", person)
            person.down_s = 0.0

    def _follow_up(self, person: Person, incident: str) -> None:
        t = self._people.now
        # Whoever rises from where she has long been out of sight may be anybody.
        hidden_s = t - max(person.moved_t, person.vanished_t)
        if person.evidence.look and not person.rested and hidden_s > tuning.LOOK_AGAIN_S:
            person.unsure_t = t
        if _evidence(person, t) == "on_floor" and self._incidents.is_confirmed(incident):
            self._incidents.note_evidence(incident, "on_floor")

    def _wait_for_evidence(self, person: Person, fall: Fall) -> list[Event]:
        waited_s = self._people.now - person.fell_t
        # A rising score is given time to reach the threshold, so that `run` and `analyze` agree.
        seen = waited_s >= tuning.LANDED_S and person.confirmed and person.belief.seen >= 0.5
        late = waited_s >= tuning.EVIDENCE_S
        least = tuning.DOWN if person.evidence.look else tuning.DOUBT
        down = person.belief.floor >= least and person.denials < 2
        if down and (seen or late) and not self._shares_incident(person, near=True):
            return [self._suspect(person, fall, "seen_down" if seen else "not_seen_up")]
        if late or not person.evidence.fall:  # or they have been seen up since
            quiet = "rested" if self._rests(person.box) else "nobody_down"
            threshold = self.limits.fall_threshold
            self._journal.scored("same_incident" if down else quiet, person, fall, threshold)
            person.fall = None
            if not person.is_down:
                self._release(person)
            # Walking out of the picture can score too, with a landing that is still inside it.
            if late and person.is_lost and person.moved_t < person.fell_t + tuning.SETTLE_S:
                person.box = person.walked_to or person.box
        return []

    def _ring_if_it_lasts(self, person: Person, elapsed_s: float) -> list[Event]:
        t, limit_s = self._people.now, self.limits.on_floor_after_s
        if person.down_s <= elapsed_s:
            self._journal.weighed("found_down", person, wait_s=limit_s)
        limit_s *= 1 if person.belief.floor >= tuning.DOWN else tuning.LASTING
        if person.down_s < limit_s or self._shares_incident(person, near=True):
            return []
        details = {"reason": "still", "zone": None, "evidence": _evidence(person, t)}
        came_t = t - person.rest_s
        span = (came_t - tuning.SETTLE_S, came_t) if came_t > tuning.SETTLE_S else None
        event = self._incidents.declare("inactivity", details, span)
        person.floor_incident = event.details["incident"]
        self._journal.event(event, person)
        return [event]

    def _suspect(self, person: Person, fall: Fall, code: str) -> Event:
        event = self._incidents.suspect(fall)
        incident, wait_s = event.details["incident"], self._incidents.timing.confirm_after_s
        if other := self._owner(incident):  # at the limit, the newest incident stands in
            other.floor_incident = None
        person.floor_incident, person.fall = incident, None
        self._journal.scored(code, person, fall, self.limits.fall_threshold, wait_s=wait_s)
        return event

    def _recover(self, person: Person) -> list[Event]:
        incident, events = person.floor_incident, []
        if incident and not self._hand_over(person):
            events.append(self._incidents.recover(incident))
            self._journal.event(events[0], person)
        elif not incident and person.down_s > 0:
            self._journal.weighed("off_the_floor", person)
        person.start_again()
        self._release(person)
        return events

    def _release(self, person: Person) -> None:
        """What the fall score said has been answered."""
        person.floor_incident = person.case = None
        self._people.believe(person, replace(person.evidence, fall=0.0, was_down=False))

    def _hand_over(self, person: Person) -> bool:
        """An incident lasts while anybody who went down with them is seen on the floor."""
        others = self._companions(person, near=False)
        for other in others:
            if other.belief.floor >= tuning.DOWN and other.belief.seen >= 0.5:
                other.floor_incident, other.fall = person.floor_incident, None
                return True
        for other in others:
            if other.belief.seen < 0.5 and not other.counted:
                self._release(other)  # its motion was theirs
        return False

    def _companions(self, person: Person, *, near: bool) -> list[Person]:
        """Those without an incident who went down with them or, if `near`, lie at their place."""
        others = (p for p in self._people if p is not person and not p.floor_incident)
        return [other for other in others if other.is_down and _together(person, other, near=near)]

    def _shares_incident(self, person: Person, *, near: bool) -> bool:
        return any(p.floor_incident and _together(person, p, near=near) for p in self._people)


def _as_by_default(fall: Fall, threshold: float, *, strong: bool) -> float:
    """The score that is as far from the default threshold, which the weights were fitted to."""
    highest = 1.0 if strong else threshold / 2 if fall.lesson else threshold
    odds = log_odds(min(fall.confidence, highest)) - log_odds(threshold)
    return chance_of(odds + log_odds(DEFAULT_FALL_THRESHOLD))


def _together(one: Person, other: Person, *, near: bool) -> bool:
    apart_s = abs(one.fell_t - other.fell_t), abs(one.rest_s - other.rest_s)
    return any(each < tuning.TOGETHER_S for each in apart_s) or (near and one.is_at(other.box))


def _is_cleared(person: Person) -> bool:
    """Only evidence cancels, and a look from the middle of the fall is none."""
    known = person.read_t > person.fell_t + tuning.LANDED_S or person.evidence.mover < 0.5
    least = tuning.DOWN if person.confirmed and person.belief.seen >= 0.5 else tuning.DOUBT
    return known and person.belief.floor < least


def _is_surely_up(person: Person) -> bool:
    """One look is not enough. The check or more looks agree, or they have since moved off."""
    if not person.stood or person.unsure_t is not None or person.is_falling(person.seen_t):
        return False
    return person.confirmed or person.risen is not None or not person.rested


def _is_seen_down(person: Person) -> bool:
    """By what is seen, and whatever the fall score was."""
    odds = sum(part for source, part in person.belief.parts if source != "fall")
    return person.belief.seen * chance_of(odds) >= tuning.DOWN


def _evidence(person: Person, t: float) -> Literal["on_floor", "cannot_tell"]:
    lately = person.unsure_t is None or t - person.seen_t < tuning.LOOK_AGAIN_S
    seen = lately and person.belief.seen >= 0.5 and person.belief.floor >= tuning.DOWN
    return "on_floor" if seen else "cannot_tell"
