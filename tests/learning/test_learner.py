from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from penumbra.common.geometry import Box
from penumbra.learning.learner import Learner, TeachingRefusedError
from penumbra.learning.lesson import MOST_LESSONS, Lesson
from penumbra.learning.store import lessons_file
from penumbra.pipeline import Pipeline
from penumbra.pipeline.inputs import StoredMotion
from penumbra.recognition.descriptor import LENGTH
from penumbra.recognition.model import Model
from penumbra.settings import RemoteSettings
from penumbra.setup_page.history import History
from penumbra_calibration.data.cache import salience_of
from penumbra_calibration.data.clip import Clip
from penumbra_calibration.evaluation.playback import events_of
from penumbra_calibration.scenes import falls, routines
from penumbra_calibration.training.examples import beats_of
from tests.support.scenes import faller, film, shipped_model

SOFA = Box(0.3, 0.5, 0.6, 0.8)
NOBODY_DOWN = {"score": 0.9, "threshold": 0.55, "down": 0.1, "why": ""}
KINDS = (falls.fall_forwards, falls.fall_backwards, falls.stumble, falls.crumple_backwards)


@cache
def clip_of(seed, routine):
    return Clip("", "", salience_of(film(faller(seed, fall=routine))), ())


def slump(actor, _pace):
    routines.drop_onto_sofa(actor)


def alarms(clip, learner, threshold=0.6):
    events = events_of(clip, learner.model, RemoteSettings(fall_threshold=threshold), learner)
    return [event.details["incident"] for event in events if event.event_type == "fall_suspected"]


def caught(learner):
    """Of twelve falls that no test teaches."""
    return sum(bool(alarms(clip_of(seed, kind), learner)) for seed in (0, 7, 8) for kind in KINDS)


def blank_lesson():
    return Lesson.of("ordinary", "", [np.zeros(LENGTH, np.float32)])


def test_a_near_miss_names_the_lesson_that_lowered_its_score(tmp_path):
    jumpy, learner = 0.02, Learner(shipped_model(), [blank_lesson()])
    clip = next(c for seed in range(20) if alarms(c := clip_of(seed, slump), learner, jumpy))
    lesson = learner.teach_false_alarm(alarms(clip, learner, jumpy)[0], "2027-01-31T18:30:00Z")
    pipeline = Pipeline(RemoteSettings(fall_threshold=jumpy), learner.model, learner=learner)
    reasons = [each for given in clip.maps for each in pipeline.step(StoredMotion(given)).reasons]
    name = f"lowered by the false alarm taught on 2027-01-31 (lesson {lesson.id})"
    [lowered] = [each for each in reasons if name in each.words]

    history = History(tmp_path)
    history.note_reasons([lowered, replace(lowered, code="nobody_down", facts=NOBODY_DOWN)])
    assert name in history.near_misses[0]["words"]


def test_the_motion_of_a_false_alarm_alarms_no_more_and_falls_still_do(tmp_path):
    jumpy, learner = 0.02, Learner(shipped_model())
    clip = next(c for seed in range(20) if alarms(c := clip_of(seed, slump), learner, jumpy))
    learner.teach_false_alarm(alarms(clip, learner, jumpy)[0], "")
    lessons_file(tmp_path / "lessons.npz").save(learner.lessons)

    restarted = Learner(shipped_model(), lessons_file(tmp_path / "lessons.npz").load())
    assert not alarms(clip, restarted, jumpy)
    assert caught(restarted) == caught(Learner(shipped_model())) >= 10
    restarted.forget(None)
    assert alarms(clip, restarted, jumpy)


def test_calling_every_real_fall_false_does_not_blind_the_node():
    learner = Learner(shipped_model())
    before = caught(learner)
    for clip in (clip_of(seed, kind) for seed in range(1, 6) for kind in KINDS):
        for incident in alarms(clip, learner):
            with suppress(TeachingRefusedError):
                learner.teach_false_alarm(incident, "")
    assert caught(learner) >= before - 1


def test_a_lesson_that_would_hide_reference_falls_is_refused():
    model, clip = Model(), clip_of(0, falls.fall_forwards)
    answer = model.classify(
        np.stack([w.descriptor for b in beats_of(clip.maps) for w in b.windows])
    )
    best = np.argsort(-answer.scores[:, model.labels.index("fall")])[:3]
    kept = model.reference_falls
    kept.scores[:10], kept.embedding[:10] = 1, answer.embedding[best]

    learner = Learner(model)
    (incident,) = alarms(clip, learner)
    with pytest.raises(TeachingRefusedError, match="too like real falls"):
        learner.teach_false_alarm(incident, "")
    assert not learner.lessons
    assert alarms(clip, learner)


def test_a_model_without_reference_falls_takes_no_lesson():
    model = Model()
    kept = model.reference_falls
    model.reference_falls = replace(kept, scores=kept.scores[:0], embedding=kept.embedding[:0])
    learner = Learner(model, [blank_lesson()])
    assert [each["active"] for each in learner.summary()] == [False]
    assert alarms(clip_of(0, falls.fall_forwards), learner)


def test_a_lesson_of_other_features_is_kept_but_not_used():
    learner = Learner(shipped_model(), [replace(blank_lesson(), feature_version=0), blank_lesson()])
    assert [each["active"] for each in learner.summary()] == [False, True]


@pytest.mark.parametrize(
    ("place", "on_floor", "refusal"), [(None, True, "on the floor"), (None, False, "alarm again")]
)
def test_a_lesson_that_could_not_safely_silence_its_alarm_is_refused(place, on_floor, refusal):
    learner = Learner(shipped_model())
    (incident,) = alarms(clip_of(0, falls.fall_forwards), learner)
    learner.note_landing(incident, place, on_floor=on_floor)
    assert refusal in learner.would_refuse(incident)


def test_a_lessons_place_outlasts_a_restart(tmp_path):
    learner = Learner(shipped_model())
    (incident,) = alarms(clip_of(0, falls.fall_forwards), learner)
    learner.note_landing(incident, SOFA, on_floor=False)
    learner.teach_false_alarm(incident, "")
    lessons_file(tmp_path / "lessons.npz").save(learner.lessons)
    assert Learner(shipped_model(), lessons_file(tmp_path / "lessons.npz").load()).places == (SOFA,)


def test_a_full_store_refuses_more():
    learner = Learner(shipped_model(), [blank_lesson() for _ in range(MOST_LESSONS)])
    (incident,) = alarms(clip_of(0, falls.fall_forwards), learner)
    learner.note_landing(incident, SOFA, on_floor=False)
    with pytest.raises(TeachingRefusedError, match="forget some"):
        learner.teach_false_alarm(incident, "")
    assert len(learner.lessons) == MOST_LESSONS
