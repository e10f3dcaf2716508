import copy

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from penumbra.care import Status
from penumbra.care.incidents import MOST_OPEN, Incidents, UnknownIncidentError
from penumbra.daemon.memory import Memory, recall
from penumbra.geometry import Box
from penumbra.recognition.observation import Fall, Observation, Sighting
from penumbra.settings import RemoteSettings

TIMING = RemoteSettings()
STANDING, LYING = Box(0.45, 0.3, 0.55, 0.85), Box(0.3, 0.7, 0.7, 0.9)
FAR_OFF = Box(0.02, 0.2, 0.12, 0.75)

GETTING_UP = Sighting(1, STANDING, LYING, "walk", upright=1)
NO_EVIDENCE = {
    "stillness": (),
    "struggling": (Sighting(1, LYING, LYING, None, upright=0.1),),
    "a pet": (Sighting(2, Box(0.4, 0.75, 0.5, 0.85), FAR_OFF, "walk", upright=0.9),),
    "a passer-by": (Sighting(3, FAR_OFF, FAR_OFF, "walk", upright=1),),
}


def a_fall(t=0.0):
    return Fall(track=1, confidence=0.9, start=t - 1, before=STANDING, landing=LYING)


def watch(incidents, start_s, end_s, sightings=()):
    events = []
    for tenth in range(start_s * 10 + 1, end_s * 10 + 1):
        events += incidents.advance(tenth / 10)
        events += incidents.observe(Observation(tenth / 10, sightings))
    return events


def types(events):
    return [event.event_type for event in events]


@pytest.fixture
def incidents():
    incidents = Incidents(TIMING)
    incidents.suspect(a_fall())
    return incidents


@pytest.mark.parametrize("seen", NO_EVIDENCE)
def test_for_half_an_hour_nothing_but_getting_up_clears_a_fall(incidents, seen):
    events = watch(incidents, 0, 1800, NO_EVIDENCE[seen])
    assert types(events) == ["fall_confirmed"] + ["reminder"] * 14
    assert events[0].t == pytest.approx(15, abs=0.11)


def test_getting_up_in_time_cancels(incidents):
    assert types(watch(incidents, 0, 5) + watch(incidents, 5, 60, (GETTING_UP,))) == [
        "fall_cancelled"
    ]


@pytest.mark.parametrize(("votes", "told"), [(0, "fall_confirmed"), (1, "fall_cancelled")])
def test_rising_to_full_height_needs_only_one_vote_for_being_upright(incidents, votes, told):
    events = watch(incidents, 0, 5, (Sighting(1, STANDING, LYING, "get_up"),))
    events += incidents.observe(Observation(5.1))  # blanked by a step in exposure
    events += incidents.observe(Observation(5.2, (GETTING_UP,) * votes))
    assert types(events + watch(incidents, 6, 20)) == [told]


@pytest.mark.parametrize(
    ("leaves_as", "told"),
    [(Box(0.8, 0.8, 0.9, 0.85), "fall_confirmed"), (FAR_OFF, "fall_cancelled")],
)
def test_a_visitor_whose_shadow_alone_has_left_may_be_the_one_who_walks_on(
    incidents, leaves_as, told
):
    events = watch(incidents, 0, 4, (Sighting(3, STANDING, FAR_OFF, "walk", upright=1),))
    events += watch(incidents, 4, 20, (Sighting(3, leaves_as, FAR_OFF, "walk", 1), GETTING_UP))
    assert types(events) == [told]


def test_getting_up_late_closes_as_recovered(incidents):
    confirmed, closed = watch(incidents, 0, 30) + watch(incidents, 30, 200, (GETTING_UP,))
    assert closed.details == {**confirmed.details, "kind": "fall", "reason": "recovered"}


def test_after_the_camera_has_turned_only_a_carer_ends_a_fall(incidents):
    incidents.forget_places()
    assert types(watch(incidents, 0, 30, (GETTING_UP,))) == ["fall_confirmed"]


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

    @rule(seconds=st.sampled_from([0, 1, 7, 14, 119, 900]), seen=st.sampled_from(list(NO_EVIDENCE)))
    def wait(self, seconds, seen):
        self.stream_t += seconds
        self.lived_s += seconds
        events = self.incidents.advance(self.stream_t)
        events += self.incidents.observe(Observation(self.stream_t, NO_EVIDENCE[seen]))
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
            self.wait(max(self.due[incident][1] - self.lived_s, 0), "stillness")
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
        stored = Memory(incidents=self.incidents.saved()).model_dump_json()
        self.incidents, self.stream_t = Incidents(TIMING, recall(stored).incidents), 0

    @invariant()
    def nothing_ends_by_itself(self):
        assert [incident.id for incident in self.incidents.open] == list(self.due)


TestCarers = Carers.TestCase
