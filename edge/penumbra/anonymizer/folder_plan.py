"""Plans the copies of a folder of videos, so that none is written over an input or read as one."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from penumbra.anonymizer.output import VIDEO_FORMATS
from penumbra.capture.folders import videos_in
from penumbra.common.errors import InputError

#: Left in a folder of copies that lies inside the folder of originals. Later runs pass it by.
MARKER = ".penumbra-copies"
_ANOTHER_FOLDER = "Give a new folder for the copies"


@dataclass(frozen=True)
class PlannedCopy:
    """One video, and where its copy and its mask go."""

    source: Path
    target: Path
    mask_target: Path | None

    @property
    def outputs(self) -> list[Path]:
        return [self.target, self.mask_target] if self.mask_target else [self.target]


def plan_copies(
    source: Path, target: Path, mask_target: Path | None, on_error: Callable[[InputError], None]
) -> list[PlannedCopy]:
    """Mirror the tree of `source`, and make the folders. A refusal comes before any change.

    `on_error` hears of each subfolder that cannot be read.
    """
    roots = [target, mask_target] if mask_target else [target]
    for root in roots:
        _check_root(source, root)
    names = [video.relative_to(source) for video in videos_in(source, on_error)]
    plan = [
        PlannedCopy(
            source / name,
            target / (name if name.suffix.lower() in VIDEO_FORMATS else f"{name}.mp4"),
            mask_target and mask_target / f"{name}.mask.mkv",
        )
        for name in names
        if not any((source / folder / MARKER).exists() for folder in name.parents[:-1])
    ]
    if not plan:
        raise InputError(f"{source} holds only earlier copies", "Give a folder of originals")
    _check_clashes(plan, source, roots)
    for root in roots:
        root.mkdir(parents=True, exist_ok=True)
        if _is_within(root, source):
            (root / MARKER).touch()
    return plan


def _check_root(source: Path, root: Path) -> None:
    if not root.exists():
        return
    if not root.is_dir():
        raise InputError(f"{source} is a folder, and {root} is not", _ANOTHER_FOLDER)
    if root.samefile(source):
        raise InputError(f"{root} is the input itself", _ANOTHER_FOLDER)
    if _is_within(root, source) and any(root.iterdir()) and not (root / MARKER).exists():
        raise InputError(f"{root} is inside {source}, and may hold originals", _ANOTHER_FOLDER)


def _check_clashes(plan: list[PlannedCopy], source: Path, roots: list[Path]) -> None:
    originals = {copy.source.resolve() for copy in plan}
    inner_roots = [root for root in roots if _is_within(root, source)]
    outputs = Counter(path.resolve() for copy in plan for path in copy.outputs)
    for path, count in outputs.items():
        is_astray = not any(_is_within(path, root) for root in inner_roots)
        if path in originals or (_is_within(path, source) and is_astray):
            raise InputError(f"The copy {path} would lie among the originals", _ANOTHER_FOLDER)
        if count > 1:
            raise InputError(f"Two videos would both be copied to {path}", "Rename one of them")


def _is_within(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())
