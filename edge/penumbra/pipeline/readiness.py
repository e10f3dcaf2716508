"""Finds the models and settings with which a node would notice no fall, however well it sees."""

import logging

from penumbra.care.zones import ignored_cells
from penumbra.common.errors import InputError
from penumbra.contract.faults import Fault
from penumbra.contract.language import later
from penumbra.recognition.model import Model
from penumbra.recognition.observation import FALL
from penumbra.recognition.recogniser import UPRIGHT_CLASSES
from penumbra.settings import RemoteSettings, Settings
from penumbra.vision.bodies.encoder import Encoder
from penumbra.vision.bodies.looker import Looker
from penumbra.vision.checks.checker import Checker

_log = logging.getLogger(__name__)

_MOST_IGNORED = 0.5
_HIGHEST_USEFUL_THRESHOLD = 0.98
_LOWEST_USEFUL_SENSITIVITY = 0.05
_RETRAIN = later("Use the shipped model, or train one on video with falls, walking and standing.")

NO_ENCODER = Fault(
    "encoder",
    later(
        "The camera's image encoder is missing or has failed, so it cannot tell the floor "
        "from a sofa."
    ),
    later(
        "Run 'penumbra fetch-encoder' on the board and restart the camera, or set encoder = false."
    ),
)
NO_SECOND_CHECK = Fault(
    "second_check",
    later("The camera's second check is missing or has failed, so laundry or a pet may ring."),
    later(
        "Run 'penumbra fetch-encoder' on the board and restart the camera, or set "
        "second_check = false."
    ),
)


def open_looker(settings: Settings, *, waits: bool) -> Looker | None:
    """None, with one line in the log, if the node must work from motion and silhouettes alone."""
    without = "Watching from motion and silhouettes alone"
    if not settings.encoder:
        _log.info("The encoder is switched off. %s", without)
        return None
    try:
        encoder = Encoder()
    except InputError as error:
        _log.warning("%s %s", error, without)
        return None
    try:
        checker = Checker() if settings.second_check else None
    except InputError as error:
        _log.warning("%s Watching without the second check", error)
        checker = None
    return Looker(encoder, checker=checker, waits=waits)


def model_faults(model: Model) -> list[Fault]:
    if FALL not in model.labels:
        return [
            Fault(
                "model", later("The camera's model knows no falls, so it reports none."), _RETRAIN
            )
        ]
    if not set(UPRIGHT_CLASSES) & set(model.classes):
        reason = later(
            "The camera's model knows neither walking nor standing, so it sees nobody get up."
        )
        return [Fault("model", reason, _RETRAIN)]
    return []


def settings_faults(settings: RemoteSettings) -> list[Fault]:
    faults = []
    if mistakes := settings.mistakes:
        remedy = later("Correct it on the set-up page or in the settings file.")
        faults.append(Fault("settings", " ".join(f"{each}." for each in mistakes), remedy))
    if settings.fall_threshold > _HIGHEST_USEFUL_THRESHOLD:
        reason = later("The fall threshold is so high that no fall is suspected.")
        faults.append(
            Fault("fall_threshold", reason, later("Lower it, or return it to its default."))
        )
    if settings.motion_sensitivity < _LOWEST_USEFUL_SENSITIVITY:
        reason = later("The motion sensitivity is so low that falls are missed.")
        faults.append(
            Fault("motion_sensitivity", reason, later("Raise it, or return it to its default."))
        )
    ignored = ignored_cells(settings.zones)
    if ignored is not None and ignored.mean() > _MOST_IGNORED:
        reason = later("Zones tell the camera to ignore most of the picture.")
        faults.append(Fault("mostly_ignored", reason, later("Make the ignore zones smaller.")))
    return faults
