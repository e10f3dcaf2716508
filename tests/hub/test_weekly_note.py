"""The weekly note: what it finds, what it leaves out, and who gets it when."""

from contextlib import closing
from datetime import date, timedelta

import numpy as np
import pytest
from scipy.stats import ttest_ind

from penumbra.hub.archive import Archive
from penumbra.hub.changes import chance_of_difference
from penumbra.hub.database import connect
from penumbra.hub.diary import ADD_SPAN
from penumbra.hub.residents import Owner
from penumbra.hub.weeks import week_of
from tests.support.hub import status
from tests.support.hub_core import Core, contacts

HOUR, DAY = 3600, 86400
MONDAY = date(2026, 6, 29)  # of the week that is compared
MUM = Owner("bedroom", "mum")
ROOMS = """
[[rooms]]
node = "bedroom"
person = "Mum"
[[rooms]]
node = "annex"
person = "Lodger"
"""
CAUTION = "This is no diagnosis. Ask how things are, and tell a doctor if it worries you."


def day_of(trips=1, up_h=6, pace=0.4, left_out=None, sight="watched"):
    """Yield the rest of each hour's spans. `left_out` and `sight` are of its changed hours."""
    for hour in range(24):
        is_up, is_trip = 9 <= hour < 9 + up_h, hour < trips
        is_odd = (is_up, is_trip) != (9 <= hour < 15, hour < 1)
        why, how = (left_out, sight) if is_odd else (None, "watched")
        rest = "resting" if 7 <= hour < 22 else "bed"
        up_s = HOUR - 60 if is_up else 120 * is_trip
        yield hour * HOUR, 60, 0, 0, how, rest, None
        yield hour * HOUR + 60, up_s, is_up, is_up * pace, how, "up", why
        yield hour * HOUR + 60 + up_s, HOUR - 60 - up_s, 0, 0, how, rest, None


def home(tmp_path, days_before=28, settings="", start="2026-07-06T08:58", **last_week):
    core = Core(tmp_path, ROOMS + settings, start, ["bedroom", "annex"])
    write(core, range(-days_before, 0))
    write(core, range(7), **last_week)
    return core


def write(core, days, node="bedroom", **looks):
    with closing(connect(core.settings.state_folder)) as connection, connection:
        for number in days:
            midnight = int(core.clock.at(MONDAY + timedelta(days=number)))
            rows = [(node, midnight + at, *rest, "mum") for at, *rest in day_of(**looks) if rest[0]]
            connection.executemany(ADD_SPAN, rows)


def week(core, owners=(MUM,)):
    return week_of(core.hub.database.connection, core.settings, core.clock, owners, MONDAY)


def notes(core):
    core.wait(300, 30)
    return [each for each in core.sent if each.subject.startswith("week ")]


def test_each_change_has_a_sentence_and_the_note_goes_once_to_her_contacts_alone(tmp_path):
    people = contacts(Own='rooms = "Mum"', Other='rooms = "annex"', Rung="notices = false")
    core = home(tmp_path, settings=people, start="2026-07-05T23:00", trips=3, up_h=4, pace=0.3)
    for n in range(2):
        core.event("fall_suspected", f"i-{n}", time=f"2026-07-0{n + 1}T12:00:00+01:00")
        core.event(
            "fall_cancelled", f"i-{n}", reason="got_up", time=f"2026-07-0{n + 1}T12:00:09+01:00"
        )
    assert not notes(core)
    core.clock.offset += 10 * HOUR
    (note,) = notes(core)
    assert (note.to, note.title, note.urgency) == ("Own", "Changed last week: Mum", 2)
    assert note.text.splitlines() == [
        "Trips out of bed in seven nights: about 21, usually 7.",
        "Seen up and about: 4 h a day, usually 5 h 55 min.",
        "Walking was about 25% slower than usual.",
        "Possible falls with getting up again: 2, against 0 in the four weeks before.",
        CAUTION,
    ]
    for step_s in 0, -2 * DAY, 2 * DAY, 700 * DAY, -700 * DAY:
        core.clock.offset += step_s
        core.restart()
        assert notes(core) == [note]
    write(core, range(7, 14), pace=0.2)
    core.clock.offset += 7 * DAY
    assert len(notes(core)) == 2


def test_a_steady_week_is_quiet(tmp_path):
    core = home(tmp_path)
    assert not notes(core)
    assert week(core).summary() == ["No clear change from the four weeks before."]


def test_it_says_nothing_until_there_are_two_weeks_to_compare_with(tmp_path):
    core = home(tmp_path, days_before=13, trips=4, up_h=2)
    assert not notes(core)
    assert week(core).summary()[0].startswith("Too little has been seen")
    write(core, [-14])
    assert len(week(core).note()) == 3


def test_trips_are_noticed_in_somebody_who_made_none(tmp_path):
    core = home(tmp_path, days_before=0, trips=2)
    write(core, range(-28, 0), trips=0)
    assert week(core).note()[0] == "Trips out of bed in seven nights: about 14, usually 0."


@pytest.mark.parametrize("why", [{"left_out": "company"}, {"left_out": "away"}, {"sight": "blind"}])
def test_hours_that_say_nothing_of_her_are_left_out(tmp_path, why):
    found = week(home(tmp_path, trips=3, up_h=10, **why))
    assert found.up_s.week == pytest.approx(found.up_s.usual, rel=0.01)
    assert not found.note()


def test_a_new_camera_is_no_change_in_her(tmp_path):
    core = home(tmp_path)
    write(core, range(7), "hall", up_h=12, pace=0.8)
    assert not week(core, [MUM, Owner("hall", "mum")]).note()


def test_it_waits_for_a_clock_that_can_be_trusted(tmp_path):
    core = home(tmp_path, up_h=3)
    core.clock.synchronised = False
    assert not notes(core)
    core.clock.synchronised = True
    assert len(notes(core)) == 2


@pytest.mark.parametrize("ending", ["private", "erased", "moved out"])
def test_no_note_outlasts_her_consent_her_records_or_her_stay(tmp_path, ending):
    core = home(tmp_path, up_h=3)
    if ending == "private":
        core.say("status", status(state="private"))
    elif ending == "erased":
        with Archive(core.settings) as archive:
            archive.erase(archive.stays_named(["Mum"]))
    else:
        core.restart(ROOMS.replace("Mum", "Newcomer"))
    assert not notes(core)


def test_the_diary_takes_company_away_and_pace_from_what_a_node_publishes(tmp_path):
    core = Core(tmp_path)
    with_company = status() | {"presence": {"state": "in_room", "company": True}}
    for said in status(state="resting"), with_company, status(mode="away"):
        core.say("status", said)
        core.wait(70, 5)
        for pace in 0.25, 0.5, -1, 1e300, None:
            core.event("action", None, label="walk", pace=pace)
        core.event("action", None, label="walk", pace=1, time="2026-07-02T01:00:00+01:00")
    core.hub.flush()
    assert core.hub.database.read("SELECT place, left_out, walks, summed_pace FROM spans") == [
        ("bed", None, 2, 0.75),
        ("up", "company", 2, 0.75),
        (None, "away", 2, 0.75),
    ]


@pytest.mark.parametrize("shift", [0.2, 0.8, 1.5])
@pytest.mark.parametrize("days", [(4, 14), (7, 28)])
def test_the_t_test_agrees_with_scipy(days, shift):
    rng = np.random.default_rng(0)
    one, other = rng.normal(shift, 1, days[0]).tolist(), rng.normal(0, 1, days[1]).tolist()
    assert chance_of_difference(one, other) == pytest.approx(ttest_ind(one, other).pvalue, rel=0.03)
