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
    kind: _Kind | None = None
    situation: Annotated[Word, one_of(Situation)] | None = None
    title: Word | None = None
    reason: Word | None = None
    zone: Word | None = None
    evidence: Annotated[Word, one_of(["on_floor", "cannot_tell"])] | None = None
    not_back_to: Word | None = None
    time_trusted: bool = False

    @property
    def wording(self) -> Wording:
        return wording_of(self.situation)

    @property
    def heading(self) -> str:
        """The node's own title, which is right also for a situation that is not known here."""
        return self.title or self.wording.title


class Event(IncidentDetails):
    schema_version: int = Field(default=1, alias="schema")
    id: Id
    event_type: Word
    t: float | None = None
    node: Word | None = None
    time: Time
    incident: Id | None = None
    by: Word | None = None
    note: Text | None = None
    where: _Where | None = None
    label: Word | None = None
    confidence: float | None = None
    start: float | None = None
    end: float | None = None
    cause: Word | None = None
    remedy: Text | None = None
    rings_in_s: float | None = None
    question: Id | None = Field(default=None, description="The id that `answer` takes.")
    about: _About | None = Field(default=None, description="What the question is about.")
    open_for_s: float | None = Field(default=None, description="How long it waits for an answer.")

    @property
    def rings(self) -> bool:
        return self.event_type in RINGS


class ListedIncident(IncidentDetails):
    incident: Id
    kind: _Kind
    since: Time
    confirmed: bool = True
    acknowledged: bool = False
    someone_seen: _Where | None = None


class ListedQuestion(Payload):
    question: Id = Field(description="The id that `answer` takes.")
    about: _About = Field(description="What the question is about.")
    since: Time = Field(description="When it was asked.")
    until: Time | None = Field(default=None, description="When the node stops waiting.")
    polygon: tuple[tuple[float, float], ...] | None = Field(
        default=None, max_length=32, description="The place that is meant, drawn like a zone."
    )


class Presence(Payload):
    state: Annotated[Word, one_of(PRESENCE)] = "unknown"
    zone: Word | None = None
    since: Time | None = None
    occupied: bool | None = Field(default=None, description="Somebody is in this room.")
    in_bed: bool | None = Field(default=None, description="Somebody is in a bed in this room.")


class FaultDetails(Payload):
    fault: Word
    reason: Text
    remedy: Text
    dismissible: bool = False


class _Troubles(Payload):
    blind: Word | None = None
    faults: tuple[Word, ...] = Field(default=(), max_length=32)
    fault_details: tuple[FaultDetails, ...] = Field(default=(), max_length=32)


class Status(_Troubles):
    incidents: tuple[ListedIncident, ...] = Field(max_length=MOST_LISTED)
    mode: Annotated[Word, one_of(MODES)] = "watching"
    mode_until: Time | None = None
    mode_by: Word | None = None
    changed_by: Word | None = None
    timers_off: tuple[Word, ...] = Field(default=(), max_length=32)
    presence: Presence = Presence()
    proposed_zones: tuple[dict[str, Any], ...] = ()
    questions: tuple[ListedQuestion, ...] = Field(
        default=(), max_length=32, description="The questions that wait for an answer."
    )


class Fall(Payload):
    state: Annotated[Word, one_of(["clear", "suspected", "confirmed"])]
    incident: Id | None = None
    since: Time | None = None


class Health(_Troubles):
    fps: float
    lag_s: float | None = None
    t: float | None = None
    cpu_percent: float | None = None
    memory_mb: float | None = None
    temperature_c: float | None = None
    throttled: bool | None = None
    under_voltage: bool | None = None
    disk_free_mb: int | float | None = None
    disk_writable: bool | None = None
    swap_safe: bool | None = None
    clock_synchronised: bool | None = None
    kernel_path: Word | None = None
    outbox_depth: int | float | None = None
    instance: Word | None = None
    encoder: bool | None = None
    blind_cause: Word | None = None
    blind_remedy: Text | None = None
    version: Word | None = None
    model: Word | None = None


class Config(Payload):
    """The remote settings in force, as `to_json()`. Their own schema is in `settings`."""

    model_config = ConfigDict(extra="allow")


class Lesson(Payload):
    id: Word
    kind: Annotated[Word, one_of(["false_alarm", "ordinary"])]
    time: Word
    windows: int
    active: bool


class Lessons(Payload):
    lessons: tuple[Lesson, ...]


class Seen(Payload):
    home: Word
    sighting: str | None = Field(default=None, max_length=40)  #: the same in each repeat
    age_s: float | None = Field(default=None, ge=0)
    gone_out: bool = False  #: they have since left by this node's front door


class Result(Payload):
    ok: bool
    code: Annotated[Word, one_of(ErrorCode)] | None = None
    error: Text | None = None
    note: Text | None = None
    learned: bool | None = None
    request_id: str | int | None = None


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
