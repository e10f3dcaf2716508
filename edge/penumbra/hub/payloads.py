"""What the hub reads of a node's messages. The JSON ones are the contract's own models."""

import io
from dataclasses import dataclass

from PIL import PngImagePlugin

from penumbra.contract import messages
from penumbra.contract.fields import Payload
from penumbra.contract.topics import OFFLINE, ONLINE, ROOT
from penumbra.hub.settings import NODE_NAME
from penumbra.link.connection import Message

LARGEST_THUMBNAIL_BYTES = 512 * 1024
_LARGEST_THUMBNAIL_PIXELS = 4_000_000


@dataclass(frozen=True)
class Availability:
    online: bool | None  #: None once the retained message is cleared


@dataclass(frozen=True)
class Thumbnail:
    png: bytes  #: empty once it is taken down
    event_id: str | None = None
    is_pictogram: bool = False


_AVAILABILITY = {ONLINE: True, OFFLINE: False, b"": None}


@dataclass(frozen=True)
class Report:
    node: str
    payload: Payload | Availability | Thumbnail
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


def _payload(leaf: str, content: bytes) -> Payload | Availability | Thumbnail:
    if leaf == "availability":
        return Availability(_AVAILABILITY[content])
    if leaf != "thumbnail":
        return messages.read(leaf, content)
    if len(content) > LARGEST_THUMBNAIL_BYTES:
        raise ValueError("too large")
    if not content:
        return Thumbnail(b"")
    image = PngImagePlugin.PngImageFile(io.BytesIO(content))  # reads the header alone
    if image.width * image.height > _LARGEST_THUMBNAIL_PIXELS:
        raise ValueError("too large")
    return Thumbnail(content, image.info.get("event_id"), image.info.get("style") == "pictogram")
