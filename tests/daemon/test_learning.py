"""Teaching and forgetting, over MQTT."""

import pytest

from penumbra.learning import learner
from tests.support.home import Home, a_fall, nothing


@pytest.fixture
def anything_may_be_learnt(monkeypatch):
    """The generated fall stands in for a false alarm, however like real falls it is."""
    monkeypatch.setattr(learner, "ALLOWED_LOSS", 1)


def command(carer, name, **fields):
    return carer.ask("flat", "command", {"command": name, **fields})


def lessons(carer):
    carer.sync()
    return carer.on("lessons")[-1].json["lessons"]


def alarms_on(home, carer):
    """The incidents that the same motion opens."""
    before = len(carer.events("fall_suspected"))
    home.play(a_fall())
    tests = len(carer.events("test"))
    assert command(carer, "test")["ok"]
    carer.wait_for("event", lambda _: len(carer.events("test")) > tests)
    return [event["incident"] for event in carer.events("fall_suspected")[before:]]


@pytest.mark.usefixtures("anything_may_be_learnt")
@pytest.mark.parametrize("ended", [False, True])
def test_a_lesson_outlasts_a_restart_until_it_is_forgotten(tmp_path, broker, carer, ended):
    with Home(tmp_path, broker.url) as home:
        carer.wait_until_online()
        (incident,) = alarms_on(home, carer)
        if ended:
            assert command(carer, "false_alarm", incident=incident)["ok"]
            assert lessons(carer) == []
        assert command(carer, "false_alarm", incident=incident, learn=True)["learned"]
        assert carer.wait_for_event("closed")["reason"] == "false_alarm"
        assert "already" in command(carer, "false_alarm", incident=incident, learn=True)["error"]
    carer.wait_for("availability", lambda message: message.payload == b"offline")
    with Home(tmp_path, broker.url) as home:
        carer.wait_until_online()
        assert [lesson["id"] for lesson in lessons(carer)] == [incident]
        assert alarms_on(home, carer) == []
        assert not command(carer, "forget", lesson="i-other")["ok"]
        assert command(carer, "forget", lesson=incident)["ok"]
        assert lessons(carer) == []
    with Home(tmp_path, broker.url) as home:
        home.play(a_fall())
        carer.wait_for("event", lambda _: len(carer.events("fall_suspected")) == 2)


@pytest.mark.usefixtures("anything_may_be_learnt")
def test_an_alert_that_rang_and_was_closed_can_be_taught_after_a_restart(tmp_path, broker, carer):
    with Home(tmp_path, broker.url) as home:
        carer.wait_until_online()
        (incident,) = alarms_on(home, carer)
        home.play(nothing(20))
        carer.wait_for_event("fall_confirmed")
        assert command(carer, "resolve", incident=incident)["ok"]
    carer.wait_for("availability", lambda message: message.payload == b"offline")
    with Home(tmp_path, broker.url) as home:
        carer.wait_until_online()
        assert command(carer, "false_alarm", incident=incident, learn=True)["learned"]
        assert alarms_on(home, carer) == []


def test_a_refused_lesson_is_explained_and_the_incident_still_closes(tmp_path, broker, carer):
    with Home(tmp_path, broker.url, encoder=True) as home:
        carer.wait_until_online()
        (incident,) = alarms_on(home, carer)
        answer = command(carer, "false_alarm", incident=incident, learn=True)
        assert (answer["ok"], answer["learned"]) == (True, False)
        assert "somebody on the floor" in answer["note"]
        assert carer.wait_for_event("closed")["incident"] == incident
        assert not command(carer, "false_alarm", incident=incident, learn=True)["ok"]
        assert lessons(carer) == []


def test_an_unknown_incident_teaches_nothing(home, carer):
    assert not command(carer, "false_alarm", incident="i-0", learn=True)["ok"]
    assert lessons(carer) == []
