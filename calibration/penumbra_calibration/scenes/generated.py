"""Generated scenes as labelled clips."""

from tqdm import tqdm

from penumbra_calibration.data.cache import SalienceCache, fingerprint
from penumbra_calibration.data.clip import Clip
from penumbra_calibration.scenes import actor, body, drawing, nuisances, random_scene, routines

ROOM = "generated"


def generated_clips(count: int, cache: SalienceCache) -> list[Clip]:
    version = fingerprint(actor, body, drawing, nuisances, random_scene, routines)
    clips = []
    for seed in tqdm(range(count), "Generated scenes", unit="scene", leave=False):
        scene = random_scene.RandomScene(seed)
        maps = cache.of(f"{version} {seed}", scene.frames)
        clips.append(Clip(f"scene {seed}", ROOM, maps, scene.segments))
    return clips
