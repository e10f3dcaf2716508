"""The audit's tables, each with the reasons for which it fails."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from penumbra.anonymizer.person_finder import PersonFinder
from penumbra.deidentify.methods import RECIPES
from penumbra.vision.bodies.head import Head
from penumbra_calibration.audit import lying, masks, sameness, standing
from penumbra_calibration.audit.faces import count_faces
from penumbra_calibration.audit.recognition import recognise
from penumbra_calibration.audit.resting import PICTOGRAM, shared_encoder
from penumbra_calibration.audit.room import room_leaks
from penumbra_calibration.audit.styles import BASELINES, MAIN_RECIPES, RAW


@dataclass(frozen=True)
class Failure:
    """A promise that a measurement has broken."""

    reason: str


@dataclass(frozen=True)
class Inputs:
    """Where the video is, and where heads are that were trained without a room."""

    data: Path
    heads: Path | None = None


Results = Iterator[list[str] | Failure]

_LEAST_COVERED, _MOST_BACKGROUND, _MOST_DETAIL = 0.99, 0.15, 0.15
_MOST_ABOVE_CHANCE = 0.05
_LEAST_SHOWN = 0.5  # of the clips; a style that shows nobody would pass without being tested
_MOST_ROOM_DETAIL = 0.02
_ONE_VIEW = range(210, 221)  # Le2i clips between which the camera was not moved
#: The folder, whether the fall is shown, and the most clips.
_LYING_CASES = (
    ("home", True, None),
    ("home", False, 40),
    ("other-rooms", True, 20),
    ("other-rooms", False, 20),
)


def check_masks(inputs: Inputs) -> Results:
    yield ["Video", "People covered", "Background covered", "Fine detail left", "Salience ROC AUC"]
    for video in _videos(inputs.data / "people-masks"):
        cover, detail = masks.score_output(video)
        shares = f"{cover.foreground:.2%}", f"{cover.background:.1%}"
        yield [video.stem, *shares, f"{detail:.3f}", f"{masks.salience_auc(video):.2f}"]
        if cover.foreground < _LEAST_COVERED or detail > _MOST_DETAIL:
            yield Failure(f"anonymize leaves people showing in {video.name}")
        if cover.background > _MOST_BACKGROUND:
            yield Failure(f"anonymize covers too much of the room in {video.name}")


def check_standing(inputs: Inputs) -> Results:
    yield ["Standing still at first", "People covered", "Background covered"]
    for name, scene in standing.SCENES.items():
        video = inputs.data / "people-masks" / f"{name}.mp4"
        cover = standing.cover_when_standing(video, scene, _finder("", None))
        yield [name, f"{cover.foreground:.2%}", f"{cover.background:.1%}"]
        if cover.foreground < _LEAST_COVERED:
            yield Failure(f"anonymize uncovers people who stand still at first in {name}")
        if cover.background > _MOST_BACKGROUND:
            yield Failure(f"anonymize covers too much of the room round those who stand in {name}")


def check_lying(inputs: Inputs) -> Results:
    yield [
        *("Rooms", "The person", "Clips"),
        *("Body covered: mean", "Clips from 99%", "Worst clip", "Covered whole", "Rest covered"),
    ]
    for folder, is_shown, most in _LYING_CASES:
        entries = lying.falls_in(inputs.data / folder)
        covers = []
        for index in sorted(np.random.default_rng(0).permutation(len(entries))[:most]):
            if (fall := lying.fallen(entries[index])).body is not None:
                finder = _finder(fall.entry.room, inputs.heads)
                covers.append(
                    lying.cover_of(fall, fall.held() if is_shown else fall.visited(), finder)
                )
        mean, worst = fmean(each.body for each in covers), min(covers, key=lambda each: each.body)
        rests = [each.rest for each in covers if each.rest < 1]
        yield [
            f"`{folder}`",
            "falls, then lies" if is_shown else "never moves",
            f"{len(covers)} of {len(entries)}",
            f"{mean:.1%}",
            str(sum(each.body >= _LEAST_COVERED for each in covers)),
            f"{worst.body:.0%} ({worst.clip})",
            str(len(covers) - len(rests)),
            f"{fmean(rests):.0%}" if rests else "",
        ]
        if mean < _LEAST_COVERED:
            who = "fall and lie still" if is_shown else "never move"
            yield Failure(f"anonymize uncovers people who {who} in `{folder}`")


def check_faces(inputs: Inputs) -> Results:
    yield ["Style", "Faces found again", "Found on faceless heads"]
    aliased = [RECIPES[name] for name in MAIN_RECIPES]
    names = [*MAIN_RECIPES, *(name for name, recipe in RECIPES.items() if recipe not in aliased)]
    counts = count_faces(_videos(inputs.data / "faces"), names)
    for style, count in counts.items():
        found = f"{count.found} of {count.present}"
        yield [style, found, f"{count.found_faceless} of {count.faceless}"]
        if style not in BASELINES and count.leaks:
            yield Failure(f"faces show in {style}")
    if not counts[RAW].leaks:
        yield Failure("the detector finds no faces even in raw video, so it proves nothing")


def check_recognition(inputs: Inputs) -> Results:
    """Reports, and gates nothing but its own worth: a place may tell who is usually there."""
    yield [
        "Style",
        "Clips",
        "People: by gradients",
        "People: by the encoder",
        "Above chance by",
        "Actions",
    ]
    results, chance = recognise(inputs.data / "weizmann")
    yield ["chance", "", f"{chance:.0%}", f"{chance:.0%}", "", ""]
    for style, each in results.items():
        above = f"{100 * (max(each.by_gradients, each.by_encoder) - chance):.0f} points"
        people = f"{each.by_gradients:.0%}", f"{each.by_encoder:.0%}"
        yield [style, str(each.clips), *people, above, f"{each.actions:.0%}"]
    raw, drawn = results[RAW], results.get(PICTOGRAM)
    if min(raw.by_gradients, raw.by_encoder) <= chance + _MOST_ABOVE_CHANCE:
        yield Failure("an attacker identifies nobody even in raw video, so it proves nothing")
    if drawn is None or drawn.clips < _LEAST_SHOWN * raw.clips:
        yield Failure("too few pictograms show anybody to judge them")


def check_sameness(inputs: Inputs) -> Results:
    yield [
        "Pictograms",
        "People",
        "Bodies",
        "Places and postures",
        "Of those, not the same for all",
    ]
    bodies = list(sameness.bodies_in(inputs.data / "weizmann"))
    people = len({each.person for each in bodies})
    for name, zones in sameness.ZONES.items():
        versions = sameness.versions(bodies, zones)
        differing = sum(len(pngs) > 1 for pngs in versions)
        yield [name, str(people), str(len(bodies)), str(len(versions)), str(differing)]
        if differing:
            yield Failure(f"pictograms {name} depend on who it is")
        if people < 2 or len(set().union(*versions)) < 2:
            yield Failure(f"too few people or pictograms {name} to compare")


def check_room(inputs: Inputs) -> Results:
    yield ["Style", "Layout of the room", "Detail of the room"]
    clips = [inputs.data / "home" / "le2i" / f"{number}.mp4" for number in _ONE_VIEW]
    for style, leak in room_leaks(clips).items():
        yield [style, f"{leak.layout:.0%}", f"{leak.detail:.1%}"]
        if style not in BASELINES and leak.detail > _MOST_ROOM_DETAIL:
            yield Failure(f"the room's detail comes back from {style}")


CHECKS: dict[str, Callable[[Inputs], Results]] = {
    "masks": check_masks,
    "standing": check_standing,
    "lying": check_lying,
    "faces": check_faces,
    "sameness": check_sameness,
    "recognition": check_recognition,
    "room": check_room,
}


def _finder(room: str, heads: Path | None) -> PersonFinder:
    unseen = [path for path in heads.glob("*.npz") if room.startswith(path.stem)] if heads else []
    return PersonFinder(shared_encoder(), Head.load(*unseen[:1]))


def _videos(folder: Path) -> list[Path]:
    if not (videos := sorted(folder.glob("*.mp4"))):
        raise FileNotFoundError(f"There is no video in {folder}")
    return videos
