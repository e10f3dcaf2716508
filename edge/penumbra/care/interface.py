"""What `Care.step` is given, and what it gives back. None of it changes afterwards."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from penumbra.care.commands import Command, PeerVisit
from penumbra.care.floor_rules import Landing
from penumbra.care.incidents import OpenIncident
from penumbra.care.modes import Mode
from penumbra.care.person import Place
from penumbra.care.questions import OpenQuestion
from penumbra.care.reasons import Reason
from penumbra.care.zones import Zone
from penumbra.common.geometry import Box
from penumbra.contract.events import Event
from penumbra.recognition.observation import Observation
from penumbra.vision.bodies.scene import Body, Question, Watch


class Moment(NamedTuple):
    """Stream time has reached `t`."""

    t: float
    picture_fault: str | None = None  #: a key of `blindness.CAUSES`
    observation: Observation | None = None  #: None unless a frame was analysed


CareInput = Moment | Command


class Status(NamedTuple):
    """What may be shown of `Care` at one moment."""

    incidents: tuple[OpenIncident, ...]  #: oldest first
    mode: Mode
    place: Place
    blind: str | None
    blind_cause: str | None  #: a key of `blindness.CAUSES`
    activity: str  #: the latest action's label, while anything moves
    up_t: float | None  #: when this camera last saw someone up and moving
    needs_clock: bool  #: a rule waits for the local time, which is not known
    gone_out: bool = False
    proposed_zones: tuple[Zone, ...] = ()
    gist: tuple[object, ...] = ()  #: it changes when the people are worth saving anew
    company: bool = False  #: two people have been seen apart, and both are still on the list
    questions: tuple[OpenQuestion, ...] = ()
    visit: PeerVisit | None = None  #: for the other nodes of the home
    occupied: bool = False  #: somebody is in this room
    in_bed: bool = False

    @property
    def worst_fall(self) -> OpenIncident | None:
        """Confirmed before suspected, then the newest, so that an old one hides no new one."""
        falls = [each for each in reversed(self.incidents) if each.kind == "fall"]
        return max(falls, key=lambda incident: incident.confirmed, default=None)


class RoomView(NamedTuple):
    """What `Care` makes of the room, for pictograms, lessons, the set-up page and `explain`."""

    #: Each with `on_floor`, `on_furniture`, `upright`, `nobody`, or None if it cannot tell.
    bodies: tuple[tuple[Body, str | None], ...]
    #: Works out the column and row of each trodden cell, of `state.FLOOR_CELLS` a side.
    floor_cells: Callable[[], list[tuple[int, int]]]
    places: Mapping[str, Box]  #: by incident: where its person is, or went down
    last_seen: Box | None  #: where the resident was
    landings: Mapping[str, Landing]  #: by incident, for each that is about the floor
    watched_cases: frozenset[int]  #: each `Reason.case` whose place is still watched


class Wanted(NamedTuple):
    """What `Care` asks of the frames to come."""

    places: tuple[Watch, ...]
    questions: tuple[Question, ...]  #: each is given once
    step_by_t: float  #: when a countdown ends, so that no step may be put off; else infinite


class Decision(NamedTuple):
    events: tuple[Event, ...]
    reasons: tuple[Reason, ...]  #: the looks, vetoes and decisions of this step
    status: Status
    view: RoomView
    wanted: Wanted
