"""Clips to train on from a folder for each class, whose videos have no times."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from penumbra.common.errors import InputError
from penumbra.recognition.model import Model
from penumbra.recognition.observation import FALL
from penumbra.recognition.recogniser import score
from penumbra_calibration.data.action_sets import read_action_set
from penumbra_calibration.data.cache import SalienceCache, salience_of
from penumbra_calibration.data.clip import Clip, Maps, Segment
from penumbra_calibration.data.manifest import CLIPS_FILE, SEGMENTS_FILE, label_problem
from penumbra_calibration.training.examples import beats_of

_FALL_S = 1.2
_PEAK_TO_IMPACT_S = 0.375  # the middle of the windows that training takes for a fall
_BATCHES_AVERAGED = 3


def clips_by_class(folder: Path, cache: SalienceCache) -> list[Clip]:
    """Label each video with its class from end to end, but a fall only where it happens."""
    for listing in sorted(folder.glob("*.[cC][sS][vV]")):
        # The folders beside a manifest are more likely rooms than classes.
        if listing.name != CLIPS_FILE and not listing.name.startswith("."):
            raise InputError(
                f"{folder} has {listing.name}, but no {SEGMENTS_FILE}",
                "Give that file as the manifest, or move it away to train on the folders' names",
            )
    takes = read_action_set(folder).takes
    for take in takes:
        if problem := label_problem(take.label):
            raise InputError(f"{take.path}: {problem[0]}", problem[1])
    clips, shipped = [], Model()
    is_grouped = len({take.group for take in takes}) < len(takes)
    for number, take in enumerate(tqdm(takes, "Salience", unit="video", leave=False)):
        maps = salience_of(take.frames()) if take.span else cache.of_video(take.path)
        end = float(maps.times[-1])
        segments = [Segment(0, end, take.label)]
        if take.label == FALL:
            # Unless what follows counts as rest, stirring on the floor is taken for another fall.
            impact = impact_in(maps, shipped)
            segments = [Segment(impact - _FALL_S, impact, FALL), Segment(impact, end, "lie")]
        # A person or a source video is held out whole, as a room is.
        room = take.group if is_grouped else ""
        clips.append(Clip(f"{number} {take.path.name}", room, maps, tuple(segments)))
    return clips


def impact_in(maps: Maps, model: Model) -> float:
    """Estimate when the one fall in a clip ends, from where the model's score peaks."""
    column, batches = model.classes.index(FALL), list(beats_of(maps))
    scores = [score(model, batch)[0][:, column].max(initial=0) for batch in batches]
    sums = np.convolve(scores, np.ones(_BATCHES_AVERAGED))[1:-1]
    # A clear fall's score has a flat top, whose middle says more than its highest point.
    first = last = int(sums.argmax())
    high = sums >= 0.8 * sums[first]
    while first > 0 and high[first - 1]:
        first -= 1
    while last + 1 < len(high) and high[last + 1]:
        last += 1
    return (batches[first].moment + batches[last].moment) / 2 + _PEAK_TO_IMPACT_S
