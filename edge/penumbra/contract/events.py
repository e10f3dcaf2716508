"""Events, as `analyze` prints them and MQTT carries them."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

SCHEMA = 1


def new_id(prefix: str) -> str:
    """Random, so that neither a reboot nor a wrong clock repeats one.

    The prefix keeps templates and spreadsheets from reading it as a number.
    """
    return f"{prefix}-{secrets.token_hex(8)}"


@dataclass(frozen=True)
class Event:
    event_type: str
    t: float  #: seconds of stream time at which the node decided
    details: Mapping[str, Any] = field(default_factory=dict)
    id: str = field(default_factory=lambda: new_id("e"))
    #: The stream seconds that its thumbnail should show. Not published.
    span: tuple[float, float] | None = None
    track: int | None = None  #: whose motion raised it. Not published

    def to_json(self) -> dict[str, Any]:
        return {
            "schema": SCHEMA,
            "id": self.id,
            "event_type": self.event_type,
            "t": round(self.t, 3),
            **self.details,
        }
