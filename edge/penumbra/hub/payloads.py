"""What the hub reads of a node's messages. Unknown fields and values are let through."""

import io
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from PIL import PngImagePlugin
from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from penumbra.contract.event_types import MOST_OPEN_IN_ALL
from penumbra.contract.topics import OFFLINE, ONLINE, ROOT
from penumbra.hub.settings import NODE_NAME
from penumbra.link.connection import Message

LARGEST_JSON_BYTES = 64 * 1024
LARGEST_THUMBNAIL_BYTES = 512 * 1024
LONGEST_NOTE = 1000
MOST_OPEN = MOST_OPEN_IN_ALL + 4  #: in one room, with some whose end the hub has yet to hear of
_LARGEST_THUMBNAIL_PIXELS = 4_000_000


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _cut_to(length: int) -> AfterValidator:
    return AfterValidator(lambda text: printable(text[:length]))


def _is_plausible(time: datetime) -> datetime:
    if not 1900 < time.year < 2200:  # further out, a change of time zone can overflow
        raise ValueError("no clock is that wrong")
    return time


_Time = Annotated[AwareDatetime, AfterValidator(_is_plausible)]
_Id = Annotated[str, Field(pattern=r"^[!-~]{1,100}$")]
_Word = Annotated[str, _cut_to(100)]
_Text = Annotated[str, _cut_to(LONGEST_NOTE)]


class _Payload(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)


class IncidentDetails(_Payload):
    kind: _Word | None = None
    reason: _Word | None = None
    zone: _Word | None = None
    evidence: _Word | None = None
    time_trusted: bool = False


class Event(IncidentDetails):
    id: _Id
    event_type: _Word
    time: _Time
    incident: _Id | None = None
    by: _Word | None = None
    note: _Text | None = None
    where: _Word | None = None


class ListedIncident(IncidentDetails):
    incident: _Id
    kind: _Word
    since: _Time
    confirmed: bool = True
    acknowledged: bool = False


class Presence(_Payload):
    state: _Word = "unknown"
    zone: _Word | None = None
    since: _Time | None = None


class FaultDetails(_Payload):
    fault: _Word
    reason: _Text
    remedy: _Text


class Status(_Payload):
    incidents: tuple[ListedIncident, ...] = Field(max_length=MOST_OPEN)
    blind: _Word | None = None
    faults: tuple[_Word, ...] = Field(default=(), max_length=32)
    fault_details: tuple[FaultDetails, ...] = Field(default=(), max_length=32)
    mode: _Word = "watching"
    mode_until: _Time | None = None
    presence: Presence = Presence()


class Health(_Payload):
    fps: float
    lag_s: float | None = None
    cpu_percent: float | None = None
    memory_mb: float | None = None
    temperature_c: float | None = None
    outbox_depth: float | None = None
    faults: tuple[_Word, ...] = Field(default=(), max_length=32)
    fault_details: tuple[FaultDetails, ...] = Field(default=(), max_length=32)
    blind: _Word | None = None
    blind_remedy: _Text | None = None
    version: _Word | None = None
    model: _Word | None = None


class SeenMessage(_Payload):
    home: _Word


class Result(_Payload):
    ok: bool
    error: _Text | None = None
    request_id: str | int | None = None


@dataclass(frozen=True)
class Availability:
    online: bool | None  #: None once the retained message is cleared


@dataclass(frozen=True)
class Thumbnail:
    png: bytes  #: empty once it is taken down
    event_id: str | None = None
    is_pictogram: bool = False


Payload = Event | Status | Health | SeenMessage | Result | Availability | Thumbnail
_MODELS: dict[str, type[Event | Status | Health | SeenMessage | Result]] = {
    "event": Event,
    "status": Status,
    "health": Health,
    "seen": SeenMessage,
    "command/result": Result,
    "config/result": Result,
}
_AVAILABILITY = {ONLINE: True, OFFLINE: False, b"": None}


@dataclass(frozen=True)
class Report:
    node: str
    payload: Payload
    retained: bool = False


def read(message: Message) -> Report | None:
    """Return None for a message that is malformed or too large."""
    try:
        root, node, leaf = message.topic.split("/", 2)
        if root == ROOT and NODE_NAME.fullmatch(node):
            return Report(node, _payload(leaf, message.payload), message.retained)
    except (ValueError, KeyError, OSError, SyntaxError):  # the last is Pillow's "not a PNG"
        pass
    return None


def _payload(leaf: str, content: bytes) -> Payload:
    if len(content) > (LARGEST_THUMBNAIL_BYTES if leaf == "thumbnail" else LARGEST_JSON_BYTES):
        raise ValueError("too large")
    if leaf == "availability":
        return Availability(_AVAILABILITY[content])
    if leaf != "thumbnail":
        return _MODELS[leaf].model_validate_json(content)
    if not content:
        return Thumbnail(b"")
    image = PngImagePlugin.PngImageFile(io.BytesIO(content))  # reads the header alone
    if image.width * image.height > _LARGEST_THUMBNAIL_PIXELS:
        raise ValueError("too large")
    return Thumbnail(content, image.info.get("event_id"), image.info.get("style") == "pictogram")
