"""A manifest: which videos there are, in which room, and what happens when."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from penumbra.capture.file import VideoFile
from penumbra.common.errors import InputError
from penumbra_calibration.data.cache import SalienceCache
from penumbra_calibration.data.clip import Clip, Segment
from penumbra_calibration.data.spreadsheet import Row, as_name, read_rows

SEGMENTS_FILE = "segments.csv"
CLIPS_FILE = "clips.csv"
_COLUMNS = {
    "file": ("file", "video", "path", "filename", "file_name"),
    "start_s": ("start_s", "start", "starts", "start_time"),
    "end_s": ("end_s", "end", "ends", "end_time"),
    "label": ("label", "action"),
    "room": ("room",),
}
_END_SLACK_S = 0.5  # times are typed to about this precision
_LONGEST_LABEL = 64


@dataclass(frozen=True)
class Entry:
    name: str
    path: Path
    room: str  #: empty if the manifest does not say
    segments: tuple[Segment, ...]


def read_manifest(path: Path) -> list[Entry]:
    """From a CSV file, or a folder with segments.csv. Rooms may be in a clips.csv beside it."""
    if path.is_dir():
        path /= SEGMENTS_FILE
    elif path.name == CLIPS_FILE and path.with_name(SEGMENTS_FILE).is_file():
        path = path.with_name(SEGMENTS_FILE)
    if not path.is_file():
        raise InputError(f"There is no manifest at {path}", "Check the path")

    by_video: dict[Path, list[Row]] = defaultdict(list)
    for row in read_rows(path, _COLUMNS, ("file", "start_s", "end_s", "label")):
        by_video[_video_path(path, row)].append(row)
    if not by_video:
        raise InputError(f"{path} lists no segment", "Add a row for each labelled stretch of video")

    listed_rooms = {}
    if path.name != CLIPS_FILE and (clips := path.with_name(CLIPS_FILE)).is_file():
        rows = read_rows(clips, _COLUMNS, ("file",))
        listed_rooms = {_video_path(clips, row): row["room"].casefold() for row in rows}
    entries = [_entry(video, rows, listed_rooms.get(video, "")) for video, rows in by_video.items()]
    return sorted(entries, key=lambda entry: entry.name)


def load_clips(entries: list[Entry], cache: SalienceCache) -> list[Clip]:
    return [
        Clip(entry.name, entry.room, cache.of_video(entry.path), entry.segments)
        for entry in tqdm(entries, "Salience", unit="video", leave=False)
    ]


def label_problem(label: str) -> tuple[str, str] | None:
    """The cause and the remedy, if a model cannot carry this label."""
    if not 0 < len(label) <= _LONGEST_LABEL:
        return f"the label is empty or over {_LONGEST_LABEL} characters", "Name the action briefly"
    if any(unicodedata.category(each) in ("Cc", "Cs") for each in label):
        return "the label holds a control character, or is not UTF-8", "Type it anew"
    return None


def _name(row: Row) -> str:
    return row["file"].replace("\\", "/")


def _video_path(manifest: Path, row: Row) -> Path:
    if not row["file"] or "\0" in row["file"]:
        raise row.refuse("it names no file", "Fill in the file on every row")
    return (manifest.parent / _name(row)).resolve()


def _entry(video: Path, rows: list[Row], listed_room: str) -> Entry:
    try:
        duration_s = VideoFile(video).duration_s
    except InputError as error:
        raise rows[0].refuse(error.cause, error.remedy) from error

    room = ""
    for row in rows:
        if room and row["room"].casefold() not in ("", room):
            raise row.refuse(f"{row['file']} is in room '{room}' above", "Give each video one room")
        room = room or row["room"].casefold()
    segments = sorted({_segment(row, duration_s) for row in rows}, key=lambda s: (s.start, s.end))
    return Entry(_name(rows[0]), video, room or listed_room, tuple(segments))


def _segment(row: Row, duration_s: float | None) -> Segment:
    segment = Segment(row.seconds("start_s"), row.seconds("end_s"), as_name(row["label"]))
    if problem := label_problem(segment.label):
        raise row.refuse(*problem)
    if segment.end <= segment.start:
        raise row.refuse("the segment does not end after it starts", "Correct its times")
    if duration_s and (segment.start >= duration_s or segment.end > duration_s + _END_SLACK_S):
        raise row.refuse(
            f"the segment ends at {segment.end:g} s, past the end of {row['file']} "
            f"({duration_s:.1f} s)",
            "Correct its times",
        )
    return segment
