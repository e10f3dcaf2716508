"""A small guard on accuracy, in rooms that neither the model nor the head was trained on."""

from penumbra.settings import RemoteSettings
from penumbra.vision.checks.checker import Checker
from penumbra_calibration.evaluation.ringing import WITH, RememberingEncoder, Ringing
from penumbra_calibration.evaluation.trials import trials_in
from tests.support.scenes import shipped_model


def test_most_falls_ring_and_most_other_clips_do_not(data):
    trials = [
        each
        for each in trials_in(data / "other-rooms")
        if each.name.startswith(("hostel/0", "sofa/6", "arms/PS7A1"))
    ][::2]
    ringing = Ringing(RemoteSettings(), RememberingEncoder(), checker=Checker(keep=True))
    ringing.add("unseen", trials, shipped_model())
    falls, others = (ringing.results["unseen", row, WITH].values() for row in ("fall", "no_fall"))
    assert min(len(falls), len(others)) >= 4
    assert sum(falls) >= len(falls) - 1
    assert sum(others) <= 1
