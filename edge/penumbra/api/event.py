"""An event as the Python API gives it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from penumbra.contract import events
from penumbra.contract.event_types import RINGS


@dataclass(frozen=True, repr=False)
class Event:
    """One line of `penumbra analyze`. What does not apply to its type is None."""

    event_type: str
    t: float  #: when it was decided, in seconds
    id: str
    file: str | None = None  #: None from a `Detector`
    incident: str | None = None  #: the same in all events of one incident
    kind: str | None = None  #: of the incident
    situation: str | None = None  #: what is wrong, if it opens or rings an incident
    title: str | None = None  #: the situation in a few words, for a carer
    label: str | None = None  #: of an `action`
    confidence: float | None = None
    start: float | None = None
    end: float | None = None
    reason: str | None = None
    evidence: str | None = None
    zone: str | None = None
    where: str | None = None
    cause: str | None = None  #: of `blind`
    remedy: str | None = None
    rings_in_s: float | None = None  #: of a `question`
    _json: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def rings(self) -> bool:
        """Whether a carer's phone would ring for it."""
        return self.event_type in RINGS

    def to_json(self) -> dict[str, Any]:
        """The object that the command prints, for `json.dumps`."""
        return dict(self._json)

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name in _FIELDS if name in self._json)
        return f"Event({', '.join(shown)})"


_FIELDS = [each.name for each in fields(Event) if each.name != "_json"]


def public(event: events.Event, *, file: str | None = None, origin_s: float = 0.0) -> Event:
    """Convert an event of the pipeline, whose clock read 0 at the caller's `origin_s`."""
    line: dict[str, Any] = event.to_json() | ({} if file is None else {"file": file})
    line |= {key: round(line[key] + origin_s, 3) for key in ("t", "start", "end") if key in line}
    return Event(**{name: line[name] for name in _FIELDS if name in line}, _json=line)
