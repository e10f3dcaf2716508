import itertools

from penumbra.care.blindness import CAUSES, BlindnessMonitor


def told(*spells):
    """Each spell is a sign and its length in seconds."""
    sight = BlindnessMonitor()
    signs = itertools.chain(*([sign] * round(seconds * 10) for sign, seconds in spells))
    events = [event for tenth, sign in enumerate(signs) for event in sight.update(tenth / 10, sign)]
    return [event.details.get("reason", event.event_type) for event in events]


def test_a_lamp_switched_ten_times_is_no_blindness():
    assert told(*[("disturbed", 1.5), (None, 1.5)] * 10) == []


def test_troubles_that_take_turns_are_one_blindness():
    assert told(*[("dark", 1), ("covered", 1), (None, 0.3)] * 20, (None, 2)) == ["dark", "sighted"]


def test_a_new_reason_is_told_without_sight_between():
    assert told(("dark", 10), ("no_frames", 10), (None, 2)) == ["dark", "no_frames", "sighted"]


def test_trouble_most_of_the_time_is_one_blindness():
    assert told(*[("disturbed", 5), (None, 2)] * 10, (None, 8)) == ["disturbed", "sighted"]


def test_every_cause_has_a_released_reason():
    released = {"no_frames", "dark", "covered", "frozen", "disturbed", "moved"}
    assert {cause.reason for cause in CAUSES.values()} == released
