"""The messages of any node, as lines for a person to read."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from penumbra.contract.messages import (
    Event,
    Fall,
    Health,
    ListedIncident,
    ListedQuestion,
    Status,
    read,
)
from penumbra.contract.topics import ONLINE, topic
from penumbra.contract.words import QUESTIONS
from penumbra.link.connection import Message

_LONGEST_LINE = 300
_LATE_AFTER_S = 30
_QUIET_EVENT_FIELDS = {"schema", "id", "event_type", "node", "time", "time_trusted", "t", "title"}

Level = Literal["calm", "warning", "alert"]


class Line(NamedTuple):
    text: str
    level: Level = "calm"


class EventDescriber:
    """Tells of each event once, and of state when it changes."""

    def __init__(self, *, health: bool = False) -> None:
        self._leaves = {"availability", "event", "fall", "status"} | (
            {"health"} if health else set()
        )
        self._told: dict[str, str] = {}
        self._offline: set[str] = set()

    def line(self, message: Message) -> Line | None:
        _, node, leaf = [*message.topic.split("/", 2), "", ""][:3]
        if leaf not in self._leaves or not message.payload:
            return None
        if leaf == "availability" and message.payload != ONLINE:
            self._offline.add(node)
            self._told.pop(topic(node, "status"), None)  # so that it is told again on its return
        elif leaf == "availability":
            self._offline.discard(node)
        try:
            line, event_id = _tell(leaf, message.payload, online=node not in self._offline)
        except ValueError:
            line, event_id = Line(f"unreadable message on {leaf}", "warning"), None
        if not line.text or self._told.get(message.topic) == (event_id or line.text):
            return None
        self._told[message.topic] = event_id or line.text
        text = f"{datetime.now():%H:%M:%S}  {node:<12}  {line.text}"
        return Line(printable(text[:_LONGEST_LINE]), line.level)


def printable(text: str) -> str:
    """Replace control characters, with which anyone who can publish could steer the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def _tell(leaf: str, payload: bytes, *, online: bool) -> tuple[Line, str | None]:
    """The line, and the id if it is an event's."""
    if leaf == "availability":
        return Line("online") if payload == ONLINE else Line("OFFLINE", "warning"), None
    match read(leaf, payload):
        case Event() as event:
            return Line(_event(event, payload), "alert" if event.rings else "calm"), event.id
        case Fall(state="clear"):
            return Line("no open fall"), None
        case Fall() as fall:
            return Line(fall_words(fall), fall_level(fall)), None
        case Status() as status:
            text = ", ".join(status_words(status, online=online))
            return Line(text, status_level(status)), None
        case Health() as health:
            shown = ("fps", "lag_s", "cpu_percent", "temperature_c", "outbox_depth")
            return Line("health  " + "  ".join(f"{k}={getattr(health, k)}" for k in shown)), None
    return Line(""), None


def fall_level(fall: Fall) -> Level:
    """Of one that is open."""
    return "warning" if fall.state == "suspected" else "alert"


def status_level(status: Status) -> Level:
    """Whatever is confirmed is an alert, also of a kind or situation that is not known here."""
    if any(each.confirmed for each in status.incidents):
        return "alert"
    is_amiss = status.incidents or status.blind or status.faults or status.mode == "paused"
    return "warning" if is_amiss else "calm"


def fall_words(fall: Fall) -> str:
    return f"FALL {fall.state.upper()}  incident {fall.incident}{_since(fall.since)}"


def _incident_words(incident: ListedIncident) -> str:
    state = (
        "OPEN" if incident.kind != "fall" else "CONFIRMED" if incident.confirmed else "SUSPECTED"
    )
    text = f"{incident.kind.upper()} {state}  incident {incident.incident}{_since(incident.since)}"
    return f"{text}: {incident.heading}" + " (acknowledged)" * incident.acknowledged


def _question_words(question: ListedQuestion) -> str:
    until = f"{question.until.astimezone():%a %H:%M}" if question.until else "some time"
    sentence = QUESTIONS.get(question.about, "it is of a newer release")
    asked = sentence.format(who="the resident", where="in the room", when=until)
    return f"QUESTION {question.question}: {asked[:1].upper()}{asked[1:]}"


def status_words(status: Status, *, online: bool) -> Iterator[str]:
    """Of an offline node's status only the incidents still hold."""
    yield from map(_incident_words, sorted(status.incidents, key=lambda each: -each.wording.rank))
    if len(status.incidents) > 1:
        yield f"{len(status.incidents)} incidents open"
    if not online:
        return
    if status.mode != "watching":
        until = (
            f" until {status.mode_until.astimezone():%a %d %b %H:%M}" if status.mode_until else ""
        )
        yield status.mode.upper() + until + (f" by {status.mode_by}" if status.mode_by else "")
    if status.mode != "paused":
        yield f"BLIND ({status.blind})" if status.blind else "can see"
    yield from (f"FAULT ({fault})" for fault in status.faults)
    yield from map(_question_words, status.questions)
    if status.timers_off:
        yield f"TIMERS OFF ({', '.join(status.timers_off)})"
    state, zone = status.presence.state, status.presence.zone
    if state not in ("unknown", "private"):
        yield f"person {state.replace('_', ' ')}" + (f" ({zone})" if zone else "")


def _event(event: Event, payload: bytes) -> str:
    """Also shows the fields that the model does not know."""
    parts = [f"{event.event_type:<15}" + ("" if event.t is None else f" t={event.t:.1f}")]
    parts += [event.heading] if event.title or event.rings else []
    parts += [
        f"{key}={value}"
        for key, value in json.loads(payload).items()
        if key not in _QUIET_EVENT_FIELDS and value is not None
    ]
    if event.event_type == "resident_all_right":
        parts.append('(pressed "I am all right"; still open until a carer closes it)')
    happened = event.time.astimezone()
    if (datetime.now().astimezone() - happened).total_seconds() > _LATE_AFTER_S:
        doubt = "" if event.time_trusted else ", by a clock that may be wrong"
        parts.append(f"(late: happened {happened:%a %H:%M:%S}{doubt})")
    return "  ".join(parts)


def _since(time: datetime | None) -> str:
    return f" since {time.astimezone():%a %H:%M:%S}" if time else ""
