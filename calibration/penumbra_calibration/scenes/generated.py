"""Generated scenes as labelled clips."""

from collections.abc import Iterable, Iterator

from penumbra_calibration.data import troubles
from penumbra_calibration.data.cache import SalienceCache, fingerprint
from penumbra_calibration.data.clip import Clip
from penumbra_calibration.scenes import (
    actor,
    aids,
    body,
    care_scene,
    drawing,
    falls,
    frail,
    mocap,
    nuisances,
    plots,
    random_scene,
    routines,
)

ROOM = "generated"

_GENERAL = (actor, body, drawing, falls, nuisances, plots, random_scene, routines)


def generated_clips(seeds: Iterable[int], cache: SalienceCache) -> Iterator[Clip]:
    """One at a time: thousands of them would not fit in memory."""
    version = fingerprint(*_GENERAL)
    for seed in seeds:
        scene = random_scene.RandomScene(seed)
        maps = cache.of(f"{version} {seed}", scene.frames)
        yield Clip(f"scene {seed}", ROOM, maps, scene.segments)


def care_clips(
    seeds: Iterable[int], cache: SalienceCache, library: mocap.MotionLibrary | None
) -> Iterator[Clip]:
    """Scenes of life with a frail person, one at a time."""
    version = fingerprint(*_GENERAL, aids, care_scene, frail, mocap, troubles)
    version += library.fingerprint if library else ""
    for seed in seeds:
        scene = care_scene.CareScene(seed, library)
        maps = cache.of(f"{version} {seed}", scene.frames)
        yield Clip(f"care scene {seed}", ROOM, maps, scene.segments)
