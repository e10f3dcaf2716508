"""One step of `Care`'s reasoning as data, and the words for it wherever it is shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from penumbra.care.belief import Belief, Reading
from penumbra.care.tuning import UNLIKELY
from penumbra.common.geometry import Box

#: `wait` and `countdown` leave a question open for `facts["wait_s"]`. `veto` and `quiet` answer
#: it with no alert, and `ring` with one.
Kind = Literal["look", "wait", "countdown", "veto", "quiet", "ring", "note"]

_SCORE = "a fall score of {score:.2f}"
_NO_ALARM = "No alarm for " + _SCORE + ": "
_SUSPECTED = "A fall is suspected, and a countdown of {wait_s:g} s begins: " + _SCORE
_POSTURES = "floor {floor:.2f}, furniture {furniture:.2f}, upright {upright:.2f}"
_SHARES = " {seen} (person {person:.2f}; " + _POSTURES + ")."
_WHY = " The chance of someone on the floor is {down:.2f}. {why}"
_WAITED = "It rings: they have not been up and moving for {still}"
_IF_DOWN = " It counts if someone seems to be on the floor there within {wait_s:g} s."

#: Each sentence gives the decision first.
WORDS: dict[str, tuple[Kind, str]] = {
    "look": ("look", "A look finds" + _SHARES),
    "check": ("look", "The second check finds" + _SHARES),
    "silhouette": ("look", "By its silhouette alone: {seen}."),
    "look_before": ("look", "A look at what fell, just before, finds" + _SHARES),
    "too_small": ("veto", _NO_ALARM + "what fell is too small for a person at that distance."),
    "same_incident": ("note", "No new alarm for " + _SCORE + ": it belongs to an open incident."),
    "weak": (
        "wait",
        "It waits: "
        + _SCORE
        + " raises no alarm by itself (threshold {threshold:.2f})."
        + _IF_DOWN,
    ),
    "lesson": ("wait", "It waits: " + _SCORE + " is lowered by {lesson}." + _IF_DOWN),
    "resting_place": (
        "wait",
        "It waits: " + _SCORE + " ends in a rest zone, or as a taught false alarm did." + _IF_DOWN,
    ),
    "found_down": (
        "wait",
        "It waits {wait_s:g} s: someone seems to be on the floor, with no fall seen." + _WHY,
    ),
    "nobody_down": ("quiet", _NO_ALARM + "nobody was seen on the floor there in time." + _WHY),
    "rested": (
        "veto",
        _NO_ALARM + "it ends in a rest zone, or as a taught false alarm did." + _WHY,
    ),
    "off_the_floor": ("quiet", "No alarm: nobody seems to be on the floor there now." + _WHY),
    "over_threshold": ("countdown", _SUSPECTED + " reaches the threshold of {threshold:.2f}."),
    "seen_down": ("countdown", _SUSPECTED + " is followed by someone on the floor." + _WHY),
    "not_seen_up": ("countdown", _SUSPECTED + " is the last that was seen of them." + _WHY),
    "fall_confirmed.on_floor": ("ring", "It rings: someone is on the floor." + _WHY),
    "fall_confirmed.cannot_tell": (
        "ring",
        "It rings: the node cannot tell whether someone is on the floor, and doubt rings.",
    ),
    "down_too_long.on_floor": ("ring", "It rings: someone has stayed on the floor." + _WHY),
    "down_too_long.cannot_tell": (
        "ring",
        "It rings: someone may be on the floor, and has not been seen to get up." + _WHY,
    ),
    "fall_cancelled.got_up": ("quiet", "Cancelled: the one who fell is on their feet again."),
    "fall_cancelled.not_on_floor": ("quiet", "Cancelled: they are on furniture or upright." + _WHY),
    "fall_cancelled.nobody_there": (
        "quiet",
        "Cancelled: what fell was no person, or walked out of the picture." + _WHY,
    ),
    "fall_cancelled.resident": ("quiet", "Cancelled: the resident pressed “I am all right”."),
    "question": ("note", "It asks first: they vanished {still} ago, perhaps through a door."),
    "inactivity.still": ("ring", _WAITED + ", and they are in the room and not in bed."),
    "inactivity.resting": (
        "ring",
        _WAITED + ", which is past the limit for their bed or rest zone.",
    ),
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

#: By the names of `Belief.parts`.
_SOURCES = {
    "fall": "the fall score",
    "look": "the look",
    "look_alone": "the look",
    "check_lying": "the second check",
    "check": "the second check",
    "seen": "being at rest",
    "trodden": "lying where feet walk",
    "hidden": "being out of sight",
    "edge": "vanishing at the picture's edge",
    "was_down": "being last seen on the floor",
    "place": "what is known of the place",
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


def what_moved(belief: Belief) -> str:
    """The evidence for and against, the weightiest first, with what each adds to the log-odds."""
    parts = sorted(belief.parts, key=lambda part: -abs(part[1]))
    sentences = []
    for side, sign in ("For", 1), ("Against", -1):
        if named := [
            f"{_SOURCES[name]} ({odds:+.1f})" for name, odds in parts if sign * odds >= 0.1
        ]:
            sentences.append(f"{side}: {', '.join(named)}.")
    if belief.nobody >= 0.5:
        sentences.append(f"The chance that it is no person is {belief.nobody:.2f}.")
    return " ".join(sentences)


def seen_by(reading: Reading) -> str:
    if reading.screen >= 0.5:
        return "a screen"
    if reading.person < 0.5:
        return "nobody" if reading.person < UNLIKELY else "nothing certain"
    furniture = 1 - reading.floor - reading.upright
    shares = {"on the floor": reading.floor, "on furniture": furniture, "upright": reading.upright}
    return next(
        (f"someone {at}" for at, share in shares.items() if share >= 0.5), "nothing certain"
    )
