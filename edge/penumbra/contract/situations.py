"""What an incident is about: the one table of situations, with their ranks and words."""

from dataclasses import dataclass
from enum import Enum

from penumbra.contract.language import later


class Situation(str, Enum):
    """Each equals its word in the MQTT contract."""

    FALL = "fall"
    ON_FLOOR = "on_floor"
    POSSIBLE_FALL = "possible_fall"
    MAYBE_ON_FLOOR = "maybe_on_floor"
    HELP = "help"
    BEHIND_DOOR = "behind_door"
    NOT_BACK = "not_back"
    STILL = "still"
    IN_BED_TOO_LONG = "in_bed_too_long"
    NOT_UP = "not_up"
    UNSEEN = "unseen"

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True)
class Wording:
    rank: int  #: the higher, the worse
    title: str
    sentence: str  #: for a carer, with `{who}`, `{where}` and `{when}`
    brief: str  #: for a client that knows no names
    spoken: str = "calling"  #: what the resident hears: a key of the speaker's language files


WORDINGS = {
    Situation.FALL: Wording(
        10,
        later("Fall"),
        later("{who} had a fall {where} at {when}, and is on the floor."),
        later("Somebody has fallen and has not got up. They were seen on the floor."),
    ),
    Situation.ON_FLOOR: Wording(
        9,
        later("On the floor"),
        later("{who} has been on the floor {where} since before {when}."),
        later("Somebody is on the floor and has not got up. No fall was seen."),
        "calling_on_floor",
    ),
    Situation.POSSIBLE_FALL: Wording(
        8,
        later("Possible fall"),
        later("{who} may have had a fall {where} at {when}."),
        later("Somebody may have fallen. The camera cannot tell whether they are on the floor."),
    ),
    Situation.MAYBE_ON_FLOOR: Wording(
        7,
        later("May be on the floor"),
        later("{who} may be on the floor {where}, and had not been seen to get up by {when}."),
        later("Somebody may be on the floor, and has not been seen to get up."),
        "calling_on_floor",
    ),
    Situation.HELP: Wording(
        6,
        later("Call for help"),
        later("{who} called for help {where} at {when}."),
        later("Somebody has called for help."),
    ),
    Situation.BEHIND_DOOR: Wording(
        5,
        later("Has not come out"),
        later("{who} went through a door {where} and had not come back by {when}."),
        later("Somebody went through a door and has not come back."),
        "calling_unseen",
    ),
    Situation.NOT_BACK: Wording(
        4,
        later("Not back in bed"),
        later("{who} got out of bed {where} and was not back in it by {when}."),
        later("Somebody left their bed in the night and has not come back."),
        "calling_not_back",
    ),
    Situation.STILL: Wording(
        3,
        later("No movement"),
        later("{who} has not moved about {where} for a long time. The alert began at {when}."),
        later("Somebody in the room has not been up and moving for too long."),
        "calling_inactive",
    ),
    Situation.IN_BED_TOO_LONG: Wording(
        2,
        later("Resting for too long"),
        later("{who} has been resting {where} for too long. The alert began at {when}."),
        later("Somebody has been resting for too long."),
        "calling_not_up",
    ),
    Situation.NOT_UP: Wording(
        1,
        later("Not up yet"),
        later("{who} was not up by {when} {where}."),
        later("Somebody has not got up at the usual time."),
        "calling_not_up",
    ),
    Situation.UNSEEN: Wording(
        0,
        later("Not seen"),
        later("{who} has not been seen at home for too long. The alert began at {when}, {where}."),
        later("Nobody has been seen in the home for too long."),
        "calling_unseen",
    ),
}

#: A situation that a client does not know may be anything, so it ranks with the worst.
UNKNOWN = Wording(
    10,
    later("Needs help"),
    later("{who} may need help {where}, since {when}."),
    later("Somebody may need help."),
)


def wording_of(situation: str | None) -> Wording:
    """Also for a word from the wire or the disk, which may be a newer release's."""
    return next((words for known, words in WORDINGS.items() if known == situation), UNKNOWN)


def titled(situation: Situation | None) -> dict[str, str | None]:
    """The fields `situation` and `title`, as an event or `status` carries them."""
    return {"situation": situation and situation.value, "title": wording_of(situation).title}


def situation_of(
    kind: str,
    reason: str | None = None,
    evidence: str | None = None,
    not_back_to: str | None = None,
) -> Situation | None:
    """What an incident's finer fields amount to. Stored incidents have only those."""
    if kind == "fall":
        return Situation.FALL if evidence == "on_floor" else Situation.POSSIBLE_FALL
    if kind != "inactivity":
        return Situation.HELP if kind == "help" else None
    if evidence:
        return Situation.ON_FLOOR if evidence == "on_floor" else Situation.MAYBE_ON_FLOOR
    return Situation.NOT_BACK if not_back_to else _BY_REASON.get(reason or "")


_BY_REASON = {
    "still": Situation.STILL,
    "resting": Situation.IN_BED_TOO_LONG,
    "not_up": Situation.NOT_UP,
    "out_of_view": Situation.BEHIND_DOOR,
    "unseen": Situation.UNSEEN,
}
