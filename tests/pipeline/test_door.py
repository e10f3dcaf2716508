"""One step in, one result out."""

import pickle

import pytest

from penumbra.capture.frame import Frame
from penumbra.care import Moment
from penumbra.care.commands import CallForHelp, Close, SetMode
from penumbra.care.entry import Care
from penumbra.care.modes import WATCHING, Mode
from penumbra.contract.errors import RequestError
from penumbra.pipeline import Pipeline, events_from
from penumbra.pipeline.inputs import Forget, Measure, TeachFalseAlarm, Tick
from penumbra.settings import RemoteSettings
from tests.support.home import a_fall, lying_still
from tests.support.scenes import room, shipped_model

SETTINGS = RemoteSettings(confirm_after_s=2)


def test_a_frame_visits_care_once_and_a_recording_of_the_visits_gives_the_same_events():
    frames = [Frame(n / 10, each) for n, each in enumerate([*a_fall(), *lying_still(3)])]
    given = []
    events = events_from(Pipeline(SETTINGS, shipped_model(), record=given.append), frames)
    *times, _finish = (each.t for each in given if isinstance(each, Moment))
    assert len(times) == len(set(times))

    care = Care(SETTINGS)
    again = [
        event for each in pickle.loads(pickle.dumps(given)) for event in care.step(each).events
    ]
    assert [(e.event_type, e.t) for e in again] == [(e.event_type, e.t) for e in events]
    assert "fall_confirmed" in [each.event_type for each in events]


def test_a_result_stays_as_it_was_and_a_refusal_has_its_code():
    pipeline = Pipeline(SETTINGS, shipped_model())
    called = pipeline.step(CallForHelp())
    closed = pipeline.step(Close(called.status.incidents[0].id, "resolved"))
    assert [len(each.status.incidents) for each in (called, closed)] == [1, 0]
    assert [each.code for each in called.reasons] == ["help"]
    for command, code in [
        (Close("i-0", "resolved"), "unknown_incident"),
        (Forget("i-0"), "unknown_lesson"),
        (TeachFalseAlarm("i-0", ""), "cannot_learn"),
    ]:
        with pytest.raises(RequestError) as refusal:
            pipeline.step(command)
        assert (refusal.value.code, pipeline.latest) == (code, closed)


@pytest.mark.parametrize("measuring", [False, True])
def test_a_calibration_still_gets_every_map_after_a_pause(measuring):
    pipeline = Pipeline(SETTINGS, shipped_model())
    for command in Measure(noise=measuring), SetMode(Mode("paused", 60)), SetMode(WATCHING):
        pipeline.step(command)
    skipped = [pipeline.step(Frame(n / 10, room())).salience.unchanged for n in range(40)]
    assert any(skipped) != measuring


def test_a_changed_certificate_is_told_as_the_cause_of_blindness():
    (event,) = Pipeline(SETTINGS, shipped_model()).step(Tick(5, "certificate")).events
    assert (event.details["reason"], event.details["cause"]) == ("no_frames", "certificate")
