"""Salience kept on disk, so that an experiment need not decode video. It holds no raw pixels."""

import hashlib
import os
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from types import ModuleType

import numpy as np

from penumbra.capture import decoding
from penumbra.capture.file import VideoFile
from penumbra.capture.frame import Frame
from penumbra.vision import _kernel
from penumbra.vision.motion import (
    beams,
    flicker,
    grain,
    lighting,
    panning,
    periodic_motion,
    salience,
    salience_map,
    stillness,
)
from penumbra_calibration.data.clip import Maps

_SALIENCE = (
    _kernel,
    salience,
    salience_map,
    lighting,
    beams,
    flicker,
    grain,
    periodic_motion,
    panning,
    stillness,
)


def default_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "penumbra"


@cache
def fingerprint(*modules: ModuleType) -> str:
    """Changes with the modules' files, so that nothing stale is ever read."""
    source = b"".join(Path(str(module.__file__)).read_bytes() for module in modules)
    return hashlib.sha256(source).hexdigest()


def salience_of(frames: Iterable[Frame]) -> Maps:
    return Maps.pack(each for each in map(salience.LiveSalience().push, frames) if each)


class SalienceCache:
    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or default_folder()

    def of_video(self, path: Path) -> Maps:
        with path.open("rb") as video:
            digest = hashlib.sha256()
            while chunk := video.read(1 << 20):
                digest.update(chunk)
        return self.of(digest.hexdigest() + fingerprint(decoding), lambda: VideoFile(path))

    def of(self, key: str, frames: Callable[[], Iterable[Frame]]) -> Maps:
        key += fingerprint(*_SALIENCE)
        path = self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npz"
        try:
            with np.load(path) as kept:
                return Maps(kept["times"], kept["grids"], kept["disturbed"], float(kept["aspect"]))
        except (FileNotFoundError, EOFError, ValueError, zipfile.BadZipFile):
            maps = salience_of(frames())
        self._folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=self._folder, suffix=".part", delete=False) as part:
            np.savez_compressed(part, **vars(maps))
        Path(part.name).replace(path)
        return maps
