import copy

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from penumbra.care import Status
from penumbra.care.incidents import Incidents, UnknownIncidentError
from penumbra.common.geometry import Box
from penumbra.contract.event_types import MOST_OPEN
from penumbra.daemon.saved_state import SavedState
from penumbra.daemon.state_reader import read_state
from penumbra.recognition.observation import Fall
from penumbra.settings import RemoteSettings

TIMING = RemoteSettings()
STANDING, LYING = Box(0.45, 0.3, 0.55, 0.85), Box(0.3, 0.7, 0.7, 0.9)


def a_fall(t=0.0):
    return Fall(track=1, confidence=0.9, start=t - 1, before=STANDING, landing=LYING)


def watch(incidents, start_s, end_s):
    return [e for second in range(start_s, end_s) for e in incidents.advance(second + 1)]


def types(events):
    return [event.event_type for event in events]


@pytest.fixture
def incidents():
    incidents = Incidents(TIMING)
    incidents.suspect(a_fall())
    return incidents


def test_for_half_an_hour_it_reminds(incidents):
    events = watch(incidents, 0, 1800)
    assert types(events) == ["fall_confirmed"] + ["reminder"] * 14
    assert events[0].t == 15


def test_an_acknowledged_fall_hides_no_new_one(incidents):
    (first,) = watch(incidents, 0, 20)
    incidents.acknowledge(first.details["incident"])
    second = incidents.suspect(a_fall(20)).details["incident"]
    assert Status(incidents.open, *[None] * 7).worst_fall.id == first.details["incident"]
    assert types(watch(incidents, 20, 40)) == ["fall_confirmed"]
    assert Status(incidents.open, *[None] * 7).worst_fall.id == second


def test_a_fall_beyond_the_limit_still_rings(incidents):
    events = [incidents.suspect(a_fall()) for _ in range(MOST_OPEN["fall"])]
    assert types(events[-2:]) == ["fall_suspected", "reminder"]
    assert len(incidents.open) == MOST_OPEN["fall"]


class Carers(RuleBasedStateMachine):
    """Falls, waits, commands and restarts in any order, judged from the events alone."""

    def __init__(self):
        super().__init__()
        self.incidents = Incidents(TIMING)
        self.stream_t = self.lived_s = 0
        self.due = {}  # each open incident: its next event, and when
        self.ended = []

    @precondition(lambda self: len(self.due) < MOST_OPEN["fall"])
    @rule()
    def fall(self):
        incident = self.incidents.suspect(a_fall(self.stream_t)).details["incident"]
        assert incident not in [*self.due, *self.ended]
        self.due[incident] = "fall_confirmed", self.lived_s + TIMING.confirm_after_s

    @rule(seconds=st.sampled_from([0, 1, 7, 14, 119, 900]))
    def wait(self, seconds):
        self.stream_t += seconds
        self.lived_s += seconds
        events = self.incidents.advance(self.stream_t)
        expected = {key: name for key, (name, at) in self.due.items() if at <= self.lived_s}
        assert [(e.details["incident"], e.event_type) for e in events] == list(expected.items())
        for incident in expected:
            self.due[incident] = "reminder", self.lived_s + TIMING.remind_every_s

    @rule(seconds=st.integers(1, 86400))
    def time_runs_backwards(self, seconds):
        assert self.incidents.advance(self.stream_t - seconds) == []

    @precondition(lambda self: self.due)
    @rule(data=st.data())
    def acknowledge_or_close(self, data):
        incident = data.draw(st.sampled_from(range(len(self.due))).map(list(self.due).__getitem__))
        if data.draw(st.booleans()):
            self.incidents.close(incident, "resolved")
            del self.due[incident]
            self.ended.append(incident)
            return
        self.incidents.acknowledge(incident)
        if self.due[incident][0] == "reminder":
            self.due[incident] = "reminder", self.lived_s + TIMING.remind_after_acknowledge_s
        else:  # acknowledged while only suspected
            self.wait(max(self.due[incident][1] - self.lived_s, 0))
            self.due[incident] = "reminder", self.lived_s + TIMING.remind_after_acknowledge_s

    @precondition(lambda self: self.ended)
    @rule()
    def stale_command(self):
        before = copy.deepcopy(self.incidents.open)
        with pytest.raises(UnknownIncidentError):
            self.incidents.acknowledge(self.ended[-1])
        assert self.incidents.open == before

    @rule()
    def restart(self):
        stored = SavedState(incidents=self.incidents.saved()).model_dump_json()
        self.incidents, self.stream_t = Incidents(TIMING, read_state(stored).incidents), 0

    @invariant()
    def nothing_ends_by_itself(self):
        assert [incident.id for incident in self.incidents.open] == list(self.due)


TestCarers = Carers.TestCase
