"""What people, other nodes and the board can tell `Care`."""

from dataclasses import dataclass
from datetime import time
from typing import Literal, Protocol

from penumbra.care.deadlines import Limits
from penumbra.care.incidents import Timing
from penumbra.care.modes import Mode
from penumbra.care.person_size import PersonSize
from penumbra.care.zones import Zone

BackState = Literal["asked", "yes", "no"]


class CareSettings(Timing, Limits, Protocol):
    """The part of the settings that matters here."""

    @property
    def zones(self) -> tuple[Zone, ...]: ...
    @property
    def bed_alert(self) -> str: ...
    @property
    def person_size(self) -> PersonSize | None: ...


@dataclass(frozen=True)
class ApplySettings:
    settings: CareSettings


@dataclass(frozen=True)
class Acknowledge:
    incident: str
    by: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Close:
    incident: str
    reason: Literal["resolved", "false_alarm"]
    by: str | None = None
    note: str | None = None


@dataclass(frozen=True)
class Answer:
    question: str
    yes: bool
    by: str | None = None


@dataclass(frozen=True)
class CallForHelp:
    pass


@dataclass(frozen=True)
class AllRight:
    """The resident says so, with a button."""


@dataclass(frozen=True)
class SetMode:
    mode: Mode


@dataclass(frozen=True)
class PeerSighting:
    """Another node of the home saw someone up and moving, so long ago."""

    age_s: float
    gone_out: bool = False  #: they have since left by that node's front door
    repeat: bool = False  #: no news, but that node is still there to wait for them


@dataclass(frozen=True)
class PeerVisit:
    """What another node of the home knows of a visit during an absence."""

    in_sight: bool  #: it sees somebody now, who need not move
    back: BackState | None = None  #: it asked whether the resident is back, or was answered
    age_s: float = 0.0  #: so long ago


@dataclass(frozen=True)
class SetLocalTime:
    of_day: time | None  #: None while the clock cannot be trusted


@dataclass(frozen=True)
class CameraMoved:
    """The camera was turned or, with False, points where the zones were drawn again."""

    moved: bool


@dataclass(frozen=True)
class PowerCut:
    """The board was off for an unknown time."""


Command = (
    ApplySettings
    | Acknowledge
    | Close
    | Answer
    | CallForHelp
    | AllRight
    | SetMode
    | PeerSighting
    | PeerVisit
    | SetLocalTime
    | CameraMoved
    | PowerCut
)
