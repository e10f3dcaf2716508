"""Tells when somebody sits up in bed or leaves it. It only reads the list, and decides no fall.

A fall may be closed only once the bed is seen to be empty. This alert is worth something only while
help can still come, so it takes the first sign, unless somebody else may have given it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import time
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator

from penumbra.care import tuning
from penumbra.care.deadlines import Deadlines
from penumbra.care.movers import RISING
from penumbra.care.people import People
from penumbra.care.person import Person
from penumbra.care.zones import time_of_day
from penumbra.common.geometry import Box
from penumbra.contract.event_types import EventType
from penumbra.contract.events import Event
from penumbra.recognition.observation import Detection

_Posture = Literal["lying", "sitting", "standing", "unknown"]

_LYING_S = 15.0  # after which somebody has gone to bed, and is no longer settling
_RESTING_S = 60.0  # the same, if they are not seen to lie: they may be making the bed
_STEADY_S = 0.5  # that a posture must last
_STANDING = 0.85  # of a walker's height at that place
_SLENDER = 1.4  # height over width, of somebody who stands
#: By how much of a sleeper's length their outline must rise: with a look that agrees, and without.
_RISE, _SURE_RISE = 0.1, 0.3


def _hours_in(text: str) -> tuple[time, time]:
    begins, ends = re.split("[-\N{EN DASH}]", text)
    return time_of_day(begins), time_of_day(ends)


def _tidy(value: str) -> str:
    if (text := value.strip().lower()) in ("off", "night", "always"):
        return text
    try:
        begins, ends = _hours_in(text.replace("24:00", "00:00"))
    except ValueError:
        raise ValueError(
            'should be "off", "night", "always", or hours as in "21:30-07:00"'
        ) from None
    return f"{begins:%H:%M}-{ends:%H:%M}" if begins != ends else "always"


BedAlertHours = Annotated[str, BeforeValidator(str), AfterValidator(_tidy)]


@dataclass
class _Sleeper:
    zone: str | None
    box: Box  #: as they last lay
    since_t: float
    is_in_bed: bool = False  #: they have been there long enough
    has_sat_up: bool = False
    posture: _Posture = "lying"
    posture_t: float = 0.0


class BedAlert:
    def __init__(self, people: People) -> None:
        self._people = people
        self._sleepers: dict[Person, _Sleeper] = {}
        self._left_t = -tuning.REST_S

    def forget(self) -> None:
        """Whatever happened unwatched, as during a pause, is no news afterwards."""
        self._sleepers.clear()

    def advance(
        self, hours: str, deadlines: Deadlines, detections: Sequence[Detection]
    ) -> list[Event]:
        if hours == "off":
            self.forget()
            return []
        t, events = self._people.now, []
        for person in self._people:
            if person not in self._sleepers and person.box and self._is_in_a_bed(person):
                self._sleepers[person] = _Sleeper(person.place.zone, person.box, t)
        for person, sleeper in list(self._sleepers.items()):
            if news := self._follow(person, sleeper, detections):
                events.append(Event(news.value, t, {"zone": sleeper.zone}))
        return events if events and _is_wanted(hours, deadlines) else []

    def _is_in_a_bed(self, person: Person) -> bool:
        """An entry that stays behind at an empty bed is not somebody who has come back."""
        rests = person.counted and person.place.state == "resting" and not person.is_down
        is_new = max(person.seen_t, person.came_t) > self._left_t and not person.risen
        if not (rests and is_new and person.box):
            return False
        zone = self._people.places.zone(person.place.zone)
        # Seen from the foot of the bed, a sleeper has the shape of somebody who stands.
        x, ends = person.box.centre[0], (person.box.top, person.box.bottom)
        is_inside = zone is not None and all(zone.contains((x, y), tuning.REACH) for y in ends)
        stands = self._has_standing_shape(person.box) and not is_inside
        may_visit = stands or not self._is_alone(person)
        return _lies(person) or ((zone is None or zone.is_bed) and not may_visit)

    def _follow(
        self, person: Person, sleeper: _Sleeper, detections: Sequence[Detection]
    ) -> EventType | None:
        people, t = self._people, self._people.now
        if (posture := self._posture(person, sleeper.box, detections)) != sleeper.posture:
            sleeper.posture, sleeper.posture_t = posture, t
        held_s = t - max(sleeper.posture_t, sleeper.since_t)
        if not sleeper.is_in_bed:
            if person not in people or not self._is_in_a_bed(person):
                del self._sleepers[person]
            elif t - sleeper.since_t >= (_LYING_S if _lies(person) else _RESTING_S):
                sleeper.is_in_bed, sleeper.box = True, person.box or sleeper.box
            return None
        if self._has_left(person, sleeper.box) or (posture == "standing" and held_s >= _STEADY_S):
            del self._sleepers[person]
            self._left_t = t
            return EventType.LEFT_BED
        if person not in people or person.floor_incident or people.walks(person):
            del self._sleepers[person]
        elif posture == "sitting" and held_s >= _STEADY_S and not sleeper.has_sat_up:
            sleeper.has_sat_up = True
            return EventType.SAT_UP
        elif posture == "lying" and _lies(person) and person.box:
            if t - max(person.stirred_t, sleeper.posture_t) >= _LYING_S:
                sleeper.box = person.box
            sleeper.has_sat_up &= held_s < tuning.REST_S
        return None

    def _has_left(self, person: Person, lay: Box) -> bool:
        if self._people.walks(person):  # far from the bed, it is a newcomer who is taken for them
            return person.is_near(lay, tuning.STRIDE)
        return person in self._people.got_up or bool(person.risen and self._is_alone(person))

    def _posture(self, person: Person, lay: Box, detections: Sequence[Detection]) -> _Posture:
        box, aspect = person.box, self._people.places.aspect
        if box is None or not self._is_alone(person):
            return "unknown"
        is_own = person.stirred_t == self._people.now
        for motion in (each for each in detections if is_own and each.track == person.track):
            rises = motion.label in RISING or motion.upright >= tuning.UPRIGHT_VOTE
            # Seen from above, whoever stands before a bed reaches no higher than they lay.
            lay_across = lay.width * aspect >= max(lay.height, _STANDING * motion.box.height)
            is_higher = lay_across or self._rise(lay, motion.box) >= _SURE_RISE
            if rises and is_higher and self._has_standing_shape(motion.box):
                return "standing"
        rise = self._rise(lay, box)
        has_turned_upright = lay.width * aspect > lay.height and box.width * aspect < box.height
        sits = rise >= _SURE_RISE or (not _lies(person) and (rise >= _RISE or has_turned_upright))
        return "sitting" if sits and person.belief.seen >= 0.5 else "lying"

    def _rise(self, lay: Box, box: Box) -> float:
        """As a share of their length. Under a duvet, `lay` may hold little more than a head."""
        length = max(lay.length(self._people.places.aspect), tuning.ASSUMED_STATURE)
        return (lay.top - box.top) / length

    def _has_standing_shape(self, box: Box) -> bool:
        places = self._people.places
        stature = places.floor.stature_at(box.bottom) or tuning.ASSUMED_STATURE
        return box.height >= max(_STANDING * stature, _SLENDER * box.width * places.aspect)

    def _is_alone(self, person: Person) -> bool:
        """Nobody is near enough to be taken for them."""
        return not any(
            other.counted and other.box and person.is_near(other.box, tuning.STRIDE)
            for other in self._people
            if other not in (person, person.risen)
            and not (other.place.state == "out_of_view" and other.place.zone)
        )


def _lies(person: Person) -> bool:
    belief = person.belief
    return belief.seen >= 0.5 and belief.in_bed >= max(belief.seated, belief.upright)


def _is_wanted(hours: str, deadlines: Deadlines) -> bool:
    """If the time of day is not known, an alert too many is better than none."""
    if hours == "always" or deadlines.local_time is None:
        return True
    return deadlines.is_night if hours == "night" else deadlines.is_between(*_hours_in(hours))
