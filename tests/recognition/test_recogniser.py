from penumbra.recognition.model import Model
from penumbra.recognition.recogniser import Recogniser
from penumbra.vision.motion.salience import LiveSalience
from tests.support.scenes import faller, film


def test_skipping_still_moments_changes_no_observation():
    skipping, thorough, salience = Recogniser(Model()), Recogniser(Model()), LiveSalience()
    thorough.hear_scores = lambda scores: None  # a listener has every moment judged
    frames = film(faller())
    frames += [frames[-1].at(frames[-1].t + step / 10) for step in range(1, 80)]
    maps = list(filter(None, map(salience.push, frames)))
    seen = [skipping.push(each) for each in maps]
    assert seen == [thorough.push(each) for each in maps]
    assert skipping.finish() == thorough.finish()
    assert any(each.falls for each in seen)
    assert any(each.actions for each in seen)
    assert not any(each.detections for each in seen[-30:])
