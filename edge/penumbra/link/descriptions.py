"""The messages of any node, as lines for a person to read."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter

from penumbra.contract.topics import ONLINE, topic
from penumbra.link.connection import Message

#: What a message that breaks the contract may raise while it is put into words.
UNREADABLE = ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError
_LONGEST_LINE = 300
_LATE_AFTER_S = 30
_RFC_3339 = TypeAdapter(datetime)
_QUIET_EVENT_FIELDS = {"schema", "id", "event_type", "node", "time", "time_trusted", "t"}


class EventDescriber:
    """Tells of each event once, and of state when it changes."""

    def __init__(self, *, health: bool = False) -> None:
        self._leaves = {"availability", "event", "fall", "status"} | (
            {"health"} if health else set()
        )
        self._told: dict[str, str] = {}
        self._offline: set[str] = set()

    def line(self, message: Message) -> str | None:
        _, node, leaf = [*message.topic.split("/", 2), "", ""][:3]
        if leaf not in self._leaves or not message.payload:
            return None
        if leaf == "availability" and message.payload != ONLINE:
            self._offline.add(node)
            self._told.pop(topic(node, "status"), None)  # so that it is told again on its return
        elif leaf == "availability":
            self._offline.discard(node)
        try:
            text, identity = _tell(leaf, message.payload, online=node not in self._offline)
        except UNREADABLE:
            text = identity = f"unreadable message on {leaf}"
        if not text or self._told.get(message.topic) == identity:
            return None
        self._told[message.topic] = identity
        return printable(f"{datetime.now():%H:%M:%S}  {node:<12}  {text}"[:_LONGEST_LINE])


def printable(text: str) -> str:
    """Replace control characters, with which anyone who can publish could steer the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def _tell(leaf: str, payload: bytes, *, online: bool) -> tuple[str, str]:
    """The text, and what makes it news."""
    if leaf == "availability":
        text = "online" if payload == ONLINE else "OFFLINE"
        return text, text
    document = json.loads(payload)
    if leaf == "event":
        return _event(document), document["id"]
    if leaf == "fall":
        text = "no open fall" if document["state"] == "clear" else fall_words(document)
    elif leaf == "status":
        text = ", ".join(status_words(document, online=online))
    else:
        shown = ("fps", "lag_s", "cpu_percent", "temperature_c", "outbox_depth")
        text = "health  " + "  ".join(f"{key}={document.get(key)}" for key in shown)
    return text, text


def fall_words(fall: dict[str, Any]) -> str:
    text = f"FALL {fall['state'].upper()}  incident {fall['incident']}"
    if fall.get("since"):
        text += f" since {_local(fall['since']):%a %H:%M:%S}"
    return text + " (acknowledged)" * bool(fall.get("acknowledged"))


def status_words(status: dict[str, Any], *, online: bool) -> Iterator[str]:
    """Describe all but the falls. Of an offline node's status only the incidents still hold."""
    for each in status["incidents"]:
        if each["kind"] != "fall":
            yield (
                f"{each['kind'].upper()} OPEN  incident {each['incident']}"
                + " (acknowledged)" * bool(each.get("acknowledged"))
            )
    if len(status["incidents"]) > 1:
        yield f"{len(status['incidents'])} incidents open"
    if not online:
        return
    if status["mode"] != "watching":
        until = status["mode_until"]
        yield status["mode"].upper() + (f" until {_local(until):%a %H:%M}" if until else "")
    if status["mode"] != "paused":
        yield f"BLIND ({status['blind']})" if status["blind"] else "can see"
    yield from (f"FAULT ({fault})" for fault in status.get("faults", ()))
    state, zone = status["presence"]["state"], status["presence"]["zone"]
    if state not in ("unknown", "private"):
        yield f"person {state.replace('_', ' ')}" + (f" ({zone})" if zone else "")


def _event(event: dict[str, Any]) -> str:
    fields = [
        f"{key}={value}"
        for key, value in event.items()
        if key not in _QUIET_EVENT_FIELDS and value is not None
    ]
    text = f"{event['event_type']:<15} t={event['t']:.1f}  {'  '.join(fields)}".rstrip()
    if event["event_type"] == "resident_all_right":
        text += '  (pressed "I am all right"; still open until a carer closes it)'
    happened = _local(event["time"])
    if (datetime.now().astimezone() - happened).total_seconds() > _LATE_AFTER_S:
        doubt = "" if event.get("time_trusted") else ", by a clock that may be wrong"
        text += f"  (late: happened {happened:%a %H:%M:%S}{doubt})"
    return text


def _local(time: str) -> datetime:
    return _RFC_3339.validate_python(time).astimezone()
