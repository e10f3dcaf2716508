"""What a model is trained on, and the whole of `penumbra train`."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from penumbra.common.errors import InputError
from penumbra.recognition.model import Model
from penumbra.recognition.observation import FALL
from penumbra_calibration.data.cache import SalienceCache
from penumbra_calibration.data.clip import Clip, action_labels
from penumbra_calibration.scenes.generated import care_clips, generated_clips
from penumbra_calibration.scenes.mocap import MotionLibrary
from penumbra_calibration.training import classifier
from penumbra_calibration.training.examples import collect
from penumbra_calibration.training.export import export
from penumbra_calibration.training.references import reference_falls

_SCENES_FOR_A_CLIP = 16
_MOST_SCENES = 4000
_CARE_SHARE = 0.44
_SCENES_FOR_A_REFERENCE = 10


@dataclass(frozen=True)
class Recipe:
    copies: int  #: of each real clip: itself, and the rest augmented
    scenes: int | None = None  #: generated; by default in proportion to the clips, if falls matter
    mocap: Path | None = None  #: a folder of recorded motion, to drive some of the scenes


class Trainer:
    """Cuts the windows once, and then fits a model with any clips left out."""

    def __init__(self, clips: Sequence[Clip], cache: SalienceCache, recipe: Recipe) -> None:
        self.labels = action_labels(clips)
        if not self.labels:
            raise InputError("No segment is labelled with an action", "Label at least one action")
        count = recipe.scenes
        if count is None:
            count = min(_SCENES_FOR_A_CLIP * len(clips), _MOST_SCENES) if FALL in self.labels else 0

        library = MotionLibrary(recipe.mocap) if recipe.mocap else None
        care_count = int(_CARE_SHARE * count)

        def scenes(start: float, stop: float) -> Iterator[Clip]:
            """Of both kinds, between these multiples of their counts."""
            general, care = (
                range(int(start * n), int(stop * n)) for n in (count - care_count, care_count)
            )
            drawn = chain(generated_clips(general, cache), care_clips(care, cache, library))
            total = len(general) + len(care)
            for scene in tqdm(drawn, "Generated scenes", total, unit="scene", leave=False):
                yield scene.knowing(self.labels)

        generated = collect(scenes(0, 1), copies=[1])
        enough = len(generated) >= classifier.FEWEST_WINDOWS
        self._groundwork = classifier.Groundwork(generated, self.labels) if enough else None
        del generated
        progress = tqdm(clips, "Windows", unit="clip", leave=False)
        self._examples = collect(progress, copies=range(recipe.copies))
        further = scenes(1, 1 + 1 / _SCENES_FOR_A_REFERENCE)
        with_falls = (clip for clip in chain(clips, further) if clip.labelled(FALL))
        self._unseen = collect(with_falls, copies=[recipe.copies])

    def write(self, path: Path, leaving_out: Sequence[Clip] = ()) -> Model:
        names = [clip.name for clip in leaving_out]
        fitted = classifier.fit(self._examples.without(names), self.labels, self._groundwork)
        export(fitted, reference_falls(fitted, self._unseen.without(names)), path)
        return Model(path)

    def model(self, leaving_out: Sequence[Clip] = ()) -> Model:
        """It goes through a file, so that what is measured is what ships."""
        with tempfile.TemporaryDirectory() as folder:
            return self.write(Path(folder) / "model.onnx", leaving_out)
