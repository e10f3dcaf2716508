"""What `care` is given for each trial, recorded once, so that weights can be tried in seconds.

A recording holds boxes and chances. It has no pixels and no silhouettes.
"""

from dataclasses import dataclass, replace

from penumbra.care import CareInput, Moment
from penumbra.pipeline import Pipeline
from penumbra.recognition.model import Model
from penumbra.settings import RemoteSettings
from penumbra.vision.bodies.looker import Looker
from penumbra_calibration.evaluation.ringing import HOLD_S
from penumbra_calibration.evaluation.trials import Trial, Truth, held


@dataclass(frozen=True)
class Recording:
    name: str
    room: str  #: or the source of a photograph
    truth: Truth
    moments: tuple[Moment, ...]


def record(trial: Trial, room: str, model: Model, looker: Looker) -> Recording:
    given: list[CareInput] = []
    pipeline = Pipeline(RemoteSettings(), model, looker=looker, record=given.append)
    for frame in trial.frames():
        pipeline.step(frame)
    for still in held(frame, HOLD_S):
        pipeline.step(still)
    moments = tuple(_without_silhouettes(each) for each in given if isinstance(each, Moment))
    return Recording(trial.name, room, trial.truth, moments)


def _without_silhouettes(moment: Moment) -> Moment:
    if not (seen := moment.observation) or not seen.scene:
        return moment
    bodies = tuple(replace(body, silhouette=None) for body in seen.scene.bodies)
    return moment._replace(observation=replace(seen, scene=replace(seen.scene, bodies=bodies)))
