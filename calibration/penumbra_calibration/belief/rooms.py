"""The public rooms, each with a model and a head that never saw it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from penumbra.capture.folders import videos_in
from penumbra.recognition.model import Model
from penumbra.vision.bodies.encoder import Encoder
from penumbra.vision.bodies.head import Head
from penumbra_calibration.data.cache import SalienceCache
from penumbra_calibration.data.manifest import CLIPS_FILE, Entry, load_clips, read_manifest
from penumbra_calibration.data.spreadsheet import read_rows
from penumbra_calibration.evaluation.homes import with_rooms_joined
from penumbra_calibration.evaluation.trials import Trial, trial_of, trials_in
from penumbra_calibration.looks.fitting import HeadTrainer
from penumbra_calibration.training.recipe import Recipe, Trainer

#: The sources of photographs that may be fitted to. A kind with one source is halved instead.
_FITTED_SOURCES, _HALVED_SOURCES = ("kaggle_fall", "har_sleeping", "houses"), ("messy", "pets")
_COPIES = 6


@dataclass(frozen=True)
class Room:
    set: str
    name: str
    trials: Sequence[Trial]
    model: Model
    head: Head
    is_fitted: bool = True


def rooms_in(data: Path, work: Path) -> list[Room]:
    """The models that leave out a room of `home` are trained once, and kept in `work`."""
    entries = with_rooms_joined(read_manifest(data / "home"), ["gmdcsa24"])
    names = sorted({entry.room for entry in entries})
    if not all((work / f"{name}.npz").exists() for name in names):
        _train(entries, names, data, work)
    rooms = []
    for name in names:
        trials = [trial_of(entry) for entry in entries if entry.room == name]
        models = Model(work / f"{name}.onnx"), Head.load(work / f"{name}.npz")
        rooms.append(Room("home", name, trials, *models))

    shipped = Model(), Head.load()
    listed = read_rows(
        data / "other-rooms" / CLIPS_FILE, {"file": ("file",), "room": ("room",)}, ("file",)
    )
    room_of, others = {row["file"]: row["room"] for row in listed}, defaultdict(list)
    for trial in trials_in(data / "other-rooms"):
        others[room_of[trial.name]].append(trial)
    rooms += [Room("other-rooms", name, trials, *shipped) for name, trials in others.items()]
    rooms.append(Room("several-people", "outdoors", trials_in(data / "several-people"), *shipped))
    stills = trials_in(data / "stills")
    for name, fitted in ("stills, fitted to", True), ("stills, held back", False):
        part = [trial for trial in stills if _is_fitted(trial.path.stem) == fitted]
        rooms.append(Room(name, name, part, *shipped, fitted))
    return rooms


def _is_fitted(name: str) -> bool:
    return name.startswith(_FITTED_SOURCES) or (
        name.startswith(_HALVED_SOURCES) and name[-1] in "02468"
    )


def _train(entries: list[Entry], names: Sequence[str], data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    cache = SalienceCache()
    clips = load_clips(entries, cache)
    trainer = Trainer(clips, cache, Recipe(_COPIES, None, data / "mocap"))
    heads = HeadTrainer.of(entries, videos_in(data / "hmdb51"), Encoder())
    for name in names:
        trainer.write(work / f"{name}.onnx", [clip for clip in clips if clip.room == name])
        heads.head([name]).save(work / f"{name}.npz")
