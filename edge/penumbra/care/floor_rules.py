"""Suspect when being on the floor jumps, ring when it has lasted, close when that person is up."""

from dataclasses import dataclass, replace
from typing import Literal

from penumbra.care import tuning
from penumbra.care.belief import Evidence, chance_of, log_odds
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
    """How a suspected fall ended up, for a lesson."""

    on_floor: bool
    place: Box | None  #: of somebody at rest, off the floor


class FloorRules:
    def __init__(
        self, limits: Limits, people: People, incidents: Incidents, journal: Journal
    ) -> None:
        self.limits = limits
        self._people, self._incidents, self._journal = people, incidents, journal

    @property
    def landings(self) -> dict[str, Landing]:
        return {
            p.floor_incident: Landing(down, p.box if p.belief.seen >= 0.5 and not down else None)
            for p in self._people
            if p.floor_incident and p.evidence.look
            for down in [_is_clearly_down(p)]
        }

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
        highest = 1.0 if strong else threshold / 2 if fall.lesson else threshold
        score = log_odds(min(fall.confidence, highest))
        score += log_odds(DEFAULT_FALL_THRESHOLD) - log_odds(threshold)
        score = max(chance_of(score), person.evidence.fall)
        people.believe(person, replace(person.evidence, fall=score))
        if person.floor_incident:
            return []
        movers.begin_anew(fall.track, fall.landing)
        if person.fell_t == people.now and (before := movers.box_at(fall.track, fall.start)):
            person.before = Question(*before)
            movers.questions.append(person.before)
        waiting, person.denials = person.fall, person.denials * (not strong)
        person.fall = fall = replace(
            fall, confidence=max(fall.confidence, (waiting or fall).confidence)
        )
        resting = self._rests(fall.landing)
        if strong and not resting and not self._shares_incident(person, near=False):
            return [self._suspect(person, fall, "over_threshold")]
        # The score may pass the threshold only after the wait has begun.
        if fall.lesson and fall.confidence >= threshold > (waiting.confidence if waiting else 0):
            facts: dict[str, float | str] = {"lesson": fall.lesson, "wait_s": tuning.EVIDENCE_S}
            self._journal.scored("lesson", person, fall, threshold, **facts)
        elif waiting is None:
            code = "resting_place" if resting else "weak"
            self._journal.scored(code, person, fall, threshold, wait_s=tuning.EVIDENCE_S)
        return []

    def end_countdowns(self, t: float) -> list[Event]:
        """Weigh the suspicions whose countdown ends by `t`, before they are confirmed."""
        events, due = [], self._incidents.due(t)
        for person in self._people if due else ():
            if (incident := person.floor_incident) not in due or incident is None:
                continue
            belief, evidence = person.belief, person.evidence
            known = evidence.look or evidence.mover < 0.5  # only evidence ends an alert
            least = tuning.DOWN if person.confirmed and belief.seen >= 0.5 else tuning.DOUBT
            if belief.floor < least and known:
                if not self._hand_over(person):
                    seen = belief.seen >= 0.5
                    event = self._incidents.cancel(
                        incident, "not_on_floor" if seen else "nobody_there"
                    )
                    events.append(self._told(event, person))
                self._release(person)
        for person in self._people:
            if person.floor_incident and person.floor_incident in due:
                self._incidents.note_evidence(
                    person.floor_incident, _evidence(person, self._people.now)
                )
        return [replace(event, t=t) for event in events]

    def advance(self, elapsed_s: float) -> list[Event]:
        events = []
        for person in self._people.got_up:
            if person not in self._people:
                events += self._recover(person)
        for person in self._people:
            belief = person.belief
            if belief.floor >= tuning.DOUBT:
                person.down_s += elapsed_s
            elif belief.floor < tuning.UNLIKELY:
                if person.down_s > 0 and not (person.floor_incident or person.fall):
                    self._journal.weighed("off_the_floor", person)
                person.down_s = min(person.down_s, 0.0)
            if self._is_surely_up(person) and (person.floor_incident or person.evidence.fall):
                events += self._recover(person)
            if incident := person.floor_incident:
                # Whoever rises from where she has long been out of sight may be anybody.
                hidden_s = self._people.now - max(person.moved_t, person.vanished_t)
                if person.evidence.look and not person.rested and hidden_s > tuning.LOOK_AGAIN_S:
                    person.unsure_t = self._people.now
                if _evidence(
                    person, self._people.now
                ) == "on_floor" and self._incidents.is_confirmed(incident):
                    self._incidents.note_evidence(incident, "on_floor")
            elif person.fall:
                events += self._wait_for_evidence(person, person.fall)
            elif person.down_s > 0 and person.denials < 2:
                events += self._ring_if_it_lasts(person, elapsed_s)
        return events

    def closed(self, incident: str, *, false_alarm: bool) -> None:
        """A carer has closed it. Whoever is still on the floor has not been forgotten."""
        for owner in [each for each in self._people if each.floor_incident == incident]:
            for person in [owner, *self._companions(owner, near=True)]:
                # One press may be a slip, so it is believed only where the node has doubts itself.
                person.denials += false_alarm * (1 if _is_clearly_down(person) else 2)
                person.down_s = (1 - tuning.LASTING) * self.limits.on_floor_after_s
                person.floor_incident = person.fall = person.case = None
                if person.denials >= 2 and person.box and person.belief.seen >= 0.5:
                    self._people.places.learn("rest", person.box, tuning.OFTEN)
                elif person.denials >= 2:
                    self._people.believe(person, Evidence(person.evidence.mover * person.counted))

    def withdrawn(self, incident: str) -> None:
        """The resident has cancelled it. Their time on the floor counts from now."""
        for person in self._people:
            if person.floor_incident == incident:
                person.floor_incident, person.down_s, person.case = None, 0.0, None

    def _rests(self, box: Box | None) -> bool:
        return self._people.places.around(box).place in ("rest", "mattress", "taught")

    def _is_surely_up(self, person: Person) -> bool:
        """One look is not enough. The check or more looks agree, or they have since moved off."""
        if not person.stood or person.unsure_t is not None or person.is_falling(person.seen_t):
            return False
        return person.confirmed or person.risen is not None or not person.rested

    def _wait_for_evidence(self, person: Person, fall: Fall) -> list[Event]:
        late = self._people.now - person.fell_t >= tuning.EVIDENCE_S
        # A rising score is given time to reach the threshold, so that `run` and `analyze` agree.
        ripe = self._people.now - person.fell_t >= tuning.SETTLE_S / 2
        seen = ripe and person.confirmed and person.belief.seen >= 0.5
        least = tuning.DOWN if person.evidence.look else tuning.DOUBT
        down = person.belief.floor >= least and person.denials < 2
        if down and (seen or late) and not self._shares_incident(person, near=True):
            return [self._suspect(person, fall, "seen_down" if seen else "not_seen_up")]
        if late or not person.evidence.fall:  # or they have been seen up since
            code = (
                "same_incident" if down else "rested" if self._rests(person.box) else "nobody_down"
            )
            self._journal.scored(code, person, fall, self.limits.fall_threshold)
            person.fall = None
            if not person.is_down:
                self._release(person)
        return []

    def _ring_if_it_lasts(self, person: Person, elapsed_s: float) -> list[Event]:
        limit_s = self.limits.on_floor_after_s
        if person.down_s <= elapsed_s and person.is_down:
            self._journal.weighed("found_down", person, wait_s=limit_s)
        limit_s *= 1 if person.belief.floor >= tuning.DOWN else tuning.LASTING
        if (
            person.down_s < limit_s
            or not person.is_down
            or self._shares_incident(person, near=True)
        ):
            return []
        details = {"reason": "still", "zone": None, "evidence": _evidence(person, self._people.now)}
        came_t = self._people.now - person.rest_s
        span = (came_t - tuning.SETTLE_S, came_t) if came_t > tuning.SETTLE_S else None
        event = self._incidents.declare("inactivity", details, span)
        person.floor_incident = event.details["incident"]
        return [self._told(event, person)]

    def _suspect(self, person: Person, fall: Fall, code: str) -> Event:
        event = self._incidents.suspect(fall)
        incident = event.details["incident"]
        for other in self._people:  # at the limit, the newest incident stands in for this one
            other.floor_incident = (
                None if other.floor_incident == incident else other.floor_incident
            )
        person.floor_incident, person.fall = incident, None
        limits, wait_s = self.limits, self._incidents.timing.confirm_after_s
        self._journal.scored(code, person, fall, limits.fall_threshold, wait_s=wait_s)
        return event

    def _recover(self, person: Person) -> list[Event]:
        incident, events = person.floor_incident, []
        if not incident and person.down_s > 0:
            self._journal.weighed("off_the_floor", person)
        if incident and not self._hand_over(person):
            events.append(self._told(self._incidents.recover(incident), person))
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
        heir = next((p for p in others if p.belief.floor >= tuning.DOWN <= p.belief.seen), None)
        if heir:
            heir.floor_incident, heir.fall = person.floor_incident, None
        for other in others if heir is None else ():
            if other.belief.seen < 0.5 and not other.evidence.walked:
                self._release(other)  # its motion was theirs
        return heir is not None

    def _companions(self, person: Person, *, near: bool) -> list[Person]:
        """Those without an incident who went down with them or, if `near`, lie at their place."""
        others = (p for p in self._people if p is not person and not p.floor_incident)
        return [other for other in others if other.is_down and _together(person, other, near=near)]

    def _shares_incident(self, person: Person, *, near: bool) -> bool:
        return any(p.floor_incident and _together(person, p, near=near) for p in self._people)

    def _told(self, event: Event, person: Person) -> Event:
        self._journal.event(event, person)
        return event


def _together(one: Person, other: Person, *, near: bool) -> bool:
    apart_s = abs(one.fell_t - other.fell_t), abs(one.rest_s - other.rest_s)
    at_once = any(each < tuning.TOGETHER_S for each in apart_s)
    return at_once or (near and one.is_at(other.box))


def _is_clearly_down(person: Person) -> bool:
    """By what is seen, and whatever the fall score was."""
    parts = dict(person.belief.parts)
    odds = sum(parts.values()) - parts.get("fall", 0.0)
    return person.belief.seen * chance_of(odds) >= tuning.DOWN


def _evidence(person: Person, t: float) -> Literal["on_floor", "cannot_tell"]:
    belief = person.belief
    lately = person.unsure_t is None or t - person.seen_t < tuning.LOOK_AGAIN_S
    seen = lately and belief.seen >= 0.5 and belief.floor >= tuning.DOWN
    return "on_floor" if seen else "cannot_tell"
