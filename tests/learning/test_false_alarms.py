"""A false alarm that is taught long after it rang does not ring again. The floor still does."""

import pytest

from penumbra.daemon.stored_lessons import StoredLessons
from penumbra.learning.learner import Learner, TeachingRefusedError
from penumbra.learning.store import lessons_file
from penumbra.pipeline import teaching
from tests.care.home import HERE, gets_up
from tests.care.room import Room, a_walk, lying, moving, standing
from tests.support.scenes import shipped_model


class TaughtRoom(Room):
    def __init__(self, learner):
        self.learner = learner
        super().__init__()
        self.taught = learner.places

    def command(self, given):
        teaching.remember(super().command(given).latest, self.learner)
        return self

    def lies_on(self, what, *, drops):
        self.see(a_walk(0.2, HERE))
        return (self.falls(HERE) if drops else self).holds(what, lying(HERE)).wait(400)


def restarted(learner, folder):
    lessons, alarms = lessons_file(folder / "lessons.npz"), lessons_file(folder / "alarms.npz")
    lessons.save(learner.lessons)
    alarms.save(learner.rung_alarms())
    return Learner(shipped_model(), lessons.load(), alarms.load())


def rang_and_ended(what, drops):
    room = TaughtRoom(Learner(shipped_model())).lies_on(what, drops=drops)
    (incident,) = room.open
    room.holds(what).see(moving([lying(HERE)] * 5 + [standing(HERE)] * 5, label="get_up"))
    room.holds(None).see(a_walk(HERE, 0.8))
    assert not room.wait(20).open
    return room.learner, incident.id


@pytest.mark.parametrize("drops", [False, True], ids=["on the floor", "fall"])
def test_a_low_sofa_is_learnt_after_its_alert_has_ended_and_after_a_restart(tmp_path, drops):
    learner, incident = rang_and_ended("low sofa", drops)
    learner = restarted(learner, tmp_path)
    assert len(learner.teach_false_alarm(incident, "").quantised) == 0
    learner = restarted(learner, tmp_path)
    assert TaughtRoom(learner).lies_on("low sofa", drops=drops).rung == []
    assert TaughtRoom(learner).lies_on("floor", drops=drops).rung != []


@pytest.mark.parametrize("drops", [False, True])
def test_getting_up_does_not_make_the_floor_teachable(tmp_path, drops):
    room = TaughtRoom(Learner(shipped_model())).lies_on("floor", drops=drops)
    (incident,) = room.open
    assert not gets_up(room).wait(20).open
    with pytest.raises(TeachingRefusedError, match="on the floor"):
        restarted(room.learner, tmp_path).teach_false_alarm(incident.id, "")


def test_forgetting_all_lessons_leaves_no_alarm_on_the_card(tmp_path):
    learner, incident = rang_and_ended("low sofa", drops=True)
    restarted(learner, tmp_path)
    stored = StoredLessons(shipped_model(), tmp_path)
    assert stored.learner.alarms == (incident,)
    stored.learner.forget(None)
    stored.keep()
    assert stored.alarms_file.load() == []
