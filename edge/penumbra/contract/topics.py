"""The names of the MQTT contract."""

import json
from typing import Any

ROOT = "penumbra"
ONLINE = b"online"
OFFLINE = b"offline"
SEEN = "seen"
TESTED = "tested"
REQUESTS = {"command": "command/result", "config/set": "config/result"}


def topic(node: str, leaf: str) -> str:
    return f"{ROOT}/{node}/{leaf}"


def encode(document: Any) -> bytes:
    return json.dumps(document, allow_nan=False).encode()
