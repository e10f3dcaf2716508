"""Sets with one action to a clip: Weizmann, KTH, HMDB51, or any with a folder for each class."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from penumbra.capture.file import VideoFile
from penumbra.capture.folders import videos_in
from penumbra.capture.frame import Frame
from penumbra.common.errors import InputError
from penumbra_calibration.data.manifest import CLIPS_FILE, SEGMENTS_FILE
from penumbra_calibration.data.spreadsheet import as_name, read_rows

_WEIZMANN_ACTIONS = "bend|jack|pjump|jump|run|side|skip|walk|wave1|wave2"
_NAMINGS = {
    "Weizmann": rf"(?P<group>[a-z]+)_(?P<label>{_WEIZMANN_ACTIONS})\d?",
    "KTH": r"(?P<group>person\d\d)_(?P<label>[a-z]+)_d\d(_uncomp)?",
    # The source video, then the class, then tags for body, camera, people, view and quality.
    "HMDB51": r"(?P<group>.+)_[fhlu]_[cn]m_np\d+_[a-z]{2}_[a-z]{3}_\d+",
}
_KTH_RANGES_FILE = "00sequences.txt"
_COLUMNS = {
    "file": ("file", "video", "path"),
    "label": ("label", "action", "class"),
    "group": ("subject", "person", "source_video", "group"),
}


@dataclass(frozen=True)
class Take:
    path: Path
    label: str
    group: str  #: the person or source video, which must not be on both sides of a split
    span: tuple[int, int] | None = None  #: first and last frame, counted from 1

    def frames(self) -> Iterator[Frame]:
        """Times count from the take's first frame."""
        first, last = self.span or (1, float("inf"))
        start = 0.0
        for number, frame in enumerate(VideoFile(self.path), 1):
            if number > last:
                return
            start = frame.t if number == first else start
            if number >= first:
                yield replace(frame, t=frame.t - start)


@dataclass(frozen=True)
class ActionSet:
    name: str
    folder: Path
    takes: list[Take]


def read_action_set(folder: Path) -> ActionSet:
    videos = videos_in(folder)
    name, naming = folder.resolve().name, None
    for known, pattern in _NAMINGS.items():
        if sum(bool(re.fullmatch(pattern, video.stem)) for video in videos) > len(videos) / 2:
            name, naming = known, pattern

    if (folder / CLIPS_FILE).is_file():
        takes = _listed(folder / CLIPS_FILE)
    else:
        takes = [_from_path(folder, video, naming) for video in videos]
    if (folder / _KTH_RANGES_FILE).is_file():
        takes = _cut_by_ranges(takes, folder / _KTH_RANGES_FILE)
    if len({take.label for take in takes}) < 2 or len({take.group for take in takes}) < 2:
        raise InputError(
            f"{folder} has only one class, or only one person", "Give a set with several of each"
        )
    return ActionSet(name, folder, takes)


def _listed(listing: Path) -> list[Take]:
    takes = []
    for row in read_rows(listing, _COLUMNS, ("file", "label")):
        path = listing.parent / row["file"].replace("\\", "/")
        if not path.is_file() or not row["label"]:
            raise row.refuse(
                f"{row['file']} is missing or has no label", "Correct or remove the row"
            )
        takes.append(Take(path, as_name(row["label"]), row["group"].casefold() or row["file"]))
    return takes


def _from_path(folder: Path, video: Path, naming: str | None) -> Take:
    match = re.fullmatch(naming, video.stem) if naming else None
    named = match.groupdict() if match else {}
    parts = video.relative_to(folder).parts
    if "label" not in named and len(parts) < 2:
        raise InputError(
            f"The class of {video} is unknown",
            f"Put each class's videos in a folder of its own, or add a {SEGMENTS_FILE}",
        )
    label = named.get("label", parts[0])
    # Videos that share a folder within a class are views of one take.
    group = named.get("group", "/".join(parts[:2])).removesuffix(f"_{label}")
    return Take(video, as_name(label), group)


def _cut_by_ranges(takes: list[Take], listing: Path) -> list[Take]:
    ranges: dict[str, list[tuple[int, int] | None]] = {
        name: [(int(first), int(last)) for first, last in re.findall(r"(\d+)-(\d+)", spans)]
        for name, spans in re.findall(r"(person\w+)\s+frames(.*)", listing.read_text("latin-1"))
    }
    return [
        replace(take, span=span)
        for take in takes
        for span in ranges.get(take.path.stem.removesuffix("_uncomp")) or [None]
    ]
