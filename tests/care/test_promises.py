"""What holds in every story of a resident, a visitor, a cat, doors and darkness."""

from hypothesis import given, settings
from hypothesis import strategies as st

from penumbra.care.commands import AllRight, CallForHelp, SetMode
from penumbra.care.modes import Mode
from tests.care.home import (
    BATHROOM,
    BED,
    CHAIR,
    HERE,
    UNSEEN_S,
    VISITOR,
    ZONES,
    a_flat,
    cat_crosses,
    fallen,
    goes_to,
    visitor_comes,
    visitor_goes,
)
from tests.care.room import Room, a_walk, lying, moving, strip

INTERRUPTIONS = {
    "restart": Room.restarted,
    "reboot": Room.rebooted,
    "pause": lambda room: room.paused(40),
    "gap": lambda room: room.loses("no_frames", 6),
    "dark": lambda room: room.loses("dark", 40),
}
SECOND_PERSON = {
    "visits": lambda room: visitor_goes(visitor_comes(room, 0.78), 0.78),
    "stands by the chair": lambda room: visitor_goes(visitor_comes(room, CHAIR), CHAIR),
    "stands over the floor": lambda room: visitor_goes(visitor_comes(room, HERE), HERE),
    "crosses and returns": lambda room: visitor_goes(
        room.see(a_walk(0.92, 0.2, track=VISITOR)), 0.2
    ),
    "uses the bathroom": lambda room: visitor_goes(
        room.see(a_walk(0.92, BATHROOM, track=VISITOR)).wait(20), BATHROOM
    ),
    "cat": cat_crosses,
    "nothing": lambda room: room.wait(20),
}
#: How she comes to grief, the situations that may tell of it, and the seconds that it may take.
ON_THE_FLOOR = {"fall", "possible_fall", "on_floor", "maybe_on_floor"}
EMERGENCIES = {
    "falls": (lambda room: fallen(room=room), ON_THE_FLOOR, 20),
    "falls softly": (lambda room: fallen(confidence=0.3, room=room).wait(3), ON_THE_FLOOR, 70),
    "falls out of sight": (lambda room: fallen("nobody", room=room, filled=0.0), ON_THE_FLOOR, 20),
    "sinks down": (
        lambda room: room.see(a_walk(0.2, HERE)).holds("floor", lying(HERE)).wait(4),
        ON_THE_FLOOR,
        70,
    ),
    "stays seated": (lambda room: goes_to(room, CHAIR), {"still"}, 640),
    "stays in the bathroom": (lambda room: goes_to(room, BATHROOM), {"behind_door"}, 1500),
    "stays in bed": (lambda room: goes_to(room, BED), {"not_up"}, 22 * 3600),
}
STEPS = INTERRUPTIONS | SECOND_PERSON


def stories(steps):
    return st.lists(st.sampled_from(list(steps)), max_size=5)


def play(room, names):
    for name in names:
        STEPS[name](room)
    return room


@settings(max_examples=120)
@given(st.sampled_from(list(EMERGENCIES)), stories(STEPS), stories(STEPS))
def test_no_interruption_and_no_second_person_silences_or_closes(emergency, before, after):
    happens, situations, within_s = EMERGENCIES[emergency]
    room = play(happens(a_flat()), before).wait(within_s)
    assert len(room.rung) == 1
    assert room.rung[0] in situations
    (incident,) = room.open
    assert [each.id for each in play(room, after).wait(60).open] == [incident.id]
    assert len(room.rung) == 1


ON_HER_OWN = {
    "struggles": lambda room: room.holds("floor").see(moving([lying(HERE)] * 30, upright=0.9)),
    "scores again": lambda room: room.holds("floor").falls(HERE),
    "scores weakly": lambda room: room.falls(HERE, 0.3, track=4),
    "calls for help": lambda room: room.command(CallForHelp()),
    "waits": lambda room: room.wait(700),
}


@settings(max_examples=40)
@given(st.sampled_from(["falls", "sinks down"]), stories(ON_HER_OWN | STEPS))
def test_one_person_on_the_floor_is_one_incident_and_a_call_for_help_is_its_own(how, names):
    room = EMERGENCIES[how][0](a_flat())
    for name in names:
        (ON_HER_OWN | STEPS)[name](room).wait(1)
    kinds = [each.kind == "help" for each in room.wait(700).open]
    assert (kinds.count(False), kinds.count(True)) == (1, min(names.count("calls for help"), 4))


@settings(max_examples=30)
@given(
    st.sampled_from(["rest", "ignore", "exit", "front_door", None]),
    st.booleans(),
    st.sampled_from(["false_alarm", "resolved", "all right"]),
    st.sampled_from(["falls", "sinks down"]),
)
def test_no_zone_lesson_or_single_press_silences_someone_clearly_on_the_floor(
    kind, taught, press, how
):
    room = a_flat(zones=[{"name": "all", "kind": kind, "polygon": strip(0, 1)}] * bool(kind))
    room.taught = (lying(HERE),) * taught
    EMERGENCIES[how][0](room).wait(8 if press == "all right" else 80)
    room.command(AllRight()) if press == "all right" else room.close(press)
    assert {each.situation for each in room.wait(400).open} & ON_THE_FLOOR


AT_HOME = {
    **{f"to {x}": lambda room, x=x: goes_to(room, x) for x in (BATHROOM, BED, CHAIR)},
    "resolve": lambda room: room.close("resolved"),
    "false alarm": lambda room: room.close("false_alarm"),
    "time passes": lambda room: room.wait(1300),
    **STEPS,
}


@settings(max_examples=60)
@given(st.lists(st.sampled_from(list(AT_HOME)), max_size=8))
def test_somebody_at_home_always_has_a_deadline_running(names):
    bed = {"name": "bed", "kind": "rest", "polygon": ZONES[1]["polygon"]}
    room = goes_to(a_flat(zones=[ZONES[0], bed, ZONES[2]], in_bed_after_s=UNSEEN_S), CHAIR)
    for name in names:
        AT_HOME[name](room)
    assert room.wait(UNSEEN_S + 400).open


WHILE_AWAY = {
    **STEPS,
    "stays in the bathroom": lambda room: room.see(a_walk(0.92, BATHROOM, track=VISITOR)),
    "vanishes": lambda room: room.see(a_walk(0.92, HERE, track=VISITOR)),
    "hours pass": lambda room: room.wait(UNSEEN_S + 400),
}


def away_with_visits(names):
    room = a_flat().command(SetMode(Mode("away", 86400)))
    for name in names:
        WHILE_AWAY[name](room)
    return room


@settings(max_examples=40)
@given(stories({k: v for k, v in WHILE_AWAY.items() if k != "stays in the bathroom"}))
def test_an_absence_with_an_end_outlasts_visitors_and_rings_for_none_of_them(names):
    """Whoever never comes out of the bathroom is no visitor: see test_away.py."""
    room = away_with_visits(names).wait(2 * UNSEEN_S)
    assert (room.mode, room.told) == ("away", [])
    room.wait(room.latest.status.mode.ends_t - room.t + UNSEEN_S - 400)
    assert (room.mode, room.told) == ("watching", [])
    assert room.wait(1000).rung == ["unseen"]


@settings(max_examples=30)
@given(stories(WHILE_AWAY), st.sampled_from(["falls", "falls softly", "sinks down"]))
def test_the_floor_and_a_call_for_help_ring_during_an_absence(names, how):
    room = EMERGENCIES[how][0](away_with_visits(names)).wait(70).command(CallForHelp())
    assert (room.mode, room.rung[0] in ON_THE_FLOOR, room.rung[1:]) == ("away", True, ["help"])
