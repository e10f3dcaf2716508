"""One entry in the list of people."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Literal

from penumbra.care import tuning
from penumbra.care.belief import Belief, Evidence, Reading
from penumbra.care.movers import Mover
from penumbra.care.state import SavedPerson
from penumbra.common.geometry import Box
from penumbra.recognition.observation import Fall
from penumbra.vision.bodies.scene import Body, Question


@dataclass(frozen=True)
class Place:
    state: Literal["unknown", "in_room", "resting", "out_of_view", "elsewhere"] = "unknown"
    zone: str | None = None


IN_ROOM, ELSEWHERE = Place("in_room"), Place("elsewhere")


@dataclass(eq=False)
class Person:
    """Somebody at home or, until they are `counted`, something that may be."""

    # These outlast a restart.
    box: Box | None = None  #: None if this camera has no place for them
    evidence: Evidence = field(default_factory=Evidence)
    place: Place = Place()
    counted: bool = False  #: surely a person, so they have a deadline
    rested: bool = False  #: seen at rest here, and not seen to leave
    apart: bool = False  #: seen in one place while somebody else was in another
    astray: bool = False  #: they may have gone anywhere unseen, as in the dark
    floor_incident: str | None = None
    wait_incident: str | None = None
    asked: bool = False  #: a question about their timer has gone out
    denials: int = 0  #: false alarms since they last walked
    still_s: float = 0.0  #: since they were up and moving, or a carer answered for them
    exposed_s: float = 0.0  #: as much of that as they spent in the room and out of bed
    rest_s: float = 0.0  #: at this place
    down_s: float = 0.0  #: on the floor; below 0 after a carer's answer
    company_s: float = 0.0  #: for which somebody else has been about since they went missing

    belief: Belief = field(default_factory=Belief)
    body: Body | None = None
    track: int | None = None
    case: int | None = None  #: numbers the reasons about this stay
    fall: Fall | None = None  #: a score that waits for evidence
    before: Question | None = None  #: a look at them just before that fall
    #: A walker who came from their place. It is they, if that place turns out to be empty.
    risen: Person | None = None
    landing: Box | None = None  #: where they were first seen at rest after a fall
    walked_to: Box | None = None  #: where their motion had got to when `fall` was scored
    left_to: Box | None = None  #: where the latest motion that began at their place has got to
    #: Since when somebody else may be in their place, unnoticed.
    unsure_t: float | None = None
    stood: bool = False  #: the latest look that showed them had them surely on their feet
    confirmed: bool = False  #: their evidence has a second check or, if there is none, two looks
    came_t: float = 0.0  #: looks from before it are not of this stay
    up_t: float = -math.inf
    moved_t: float = -math.inf  #: their box last followed motion
    stirred_t: float = -math.inf  #: motion last began at their place
    vanished_t: float = -math.inf  #: their place was first seen empty
    fell_t: float = -math.inf
    covered_t: float = -math.inf  #: somebody else, or `risen`, was last at their place
    read_t: float = -math.inf  #: of the latest look or silhouette that counted
    seen_t: float = -math.inf  #: of the latest that showed them

    @classmethod
    def restored(cls, saved: SavedPerson) -> Person:
        kept = saved.evidence
        look, check = (Reading(**dict(each)) if each else None for each in (kept.look, kept.check))
        return cls(
            saved.box.box() if saved.box else None,
            Evidence(look=look, check=check, **kept.model_dump(exclude={"look", "check"})),
            Place(saved.place.state, saved.place.zone),
            **saved.model_dump(exclude={"box", "evidence", "place"}),
        )

    @property
    def is_down(self) -> bool:
        """On the floor, or taken to be until that is settled."""
        return self.floor_incident is not None or self.belief.floor >= tuning.DOUBT

    @property
    def is_lost(self) -> bool:
        """They are not in sight, and nothing says that they are still where they were."""
        return not (self.rested or self.is_down or self.belief.seen >= 0.5)

    @property
    def is_settled(self) -> bool:
        """They must get up before they can walk."""
        return self.is_down or (self.rested and self.belief.stands < 0.5)

    @property
    def has_incident(self) -> bool:
        return bool(self.floor_incident or self.wait_incident)

    def is_falling(self, t: float) -> bool:
        """So soon after a fall, the motion model's vote is still about the walk before it."""
        return t - self.fell_t < tuning.SETTLE_S

    def iou(self, box: Box) -> float:
        return self.box.iou(box) if self.box else 0.0

    def has_stirred_since(self, t: float) -> bool:
        return self.body is not None and self.body.unchanged_since >= t

    def began(self, mover: Mover, t: float) -> bool:
        """Whether this motion began at their place, or goes on from motion that did."""
        lately = t - max(self.stirred_t, self.moved_t) < tuning.SETTLE_S
        led_there = self.left_to is not None and self.left_to.shared_area(mover.came_from) > 0
        goes_on = lately and (mover.track == self.track or led_there)
        # The box of someone who is moving is often of a part of them.
        moves = self.rested and self.has_stirred_since(mover.began_t - tuning.HALT_S)
        return goes_on or self.is_near(mover.came_from, tuning.STRIDE if moves else tuning.REACH)

    def is_at(self, box: Box | None) -> bool:
        return bool(self.box and box and self.box.overlap(box) > tuning.OVERLAP)

    def is_near(self, box: Box, reach: float = tuning.REACH) -> bool:
        return bool(self.box and self.box.grown(reach).shared_area(box))

    def come_to(self, t: float, box: Box) -> None:
        """Begin a stay at a new place."""
        self.box, self.came_t, self.rest_s = box, t, 0.0
        self.rested, self.body, self.left_to, self.unsure_t = False, None, None, None
        self.read_t = self.seen_t = -math.inf
        self.stood, self.confirmed, self.landing = False, False, None

    def start_again(self) -> None:
        self.still_s = self.exposed_s = self.company_s = 0.0
        self.asked = False
