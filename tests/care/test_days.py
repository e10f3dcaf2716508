"""Simulated: ordinary life raises nothing, and each planted emergency is found in time."""

from collections import Counter

import pytest

from tests.care.days import DAY, HOUR, MINUTE, Flat, Resident

R = Resident


def seeds(count):
    return [0, *(pytest.param(seed, marks=pytest.mark.extended) for seed in range(1, count))]


def an_ordinary_day(flat):
    """From one bedtime to the next."""

    def stay(place, least_s, most_s):
        assert flat.place == place
        flat.wait(flat.random.uniform(least_s, most_s))

    stay("bed", 3 * HOUR, 5 * HOUR)
    flat.do(R.from_bed, R.to_the_bathroom)
    stay("bathroom", 3 * MINUTE, 8 * MINUTE)
    flat.do(R.from_the_bathroom, R.to_bed)
    assert flat.place == "bed"
    flat.wait_until(flat.random.uniform(7, 9.5))
    flat.do(R.from_bed, R.to_the_bathroom)
    stay("bathroom", 10 * MINUTE, 15 * MINUTE)
    flat.do(R.from_the_bathroom, R.to_the_chair)
    stay("in_room", HOUR, 2.8 * HOUR)
    flat.do(R.from_the_chair, R.out)
    assert flat.place == "front door"
    flat.wait_until(flat.random.uniform(19, 20))
    flat.come_home()
    flat.do(R.to_the_chair)
    stay("in_room", 2 * HOUR, 2.8 * HOUR)
    flat.do(R.from_the_chair, R.to_bed)


def incidents_in(days):
    flat = Flat(seed=days)
    flat.do(R.to_bed)
    for _ in range(days):
        an_ordinary_day(flat)
    assert flat.now > (days + 0.8) * DAY
    return Counter(event.event_type for _, event in flat.alerts)


def test_an_ordinary_day_is_no_inactivity():
    assert "inactivity" not in incidents_in(days=1)


@pytest.mark.extended
@pytest.mark.timeout(1800)
def test_an_ordinary_week_opens_no_incident_of_any_kind():
    assert incidents_in(days=7) == {}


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


@pytest.fixture(params=seeds(3))
def flat(request):
    return Flat(request.param, nuisance_every_s=20 * MINUTE)


def test_she_does_not_come_out_of_the_bathroom(flat):
    flat.do(R.to_the_bathroom)
    expect(flat, "out_of_view", 20 * MINUTE)


def test_she_never_leaves_her_chair(flat):
    flat.do(R.to_the_chair)
    expect(flat, "still", 3 * HOUR)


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
