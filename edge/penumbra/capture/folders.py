"""Finds the videos in a folder."""

import os
from collections.abc import Callable
from pathlib import Path

from penumbra.common.errors import InputError

VIDEO_SUFFIXES = frozenset(
    f".{name}"
    for name in (
        *("3gp", "asf", "avi", "flv", "h264", "h265", "hevc", "m2ts", "m4v", "mjpeg", "mjpg"),
        *("mkv", "mov", "mp4", "mpeg", "mpg", "mts", "ogv", "ts", "webm", "wmv"),
    )
)


def videos_in(folder: Path, on_error: Callable[[InputError], None] | None = None) -> list[Path]:
    """List them by name, with those in subfolders. What is hidden is left out.

    A subfolder that cannot be read goes to `on_error`, or else is raised.
    """

    def unreadable(error: OSError) -> None:
        problem = InputError(f"Cannot read {error.filename}: {error.strerror}", "Check the folder")
        if on_error is None:
            raise problem from error
        on_error(problem)

    videos, walked = [], set()
    for parent, folders, names in os.walk(folder, onerror=unreadable, followlinks=True):
        # A link may lead back to a folder above it.
        if (real := os.path.realpath(parent)) in walked:
            folders.clear()
            continue
        walked.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        videos += [path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES]
    if not videos:
        raise InputError(f"There is no video in {folder}", "Give a folder of videos")
    return sorted(videos)
