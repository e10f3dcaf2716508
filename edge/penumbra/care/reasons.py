"""One step of `Care`'s reasoning as data, and the words for it wherever it is shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from penumbra.care.belief import Belief, Reading
from penumbra.care.tuning import UNLIKELY
from penumbra.common.geometry import Box
from penumbra.contract.language import later

#: `wait` and `countdown` leave a question open for `facts["wait_s"]`. `veto` and `quiet` answer
#: it with no alert, and `ring` with one.
Kind = Literal["look", "wait", "countdown", "veto", "quiet", "ring", "note"]

_CHANCE = later("The chance of someone on the floor is {down:.2f}.")
_WHY = f" {_CHANCE} {{why}}"
_IF_DOWN = " " + later("It counts if someone seems to be on the floor there within {wait_s:g} s.")

#: Each sentence gives the decision first.
WORDS: dict[str, tuple[Kind, str]] = {
    "look": (
        "look",
        later(
            "A look finds {terms} (person {person:.2f}; floor {floor:.2f}, furniture "
            "{furniture:.2f}, upright {upright:.2f})."
        ),
    ),
    "check": (
        "look",
        later(
            "The second check finds {terms} (person {person:.2f}; floor {floor:.2f}, "
            "furniture {furniture:.2f}, upright {upright:.2f})."
        ),
    ),
    "silhouette": ("look", later("By its silhouette alone: {terms}.")),
    "look_before": (
        "look",
        later(
            "A look at what fell, just before, finds {terms} (person {person:.2f}; floor "
            "{floor:.2f}, furniture {furniture:.2f}, upright {upright:.2f})."
        ),
    ),
    "too_small": (
        "veto",
        later(
            "No alarm for a fall score of {score:.2f}: what fell is too small for a person at "
            "that distance."
        ),
    ),
    "same_incident": (
        "note",
        later("No new alarm for a fall score of {score:.2f}: it belongs to an open incident."),
    ),
    "weak": (
        "wait",
        later(
            "It waits: a fall score of {score:.2f} raises no alarm by itself (threshold "
            "{threshold:.2f})."
        )
        + _IF_DOWN,
    ),
    "lesson": (
        "wait",
        later("It waits: a fall score of {score:.2f} is lowered by {lesson}.") + _IF_DOWN,
    ),
    "resting_place": (
        "wait",
        later(
            "It waits: a fall score of {score:.2f} ends in a rest zone, or as a taught false "
            "alarm did."
        )
        + _IF_DOWN,
    ),
    "found_down": (
        "wait",
        later("It waits {wait_s:g} s: someone seems to be on the floor, with no fall seen.") + _WHY,
    ),
    "nobody_down": (
        "quiet",
        later(
            "No alarm for a fall score of {score:.2f}: nobody was seen on the floor there in time."
        )
        + _WHY,
    ),
    "rested": (
        "veto",
        later(
            "No alarm for a fall score of {score:.2f}: it ends in a rest zone, or as a taught "
            "false alarm did."
        )
        + _WHY,
    ),
    "off_the_floor": (
        "quiet",
        later("No alarm: nobody seems to be on the floor there now.") + _WHY,
    ),
    "over_threshold": (
        "countdown",
        later(
            "A fall is suspected, and a countdown of {wait_s:g} s begins: a fall score of "
            "{score:.2f} reaches the threshold of {threshold:.2f}."
        ),
    ),
    "seen_down": (
        "countdown",
        later(
            "A fall is suspected, and a countdown of {wait_s:g} s begins: a fall score of "
            "{score:.2f} is followed by someone on the floor."
        )
        + _WHY,
    ),
    "not_seen_up": (
        "countdown",
        later(
            "A fall is suspected, and a countdown of {wait_s:g} s begins: a fall score of "
            "{score:.2f} is the last that was seen of them."
        )
        + _WHY,
    ),
    "fall_confirmed.on_floor": ("ring", later("It rings: someone is on the floor.") + _WHY),
    "fall_confirmed.cannot_tell": (
        "ring",
        later("It rings: the camera cannot tell whether someone is on the floor, and doubt rings."),
    ),
    "down_too_long.on_floor": ("ring", later("It rings: someone has stayed on the floor.") + _WHY),
    "down_too_long.cannot_tell": (
        "ring",
        later("It rings: someone may be on the floor, and has not been seen to get up.") + _WHY,
    ),
    "fall_cancelled.got_up": (
        "quiet",
        later("Cancelled: the one who fell is on their feet again."),
    ),
    "fall_cancelled.not_on_floor": (
        "quiet",
        later("Cancelled: they are on furniture or upright.") + _WHY,
    ),
    "fall_cancelled.nobody_there": (
        "quiet",
        later("Cancelled: what fell was no person, or walked out of the picture.") + _WHY,
    ),
    "fall_cancelled.resident": (
        "quiet",
        later("Cancelled: the resident pressed “I am all right”."),
    ),
    "question": (
        "note",
        later("It asks first: they vanished {still} ago, perhaps through a door."),
    ),
    "inactivity.still": (
        "ring",
        later(
            "It rings: they have not been up and moving for {still}, and they are in the room "
            "and not in bed."
        ),
    ),
    "inactivity.resting": (
        "ring",
        later(
            "It rings: they have not been up and moving for {still}, which is past the limit "
            "for their bed or rest zone."
        ),
    ),
    "inactivity.out_of_view": (
        "ring",
        later(
            "It rings: they have not been up and moving for {still}, and they are out of view "
            "past the limit."
        ),
    ),
    "inactivity.not_up": (
        "ring",
        later(
            "It rings: they have not been up and moving for {still}, and their time to get up "
            "has passed."
        ),
    ),
    "inactivity.unseen": (
        "ring",
        later(
            "It rings: they have not been up and moving for {still}, here or before another camera."
        ),
    ),
    "not_back": (
        "ring",
        later("It rings: they left the bed in the night, and are not back in time."),
    ),
    "help": ("ring", later("It rings: someone has called for help.")),
    "acknowledged": ("note", later("A carer has answered.")),
    "resident_all_right": (
        "note",
        later("The resident pressed “I am all right”. A carer decides."),
    ),
    "someone_seen": ("note", later("Someone is up, but it may be a visitor. A carer decides.")),
    "closed.recovered": ("quiet", later("Closed: they were seen up, or back in bed.")),
    "closed.resolved": ("quiet", later("Closed by a carer.")),
    "closed.false_alarm": ("quiet", later("Closed by a carer as a false alarm.")),
    "blind": ("note", later("The camera cannot see well enough ({cause}).") + " {remedy}."),
    "sighted": ("note", later("The camera can see again.")),
}

#: By the names of `Belief.parts`.
_SOURCES = {
    "fall": later("the fall score"),
    "look": later("the look"),
    "look_alone": later("the look"),
    "check_lying": later("the second check"),
    "check": later("the second check"),
    "seen": later("being at rest"),
    "trodden": later("lying where feet walk"),
    "hidden": later("being out of sight"),
    "edge": later("vanishing at the picture's edge"),
    "was_down": later("being last seen on the floor"),
    "place": later("what is known of the place"),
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
    for side, sign in (later("For: {terms}."), 1), (later("Against: {terms}."), -1):
        if named := [
            f"{_SOURCES[name]} ({odds:+.1f})" for name, odds in parts if sign * odds >= 0.1
        ]:
            sentences.append(side.format(terms=", ".join(named)))
    if belief.nobody >= 0.5:
        sentences.append(
            later("The chance that it is no person is {chance:.2f}.", chance=belief.nobody)
        )
    return " ".join(sentences)


def seen_by(reading: Reading) -> str:
    if reading.screen >= 0.5:
        return later("a screen")
    if reading.person < 0.5:
        return later("nobody") if reading.person < UNLIKELY else later("nothing certain")
    furniture = 1 - reading.floor - reading.upright
    shares = {
        later("someone on the floor"): reading.floor,
        later("someone on furniture"): furniture,
        later("someone upright"): reading.upright,
    }
    return next((seen for seen, share in shares.items() if share >= 0.5), later("nothing certain"))
