"""Simulated: ordinary life raises nothing, and each planted emergency is found in time."""

from collections import Counter

import pytest

from penumbra.contract.event_types import RINGS
from tests.care.days import DAY, HOUR, MINUTE, FilmedFlat, Flat, Resident

R = Resident


def seeds(count):
    return [0, *(pytest.param(seed, marks=pytest.mark.extended) for seed in range(1, count))]


def an_ordinary_day(flat):
    """From one bedtime to the next."""

    def stay(place, least_s=0, most_s=0):
        assert flat.place == place or not flat.pipeline.latest.settings.zones
        flat.wait(flat.random.uniform(least_s, most_s))

    flat.lamp = False
    stay("bed", 2 * HOUR, 3 * HOUR)
    flat.do(R.turn_over)
    stay("bed", HOUR, 2 * HOUR)
    flat.do(R.from_bed, R.to_the_bathroom)
    stay("bathroom", 3 * MINUTE, 8 * MINUTE)
    flat.do(R.from_the_bathroom, R.to_bed)
    stay("bed")
    flat.wait_until(flat.random.uniform(7, 9.5))
    flat.lamp = True
    flat.do(R.from_bed, R.to_the_bathroom)
    stay("bathroom", 10 * MINUTE, 15 * MINUTE)
    flat.do(R.from_the_bathroom, R.to_the_chair)
    stay("in_room", 0.5 * HOUR, HOUR)
    flat.be_visited(flat.random.uniform(5 * MINUTE, 25 * MINUTE))
    stay("in_room", 0.3 * HOUR, 1.2 * HOUR)
    flat.do(R.from_the_chair, R.out)
    stay("front door")
    flat.wait_until(flat.random.uniform(19, 20))
    flat.come_home()
    flat.do(R.to_the_chair, R.recline)
    stay("in_room", 2 * HOUR, 2.8 * HOUR)
    flat.do(R.from_the_chair, R.to_bed)


def incidents_in(days, flat=None):
    flat = flat or Flat(seed=days)
    flat.do(R.to_bed)
    for _ in range(days):
        an_ordinary_day(flat)
    assert flat.now > (days + 0.8) * DAY
    return Counter(event.event_type for _, event in flat.alerts)


def test_nothing_rings_in_an_ordinary_day():
    assert not RINGS & incidents_in(days=1).keys()


@pytest.mark.extended
def test_nothing_rings_in_an_ordinary_day_without_zones():
    assert not RINGS & incidents_in(1, Flat(seed=1, zones=False)).keys()


@pytest.mark.extended
@pytest.mark.timeout(1800)
@pytest.mark.xfail(strict=True, reason="both image models take a drawn pet for someone who lies")
def test_an_ordinary_week_opens_no_incident_of_any_kind():
    assert incidents_in(days=7) == {}


@pytest.mark.extended
@pytest.mark.timeout(1800)
@pytest.mark.xfail(strict=True, reason="a visitor who stood beside her is not seen to leave")
def test_a_day_and_a_night_of_frames_ring_for_nothing_and_need_few_second_checks():
    flat = FilmedFlat(seed=1)
    incidents = incidents_in(1, flat)
    print(f"{flat.second_checks} second checks")
    assert not RINGS & incidents.keys()
    assert 0 < flat.second_checks <= 200


def expect(flat, reason, after_s, meanwhile=lambda: None):
    """An inactivity alert at that time, which nothing ends, whether or not a fall was seen."""
    due = flat.now + after_s
    while flat.now < due + HOUR:
        meanwhile()
        flat.wait(HOUR)
    told = [(at, event) for at, event in flat.alerts if "fall" not in event.event_type]
    ((at, event),) = told
    assert (event.event_type, event.details["reason"]) == ("inactivity", reason)
    assert at == pytest.approx(due, abs=4 * MINUTE)


_RECLINING = "dropping into her chair and leaning far back passes for a fall"
KNOWN_FAILURES = {
    "test_she_never_leaves_her_chair[2]": _RECLINING,
    "test_she_never_leaves_her_chair_although_a_visitor_comes_and_goes[2]": _RECLINING,
}


@pytest.fixture(params=seeds(3))
def flat(request):
    if reason := KNOWN_FAILURES.get(request.node.name):
        request.applymarker(pytest.mark.xfail(strict=True, reason=reason))
    return Flat(request.param, nuisance_every_s=20 * MINUTE)


def test_she_does_not_come_out_of_the_bathroom(flat):
    flat.do(R.to_the_bathroom)
    expect(flat, "out_of_view", 20 * MINUTE)


@pytest.mark.extended
def test_she_never_leaves_her_chair(flat):
    flat.do(R.to_the_chair)
    expect(flat, "still", 3 * HOUR)


def test_she_never_leaves_her_chair_although_a_visitor_comes_and_goes(flat):
    flat.do(R.to_the_chair)
    due = flat.now + 3 * HOUR
    flat.wait(HOUR)
    flat.be_visited(10 * MINUTE)
    expect(flat, "still", due - flat.now)


def expect_on_the_floor(flat, meanwhile=lambda: None):
    """It rings within two minutes, and an hour of struggling and cats does not end it."""
    down = flat.now  # each step ends with two minutes of rest
    flat.wait(HOUR)
    meanwhile()
    ((at, event),) = [each for each in flat.alerts if each[1].event_type != "fall_suspected"]
    assert event.details["evidence"] == "on_floor"
    assert at < down


def test_she_sinks_to_the_floor_and_struggles(flat):
    flat.do(R.sink_to_the_floor)
    expect_on_the_floor(flat, meanwhile=lambda: flat.do(R.struggle))


def test_she_slides_slowly_off_the_bed(flat):
    flat.do(R.to_bed)
    flat.wait(HOUR)
    flat.do(R.slide_off_the_bed)
    expect_on_the_floor(flat)


def test_she_is_still_in_bed_at_ten(flat):
    flat.now += 8 * HOUR
    flat.do(R.to_bed)
    expect(flat, "not_up", DAY + 10 * HOUR - flat.now)
