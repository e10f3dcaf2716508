"""The whole of `penumbra evaluate` for a manifest."""

import functools
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from penumbra.capture.folders import videos_in
from penumbra.common.errors import InputError
from penumbra.recognition.model import Model
from penumbra.recognition.observation import FALL
from penumbra.settings import RemoteSettings
from penumbra.vision.bodies.encoder import Encoder
from penumbra.vision.checks.checker import Checker
from penumbra_calibration.data.cache import SalienceCache
from penumbra_calibration.data.clip import Clip, action_labels
from penumbra_calibration.data.manifest import Entry, load_clips
from penumbra_calibration.evaluation.playback import play
from penumbra_calibration.evaluation.ringing import RememberingEncoder, Ringing
from penumbra_calibration.evaluation.study import Study, leave_rooms_out, require_rooms
from penumbra_calibration.evaluation.table import Table
from penumbra_calibration.evaluation.teaching import Teaching
from penumbra_calibration.evaluation.trials import trial_of, trials_in
from penumbra_calibration.evaluation.worse_cameras import WorseCameras
from penumbra_calibration.looks.fitting import HeadTrainer
from penumbra_calibration.training.recipe import Recipe, Trainer

_log = logging.getLogger(__name__)


def with_rooms_joined(entries: list[Entry], prefixes: Sequence[str]) -> list[Entry]:
    for prefix in map(str.casefold, prefixes):
        if not any(entry.room.startswith(prefix) for entry in entries):
            raise InputError(f"No room's name starts with '{prefix}'", "Check --as-one-room")
        entries = [replace(e, room=prefix) if e.room.startswith(prefix) else e for e in entries]
    return entries


def evaluate_homes(
    entries: list[Entry],
    cache: SalienceCache,
    source: Model | Recipe,
    settings: RemoteSettings,
    *,
    worse_cameras: bool = False,
    learning: bool = False,
    unlabelled: Sequence[Path] = (),
    ringing: Ringing | None = None,
) -> Study:
    """Tests a trained model as it is, or a recipe with each room left out."""
    if isinstance(source, Recipe):
        require_rooms({entry.name: entry.room for entry in entries})
    extras = [
        Clip(video.name, folder.name, cache.of_video(video), ())
        for folder in unlabelled
        for video in videos_in(folder)
    ]
    clips = load_clips(entries, cache)
    worse = WorseCameras(entries, settings, ringing) if worse_cameras else None

    teaching = Teaching() if learning else None
    if isinstance(source, Model):
        method = f"{source.path.name} as it is (only fair on video that it never saw)"
        study = Study(
            method,
            action_labels(clips) or list(source.labels),
            settings,
            worse_cameras=worse,
            teaching=teaching,
        )
        study.add(clips, source)
    else:
        trainer = Trainer(clips, cache, source)
        study = leave_rooms_out(clips, trainer.model, settings, worse, teaching)
    study.ringing = ringing if FALL in study.labels else None
    if study.ringing:
        for room, model in study.models.items():
            trials = [trial_of(entry) for entry in entries if entry.room == room]
            study.ringing.add("All rooms", trials, model, room)
    if extras:
        model = source if isinstance(source, Model) else trainer.model()
        study.unlabelled = [play(clip, model, settings) for clip in extras]
        for folder in unlabelled:
            if study.ringing:
                study.ringing.add(folder.name, trials_in(folder), model)
    return study


def ring_folders(folders: Sequence[Path], model: Model, settings: RemoteSettings) -> Table:
    """For video without a manifest: only which clips ring."""
    trials = {folder: trials_in(folder) for folder in folders}
    ringing = ringing_for([], settings, None)
    for folder, each in trials.items():
        ringing.add(folder.resolve().name, each, model)
    return ringing.table()


def ringing_for(entries: list[Entry], settings: RemoteSettings, others: Path | None) -> Ringing:
    """With `others`, a folder of unlabelled video, the look's head is trained without each room."""
    try:
        encoder = RememberingEncoder()
    except InputError as error:
        if others:
            raise
        _log.warning("%s Measuring without it", error)
        return Ringing(settings, None)
    try:
        checker = Checker(keep=True)
    except InputError as error:
        _log.warning("%s Measuring without it", error)
        checker = None
    if others is None:
        return Ringing(settings, encoder, checker=checker)
    trainer = HeadTrainer.of(entries, videos_in(others), Encoder())
    return Ringing(settings, encoder, functools.cache(lambda room: trainer.head([room])), checker)
