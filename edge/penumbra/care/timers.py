"""Everyone who has not left has a deadline. This rings when one has passed."""

from typing import Any

from penumbra.care import tuning
from penumbra.care.deadlines import Deadlines, Overdue
from penumbra.care.incidents import Incidents
from penumbra.care.journal import Journal
from penumbra.care.people import People
from penumbra.care.person import ELSEWHERE, IN_ROOM, Person
from penumbra.care.questions import Questions
from penumbra.care.state import CareState, SavedNight
from penumbra.contract.events import Event
from penumbra.contract.situations import Situation, titled


class Timers:
    def __init__(
        self,
        deadlines: Deadlines,
        people: People,
        incidents: Incidents,
        questions: Questions,
        journal: Journal,
        saved: CareState,
    ) -> None:
        self.deadlines = deadlines
        self.watched_s = saved.watched_s  #: since the camera was put here
        self._people, self._incidents, self._journal = people, incidents, journal
        self._questions = questions
        self._left_bed, self._out_of_bed_s = saved.night.left_bed, saved.night.out_of_bed_s
        self._beds_in_use = {each.place.zone for each in people if each.place.state == "resting"}

    @property
    def night(self) -> SavedNight:
        return SavedNight(left_bed=self._left_bed, out_of_bed_s=self._out_of_bed_s)

    def advance(self, elapsed_s: float, *, rings: bool) -> list[Event]:
        self.watched_s += elapsed_s
        events = []
        for person in self._people.got_up:
            if incident := person.wait_incident:
                person.wait_incident = None
                events.append(self._incidents.close(incident, "recovered"))
                self._journal.event(events[-1], person)
        if not rings:
            self._left_bed, self._beds_in_use = None, set()
            return events
        events += self._watch_the_bed(elapsed_s)
        waits = False
        for person in self._people:
            if not (overdue := self._overdue(person)):
                continue
            if self._asks_first(person, overdue):
                waits = True
            else:
                events.append(self._ring(person, overdue))
        if not waits:
            self._questions.close("all_well", "withdrawn")
        return events

    def answered(self, *, all_well: bool) -> None:
        """Their timer starts again, or else the time for an answer is up."""
        for person in self._people:
            if person.asked and all_well:
                person.start_again()
            elif person.asked:
                person.exposed_s += tuning.UNANSWERED * self.deadlines.in_room_s

    def someone_is_up(self, *, here: bool) -> list[Event]:
        """Whoever it is, it is not known to be the one whom an open incident is about."""
        return [
            self._incidents.tell_of_someone(each.id, "here" if here else "elsewhere")
            for each in self._incidents.open
            if each.kind == "inactivity"
            and not {"evidence", "not_back_to", "someone_seen"} & each.details.keys()
            and not any(p.wait_incident == each.id and p.risen for p in self._people)
        ]

    def closed(self, incident: str, *, false_alarm: bool) -> None:
        """A carer has answered for them. A second false alarm says that they are not there."""
        if "not_back_to" in self._incidents.find(incident).details:
            self._left_bed = None
        for person in self._people:
            if incident == person.wait_incident or (
                incident == person.floor_incident and not false_alarm
            ):
                person.start_again()
            if incident == person.wait_incident:
                person.wait_incident, person.denials = None, person.denials + false_alarm
                if person.denials >= 2 and person.is_lost:
                    if person.box and person.place == IN_ROOM:
                        self._people.places.learn("door", person.box, tuning.OFTEN)
                    self._people.forget_place(person)

    def _overdue(self, person: Person) -> Overdue | None:
        people, deadlines, place = self._people, self.deadlines, person.place
        if not person.counted or person.wait_incident or person.floor_incident:
            return None
        if place == ELSEWHERE and people.now - people.peer_t < tuning.PEER_SILENT_S:
            return None  # the node that saw them last waits for them
        if person.denials >= 2:
            overdue = deadlines.unseen(person.still_s)
        elif place == IN_ROOM:
            overdue = deadlines.in_room(
                person.exposed_s - tuning.LOOK_AGAIN_S * self._may_be_up(person)
            )
        elif zone := people.places.zone(place.zone):
            # Nobody has been behind a door for longer than their place has been empty.
            gone_s = people.now - person.vanished_t if zone.is_door else person.still_s
            overdue = deadlines.in_zone(zone, min(person.still_s, gone_s))
        elif place.state == "resting":
            overdue = deadlines.in_bed(person.still_s)
        else:
            overdue = deadlines.unseen(person.still_s)
        overdue = overdue or deadlines.not_seen_by(person.still_s)
        # Somebody who is missing may be one with whoever lies there, or was seen since.
        missing = people.may_be_anywhere(person)
        if (
            overdue
            and missing
            and (people.has_company(person) or any(p.floor_incident for p in people))
        ):
            return None
        return overdue

    def _may_be_up(self, person: Person) -> bool:
        """Somebody has walked since their place stirred, and no look has yet said who."""
        lately = self._people.now - person.stirred_t < tuning.LOOK_AGAIN_S
        walked = any(p is not person and p.up_t > person.stirred_t for p in self._people)
        return person.rested and lately and walked and person.stirred_t > person.seen_t

    def _asks_first(self, person: Person, overdue: Overdue) -> bool:
        """Someone who vanished in the room may have gone through a door that nobody has drawn."""
        guess = overdue.reason == "still" and person.is_lost and person.evidence.look is not None
        if not guess or self.watched_s >= tuning.FIRST_DAYS_S:
            return False
        left_s = tuning.UNANSWERED * self.deadlines.in_room_s - person.exposed_s
        if left_s <= 0 or self.deadlines.unseen(person.still_s):
            return False
        if not person.asked:
            person.asked = True
            if "unseen" not in self.deadlines.limits.timers_off:
                left_s = min(left_s, self.deadlines.limits.unseen_after_s - person.still_s)
            details: dict[str, Any] = {"reason": "still", "zone": None, **titled(Situation.STILL)}
            event = self._questions.ask("all_well", left_s, **details, rings_in_s=round(left_s))
            self._journal.event(event, person)
        return True

    def _ring(self, person: Person, overdue: Overdue) -> Event:
        if person.asked:
            self._questions.close("all_well", "unanswered")
        details: dict[str, str | None] = {"reason": overdue.reason, "zone": overdue.zone}
        moved_t = max(person.moved_t, person.stirred_t)
        span = (moved_t - tuning.SETTLE_S, moved_t) if moved_t > 0 else None
        event = self._incidents.declare("inactivity", details, span)
        person.wait_incident = event.details["incident"]
        self._journal.event(event, person)
        return event

    def _watch_the_bed(self, elapsed_s: float) -> list[Event]:
        """Whoever leaves a bed with `back_within_s` at night should return, however they walk."""
        places = self._people.places
        in_use = {each.place.zone for each in self._people if each.place.state == "resting"}
        for name in self._beds_in_use - in_use:
            if (zone := places.zone(name)) and zone.back_within_s and self.deadlines.is_night:
                self._left_bed, self._out_of_bed_s = name, 0.0
        self._beds_in_use = in_use
        ringing = {each.details.get("not_back_to"): each.id for each in self._incidents.open}
        events = [
            self._incidents.close(i, "recovered")
            for bed, i in ringing.items()
            if bed and bed in in_use
        ]
        bed = places.zone(self._left_bed)
        self._out_of_bed_s += elapsed_s
        if bed is None or bed.name in in_use or not bed.back_within_s:
            self._left_bed, self._out_of_bed_s = None, 0.0
        elif self._out_of_bed_s >= bed.back_within_s and not any(
            p.has_incident for p in self._people
        ):
            self._left_bed = None
            if self.deadlines.is_night:  # or else they are up for the day
                details = {"reason": "out_of_view", "zone": None, "not_back_to": bed.name}
                events.append(self._incidents.declare("inactivity", details))
        for event in events:
            self._journal.event(event, None)
        return events
