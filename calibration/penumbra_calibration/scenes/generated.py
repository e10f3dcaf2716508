"""Generated scenes as labelled clips."""

from collections.abc import Iterable, Iterator

from penumbra_calibration.data.cache import SalienceCache, fingerprint
from penumbra_calibration.data.clip import Clip
from penumbra_calibration.scenes import (
    actor,
    body,
    drawing,
    falls,
    nuisances,
    plots,
    random_scene,
    routines,
)

ROOM = "generated"


def generated_clips(seeds: Iterable[int], cache: SalienceCache) -> Iterator[Clip]:
    """One at a time: thousands of them would not fit in memory."""
    version = fingerprint(actor, body, drawing, falls, nuisances, plots, random_scene, routines)
    for seed in seeds:
        scene = random_scene.RandomScene(seed)
        maps = cache.of(f"{version} {seed}", scene.frames)
        yield Clip(f"scene {seed}", ROOM, maps, scene.segments)
