"""What recognition tells `care` about one moment. Times are stream seconds."""

from dataclasses import dataclass

from penumbra.common.geometry import Box
from penumbra.vision.bodies.scene import Scene

FALL = "fall"
DEFAULT_FALL_THRESHOLD = 0.55
DEFAULT_ACTION_THRESHOLD = 0.5


@dataclass(frozen=True)
class Detection:
    """Something that moves. A motionless person has no salience, and so no detection."""

    track: int
    box: Box
    origin: Box  #: where the track was first seen
    label: str | None = None  #: the action under way, if any fits
    upright: float = 0.0  #: from 0 to 1: how sure it is that this is a person on their feet


@dataclass(frozen=True)
class Action:
    """One whole occurrence, reported when it has ended."""

    track: int
    label: str
    confidence: float
    start: float
    end: float


@dataclass(frozen=True)
class Fall:
    """Reported as soon as its confidence reaches the threshold, and again while it stays there."""

    track: int
    confidence: float
    start: float
    before: Box  #: the person just before the fall
    landing: Box  #: where they came to rest
    lesson: str | None = None  #: of a weak fall: the lesson that lowered its score, in words


@dataclass(frozen=True)
class Observation:
    t: float
    detections: tuple[Detection, ...] = ()
    actions: tuple[Action, ...] = ()
    falls: tuple[Fall, ...] = ()
    aspect: float = 4 / 3  #: the picture's width over its height
    trusted: bool = True  #: False for a picture that is dark, covered or frozen
    #: Those that reach only a far lower threshold, before any lesson. They need a body to count.
    weak_falls: tuple[Fall, ...] = ()
    scene: Scene | None = None  #: None without frames, as when stored salience is played
    taught_places: tuple[Box, ...] = ()  #: where a carer has called someone's rest a false alarm
    goes_on: bool = False  #: more will follow, so an action may wait for it
