"""What a model is trained on, and the whole of `penumbra train`."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from penumbra.errors import InputError
from penumbra.recognition.model import Model
from penumbra.recognition.observation import FALL
from penumbra_calibration.data.cache import SalienceCache
from penumbra_calibration.data.clip import Clip, action_labels
from penumbra_calibration.scenes.generated import generated_clips
from penumbra_calibration.training import classifier
from penumbra_calibration.training.examples import collect
from penumbra_calibration.training.export import export

_SCENES_FOR_A_CLIP = 5
_MOST_SCENES = 1200
_SCENE_COPIES = 2


@dataclass(frozen=True)
class Recipe:
    copies: int  #: of each real clip: itself, and the rest augmented
    scenes: int | None = None  #: generated; by default in proportion to the clips, if falls matter


class Trainer:
    """Cuts the windows once, and then fits a model with any clips left out."""

    def __init__(self, clips: Sequence[Clip], cache: SalienceCache, recipe: Recipe) -> None:
        self.labels = action_labels(clips)
        if not self.labels:
            raise InputError("No segment is labelled with an action", "Label at least one action")
        count = recipe.scenes
        if count is None:
            count = min(_SCENES_FOR_A_CLIP * len(clips), _MOST_SCENES) if FALL in self.labels else 0
        scenes = [scene.knowing(self.labels) for scene in generated_clips(count, cache)]
        self._examples = collect(
            [(clip, recipe.copies) for clip in clips] + [(scene, _SCENE_COPIES) for scene in scenes]
        )

    def write(self, path: Path, leaving_out: Sequence[Clip] = ()) -> Model:
        rows = self._examples.without([clip.name for clip in leaving_out])
        export(classifier.fit(self._examples, rows, self.labels), path)
        return Model(path)

    def model(self, leaving_out: Sequence[Clip] = ()) -> Model:
        """It goes through a file, so that what is measured is what ships."""
        with tempfile.TemporaryDirectory() as folder:
            return self.write(Path(folder) / "model.onnx", leaving_out)
