"""What `Pipeline.step` takes: a frame, a tick, or a command. Those of `care` are among them."""

from dataclasses import dataclass

from penumbra.capture.frame import Frame
from penumbra.care import commands as care
from penumbra.settings import RemoteSettings
from penumbra.vision.motion.salience_map import SalienceMap


@dataclass(frozen=True)
class Tick:
    """Stream time has reached `t` without a frame."""

    t: float
    cause: str = "no_frames"  #: why none come: a key of `blindness.CAUSES`


@dataclass(frozen=True)
class StoredMotion:
    """Salience that was worked out earlier. Without its frame, nobody is seen at rest."""

    salience: SalienceMap
    frame: Frame | None = None


@dataclass(frozen=True)
class Finish:
    """Judge the last window and end open actions. More frames may follow."""


@dataclass(frozen=True)
class Configure:
    settings: RemoteSettings


@dataclass(frozen=True)
class ConfirmZones:
    """The camera points where it should, and the zones fit."""


@dataclass(frozen=True)
class Aim:
    """Somebody is aiming the camera, so a turn within `for_s` is meant."""

    for_s: float


@dataclass(frozen=True)
class RaiseTest:
    pass


@dataclass(frozen=True)
class TeachFalseAlarm:
    incident: str
    time: str
    trial: bool = False  #: only find out whether it would be refused


@dataclass(frozen=True)
class Forget:
    lesson: str | None  #: None for all


@dataclass(frozen=True)
class Measure:
    """What a calibration needs from now on."""

    noise: bool = False  #: `Result.excess_bits` is renewed by every map, also in a still room
    ordinary: bool = False  #: what moves is kept for `TeachOrdinary`


@dataclass(frozen=True)
class TeachOrdinary:
    time: str


@dataclass(frozen=True)
class DiscardOrdinary:
    pass


LessonCommand = TeachFalseAlarm | Forget | TeachOrdinary | DiscardOrdinary
Command = (
    care.Command | LessonCommand | Finish | Configure | ConfirmZones | Aim | RaiseTest | Measure
)
Input = Frame | StoredMotion | Tick | Command
