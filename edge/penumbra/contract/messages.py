"""A model for each JSON topic that a node publishes."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field

from penumbra.contract.errors import ErrorCode
from penumbra.contract.event_types import MOST_OPEN, MOST_OPEN_IN_ALL, RINGS
from penumbra.contract.fields import Id, Payload, Text, Time, Word, one_of
from penumbra.contract.situations import Situation, Wording, wording_of
from penumbra.contract.words import MODES, PRESENCE, QUESTIONS

MOST_LISTED = MOST_OPEN_IN_ALL + 4  #: in one room, with some whose end a client has yet to hear of
_Where = Annotated[Word, one_of(["here", "elsewhere"])]
_Kind = Annotated[Word, one_of(MOST_OPEN)]
_About = Annotated[Word, one_of(QUESTIONS)]


class IncidentDetails(Payload):
    kind: _Kind | None = Field(default=None, description="The kind of incident.")
    situation: Annotated[Word, one_of(Situation)] | None = Field(
        default=None, description="What is wrong."
    )
    title: Word | None = Field(
        default=None, description="The situation in a few words, for a carer."
    )
    reason: Word | None = Field(
        default=None, description="Why it began or ended, or why the node is blind."
    )
    zone: Word | None = Field(default=None, description="The zone that it concerns.")
    evidence: Annotated[Word, one_of(["on_floor", "cannot_tell"])] | None = Field(
        default=None, description="Whether the person was seen on the floor."
    )
    not_back_to: Word | None = Field(
        default=None, description="The rest zone that somebody has not come back to."
    )
    time_trusted: bool = Field(
        default=False, description="Whether the node's clock was synchronised."
    )

    @property
    def wording(self) -> Wording:
        return wording_of(self.situation)

    @property
    def heading(self) -> str:
        """The node's own title, which is right also for a situation that is not known here."""
        return self.title or self.wording.title


class Event(IncidentDetails):
    schema_version: int = Field(
        default=1, alias="schema", description="The version of this format."
    )
    id: Id = Field(description="A random id. A repeat has the same one.")
    event_type: Word = Field(description="What happened.")
    t: float | None = Field(
        default=None, description="When the node decided, in seconds since its start."
    )
    node: Word | None = Field(default=None, description="The node's name.")
    time: Time = Field(description="When it happened.")
    incident: Id | None = Field(default=None, description="The id of the incident.")
    by: Word | None = Field(default=None, description="Who answered.")
    note: Text | None = Field(default=None, description="What they noted.")
    where: _Where | None = Field(default=None, description="In which room someone was seen.")
    label: Word | None = Field(default=None, description="The name of the action.")
    confidence: float | None = Field(
        default=None, description="The score of the action or fall, from 0 to 1."
    )
    start: float | None = Field(
        default=None, description="When the action began, on the clock of `t`."
    )
    end: float | None = Field(default=None, description="When it ended.")
    pace: float | None = Field(
        default=None,
        description="The speed of a walk across the picture, in the walker's own heights a second.",
    )
    cause: Word | None = Field(default=None, description="The exact cause of blindness.")
    remedy: Text | None = Field(default=None, description="What a carer can do about it.")
    rings_in_s: float | None = Field(
        default=None, description="The time left until a question becomes an alert."
    )
    question: Id | None = Field(default=None, description="The id that `answer` takes.")
    about: _About | None = Field(default=None, description="What the question is about.")
    open_for_s: float | None = Field(default=None, description="How long it waits for an answer.")

    @property
    def rings(self) -> bool:
        return self.event_type in RINGS


class ListedIncident(IncidentDetails):
    incident: Id = Field(description="The id of the incident.")
    kind: _Kind = Field(description="The kind of incident.")
    since: Time = Field(description="When it opened.")
    confirmed: bool = Field(default=True, description="It is false while a fall is only suspected.")
    acknowledged: bool = Field(default=False, description="Whether somebody is on the way.")
    someone_seen: _Where | None = Field(
        default=None, description="Where somebody has been seen walking since it opened."
    )


class ListedQuestion(Payload):
    question: Id = Field(description="The id that `answer` takes.")
    about: _About = Field(description="What the question is about.")
    since: Time = Field(description="When it was asked.")
    until: Time | None = Field(default=None, description="When the node stops waiting.")
    polygon: tuple[tuple[float, float], ...] | None = Field(
        default=None, max_length=32, description="The place that is meant, drawn like a zone."
    )


class Presence(Payload):
    state: Annotated[Word, one_of(PRESENCE)] = Field(
        default="unknown", description="Where the resident is thought to be."
    )
    zone: Word | None = Field(default=None, description="The zone that they are in, or left by.")
    since: Time | None = Field(default=None, description="Since when.")
    occupied: bool | None = Field(default=None, description="Somebody is in this room.")
    in_bed: bool | None = Field(default=None, description="Somebody is in a bed in this room.")
    company: bool | None = Field(
        default=None, description="Two people have been seen, and both may still be at home."
    )


class FaultDetails(Payload):
    fault: Word = Field(description="The fault's name.")
    reason: Text = Field(description="What is wrong, for a carer.")
    remedy: Text = Field(description="What to do about it.")
    dismissible: bool = Field(
        default=False,
        description="Whether `dismiss_faults` ends it. The others end when their cause does.",
    )


class _Troubles(Payload):
    blind: Word | None = Field(
        default=None, description="Why the node cannot see, or null if it can."
    )
    faults: tuple[Word, ...] = Field(
        default=(), max_length=32, description="The names of the node's faults."
    )
    fault_details: tuple[FaultDetails, ...] = Field(
        default=(), max_length=32, description="The same faults, with words for a carer."
    )


class Status(_Troubles):
    incidents: tuple[ListedIncident, ...] = Field(
        max_length=MOST_LISTED, description="The open incidents."
    )
    mode: Annotated[Word, one_of(MODES)] = Field(default="watching", description="The node's mode.")
    mode_until: Time | None = Field(default=None, description="When the mode ends.")
    mode_by: Word | None = Field(default=None, description="Who set the mode.")
    changed_by: Word | None = Field(
        default=None,
        description="Who last changed the settings. It is null after an edit of the file.",
    )
    timers_off: tuple[Word, ...] = Field(
        default=(), max_length=32, description="The inactivity timers that are switched off."
    )
    presence: Presence = Field(default=Presence(), description="Where the resident is.")
    proposed_zones: tuple[dict[str, Any], ...] = Field(
        default=(), description="Rest zones for the places where somebody often rests."
    )
    questions: tuple[ListedQuestion, ...] = Field(
        default=(), max_length=32, description="The questions that wait for an answer."
    )


class Fall(Payload):
    state: Annotated[Word, one_of(["clear", "suspected", "confirmed"])] = Field(
        description="The state of the worst open fall, and of the newest among equals."
    )
    incident: Id | None = Field(default=None, description="Its id.")
    since: Time | None = Field(default=None, description="When it opened.")


class Health(_Troubles):
    fps: float = Field(description="The frames analysed each second.")
    lag_s: float | None = Field(
        default=None, description="The age of the last frame when its analysis ended."
    )
    t: float | None = Field(default=None, description="The seconds since the node's start.")
    time: Time | None = Field(default=None, description="What the node's clock read.")
    cpu_percent: float | None = Field(default=None, description="The node's use of the processor.")
    memory_mb: float | None = Field(default=None, description="The node's use of memory.")
    temperature_c: float | None = Field(default=None, description="The board's temperature.")
    throttled: bool | None = Field(
        default=None, description="Whether the board has slowed itself down."
    )
    under_voltage: bool | None = Field(
        default=None, description="Whether its power supply is too weak."
    )
    disk_free_mb: int | float | None = Field(
        default=None, description="The free space for the state folder."
    )
    disk_writable: bool | None = Field(
        default=None, description="Whether the state folder can be written."
    )
    swap_safe: bool | None = Field(
        default=None, description="Whether frames are kept out of swap on a disk."
    )
    clock_synchronised: bool | None = Field(
        default=None, description="Whether a time service has set the clock."
    )
    kernel_path: Word | None = Field(
        default=None, description="The instruction set that the entropy kernel uses."
    )
    outbox_depth: int | float | None = Field(
        default=None, description="The number of events that wait for the broker."
    )
    instance: Word | None = Field(
        default=None, description="An id by which two nodes of one name notice each other."
    )
    encoder: bool | None = Field(default=None, description="Whether posture checks are working.")
    blind_cause: Word | None = Field(default=None, description="The exact cause of blindness.")
    blind_remedy: Text | None = Field(default=None, description="What a carer can do about it.")
    version: Word | None = Field(default=None, description="The release of Penumbra.")
    model: Word | None = Field(default=None, description="The start of the model file's SHA-256.")


class Config(Payload):
    """The remote settings in force, as `to_json()`. Their own schema is in `settings`."""

    model_config = ConfigDict(extra="allow")


class Lesson(Payload):
    id: Word = Field(description="The id that `forget` takes.")
    kind: Annotated[Word, one_of(["false_alarm", "ordinary"])] = Field(
        description="Whether it came from a false alarm or from calibration."
    )
    time: Word = Field(description="When it was taught.")
    windows: int = Field(description="How many descriptors of motion it holds.")
    active: bool = Field(description="Whether it is in use with the present model.")


class Lessons(Payload):
    lessons: tuple[Lesson, ...] = Field(description="What the node has been taught.")


class Seen(Payload):
    home: Word = Field(description="The sender's `home`.")
    sighting: str | None = Field(
        default=None, max_length=40, description="An id, which is the same in each repeat."
    )
    age_s: float | None = Field(default=None, ge=0, description="How long ago the person was seen.")
    gone_out: bool = Field(
        default=False, description="Whether they have since left by the front door."
    )
    in_sight: bool = Field(default=False, description="During an absence, it sees somebody now.")
    back: Annotated[Word, one_of(["asked", "yes", "no"])] | None = Field(
        default=None, description="It has asked whether the resident is back, or got this answer."
    )
    back_age_s: float = Field(default=0.0, ge=0, description="How long ago that was.")


class Result(Payload):
    ok: bool = Field(description="Whether the request was carried out.")
    code: Annotated[Word, one_of(ErrorCode)] | None = Field(
        default=None, description="Why it was refused, for programs."
    )
    error: Text | None = Field(
        default=None, description="The same for people. Its wording may change."
    )
    note: Text | None = Field(
        default=None, description="A remark on a request that was carried out."
    )
    learned: bool | None = Field(default=None, description="Whether a false alarm became a lesson.")
    request_id: str | int | None = Field(
        default=None, description="The request's own, if it had one."
    )


#: By the part of the topic after the node's name.
MODELS: dict[str, type[Payload]] = {
    "event": Event,
    "status": Status,
    "fall": Fall,
    "health": Health,
    "config": Config,
    "lessons": Lessons,
    "seen": Seen,
    "command/result": Result,
    "config/result": Result,
}
LARGEST_JSON_BYTES = 64 * 1024


def read(leaf: str, content: bytes) -> Payload:
    """Raises `ValueError` if it is malformed or too large, and `KeyError` for another topic."""
    if len(content) > LARGEST_JSON_BYTES:
        raise ValueError("too large")
    return MODELS[leaf].model_validate_json(content)
