"""One step of `Care`'s reasoning as data, and the words for it wherever it is shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from penumbra.common.geometry import Box

#: `wait` and `countdown` leave a question open for `facts["wait_s"]`. `veto` and `quiet` answer
#: it with no alert, and `ring` with one.
Kind = Literal["look", "wait", "countdown", "veto", "quiet", "ring", "note"]

_SCORE = "A fall score of {score:.2f}"
_NO_ALARM = "No alarm for a fall score of {score:.2f}: "
_COUNTDOWN = "A fall is suspected, and a countdown of {wait_s:g} s begins."
_SHARES = "person {person:.2f}; floor {floor:.2f}, furniture {furniture:.2f}, upright {upright:.2f}"
_WAITED = "It rings: nobody has been up and moving for {still}"

WORDS: dict[str, tuple[Kind, str]] = {
    "look": ("look", "A look finds {seen} (" + _SHARES + ")."),
    "silhouette": ("look", "By its silhouette alone: {seen}."),
    "look_before": ("look", "A look at what fell, just before, finds {seen} (" + _SHARES + ")."),
    "look_parting": ("look", "A look at the picture's edge finds {seen} (" + _SHARES + ")."),
    "look_moving": ("look", "A look at what moves finds {seen} (" + _SHARES + ")."),
    "too_small": ("veto", _NO_ALARM + "what fell is too small for a person at that distance."),
    "rest_zone": ("veto", _NO_ALARM + "it ends in a rest zone."),
    "repeat": ("note", "No new alarm for a fall score of {score:.2f}: it is the same fall."),
    "taught_place": ("veto", _NO_ALARM + "they rest as in a false alarm that was taught."),
    "weak": (
        "wait",
        _SCORE + " is not enough by itself (threshold {threshold:.2f}). "
        "It counts if someone is seen on the floor there within {wait_s:g} s.",
    ),
    "early": (
        "wait",
        "A first fall score of {score:.2f}, before any lesson, raises no alarm yet. "
        "It counts if someone is seen on the floor there within {wait_s:g} s.",
    ),
    "near_taught": (
        "wait",
        _SCORE + " ends where a false alarm was taught. It waits up to {wait_s:g} s for a look.",
    ),
    "found_down": (
        "wait",
        "Someone seems to be on the floor, with no fall seen. It rings after {wait_s:g} s there.",
    ),
    "not_followed": ("quiet", _NO_ALARM + "it needs a look, and its place cannot be watched."),
    "nobody_down": ("quiet", _NO_ALARM + "nobody was seen on the floor there in time."),
    "left_on_foot": ("quiet", "No alarm: whoever was there is on their feet and has left."),
    "off_the_floor": ("quiet", "No alarm: the looks find nobody on the floor there."),
    "not_sure_down": ("quiet", "No alarm: nobody is clearly on the floor outside a rest zone."),
    "interrupted": ("quiet", "No alarm: a pause or a turn of the camera ended the wait."),
    "over_threshold": (
        "countdown",
        _SCORE + " reaches the threshold of {threshold:.2f}. " + _COUNTDOWN,
    ),
    "seen_down": ("countdown", _SCORE + " is followed by someone on the floor. " + _COUNTDOWN),
    "not_as_taught": ("countdown", _SCORE + " did not end as the taught one did. " + _COUNTDOWN),
    "countdown_ended": (
        "note",
        "The countdown ends. The latest evidence gives {person:.2f} for a person there, "
        "and {down:.2f} for a person on the floor.",
    ),
    "countdown_ended_unseen": ("note", "The countdown ends with nothing known of that place."),
    "fall_confirmed.on_floor": ("ring", "It rings: someone is on the floor."),
    "fall_confirmed.cannot_tell": (
        "ring",
        "It rings: the node cannot tell whether someone is on the floor, and doubt rings.",
    ),
    "down_too_long.on_floor": ("ring", "It rings: someone has stayed on the floor."),
    "down_too_long.cannot_tell": (
        "ring",
        "It rings: someone was on the floor, moved out of sight, and has not been seen up.",
    ),
    "fall_cancelled.got_up": ("quiet", "Cancelled: the one who fell is on their feet again."),
    "fall_cancelled.not_on_floor": (
        "quiet",
        "Cancelled: the looks agree that they are on furniture or upright.",
    ),
    "fall_cancelled.nobody_there": (
        "quiet",
        "Cancelled: the place is empty. What fell was no person, or walked out of the picture.",
    ),
    "fall_cancelled.resident": ("quiet", "Cancelled: the resident pressed “I am all right”."),
    "inactivity.still": ("ring", _WAITED + ", and they are in the room outside a rest zone."),
    "inactivity.resting": ("ring", _WAITED + ", which is past their rest zone's limit."),
    "inactivity.out_of_view": ("ring", _WAITED + ", and they are out of view past the limit."),
    "inactivity.not_up": ("ring", _WAITED + ", and their time to get up has passed."),
    "inactivity.unseen": ("ring", _WAITED + ", here or before another camera."),
    "not_back": ("ring", "It rings: they left the bed in the night, and are not back in time."),
    "help": ("ring", "It rings: someone has called for help."),
    "acknowledged": ("note", "A carer has answered."),
    "resident_all_right": ("note", "The resident pressed “I am all right”. A carer decides."),
    "someone_seen": ("note", "Someone is up, but it may be a visitor. A carer decides."),
    "closed.recovered": ("quiet", "Closed: they were seen up, or back in bed."),
    "closed.resolved": ("quiet", "Closed by a carer."),
    "closed.false_alarm": ("quiet", "Closed by a carer as a false alarm."),
    "blind": ("note", "The node cannot see well enough ({cause}). {remedy}."),
    "sighted": ("note", "The node can see again."),
}

#: By `Posture.name`.
SEEN = {
    "on_floor": "someone on the floor",
    "on_furniture": "someone on furniture",
    "upright": "someone upright",
    "nobody": "nobody",
    None: "nothing certain",
}


@dataclass(frozen=True)
class Reason:
    t: float
    code: str  #: a key of `WORDS`
    facts: Mapping[str, float | str] = field(default_factory=dict)
    #: The same for all reasons about one thing at one place. It starts again with the node.
    case: int | None = None
    incident: str | None = None
    box: Box | None = None  #: the place that it is about

    @property
    def kind(self) -> Kind:
        return WORDS[self.code][0] if self.code in WORDS else "note"

    @property
    def words(self) -> str:
        # A reason without its words or its facts must not stop a node.
        try:
            return WORDS[self.code][1].format_map(self.facts)
        except KeyError:
            return self.code


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
