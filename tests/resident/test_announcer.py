"""What is said when, for incidents as `care` lists them."""

from dataclasses import replace

from penumbra.care.incidents import OpenIncident
from penumbra.contract.events import Event
from penumbra.resident.announcer import Announcer, Sentence


def incident(name="a", kind="fall", *, confirmed=True, acknowledged=False):
    return OpenIncident(name, kind, confirmed, acknowledged, {})


SUSPECTED, CONFIRMED, ANSWERED = incident(confirmed=False), incident(), incident(acknowledged=True)


class Room:
    def __init__(self, has_button=False):
        self.announcer = Announcer(60, has_button=has_button, paused=False)
        self.t = 0

    def hears(self, seconds, *incidents, event=None, undelivered=False, **details):
        events, said = [Event(event, self.t, details)] if event else [], []
        for self.t in range(self.t + 1, self.t + seconds + 1):  # noqa: B020
            said.append(
                self.announcer.about_incidents(self.t, incidents, events, undelivered=undelivered)
            )
            events = []
        return [each.name or each.key for each in said if each]


def test_a_fall_from_the_question_to_its_end():
    room = Room()
    assert room.hears(100) == []
    assert room.hears(15, SUSPECTED) == ["ask"]
    assert room.hears(130, CONFIRMED) == ["calling", "still_calling", "still_calling"]
    assert room.hears(70, ANSWERED, event="acknowledged", by="Anna") == ["Anna", "Anna"]
    assert room.hears(100, event="closed") == ["closed"]


def test_a_suspicion_that_ends_at_once_wakes_nobody():
    room = Room()
    assert room.hears(2, SUSPECTED) + room.hears(100, event="fall_cancelled") == []


def test_whoever_was_asked_or_pressed_the_button_is_told_that_nobody_is_called():
    room = Room(has_button=True)
    assert room.hears(5, SUSPECTED) + room.hears(5) == ["ask_with_button", "cancelled"]
    room.hears(1, incident("b", confirmed=False))
    assert room.hears(5, event="fall_cancelled", reason="resident") == ["cancelled"]


def test_a_carer_who_never_came_is_not_promised_again():
    room = Room()
    room.hears(5, ANSWERED, event="acknowledged", by="Anna")
    assert room.hears(5, CONFIRMED, event="reminder") == ["calling"]
    assert room.hears(5, ANSWERED, event="acknowledged") == ["on_the_way"]


def test_a_second_carer_is_named():
    room = Room()
    room.hears(5, ANSWERED, event="acknowledged", by="Anna")
    assert room.hears(5, ANSWERED, event="acknowledged", by="Ben") == ["Ben"]


def test_one_answer_serves_all_that_was_open_but_not_a_later_call():
    room, call = Room(), incident("b", "help")
    room.hears(5, CONFIRMED, call)
    assert room.hears(5, ANSWERED, call, event="acknowledged", by="Anna") == ["Anna"]
    assert room.hears(5, ANSWERED, call, incident("c", "help"), event="help") == ["calling"]


def test_the_end_of_one_incident_is_no_all_clear_while_another_is_open():
    room = Room()
    room.hears(5, CONFIRMED, incident("b", "help"))
    assert room.hears(5, incident("b", "help"), event="closed") == []
    assert room.hears(5, incident("c", confirmed=False), event="closed") == ["ask"]


def test_it_admits_that_an_alert_has_not_gone_out():
    room = Room()
    assert room.hears(75, CONFIRMED, undelivered=True) == ["calling", "unreachable", "unreachable"]
    assert room.hears(1, CONFIRMED, undelivered=True, event="resident_all_right") == ["unreachable"]
    assert room.hears(5, CONFIRMED) == ["calling"]


def test_after_a_restart_it_takes_up_what_is_open():
    assert Room().hears(5, ANSWERED) == ["on_the_way"]
    still = replace(incident(kind="inactivity"), details={"reason": "still"})
    down = replace(still, id="b", details={"reason": "still", "evidence": "on_floor"})
    assert Room().hears(5, still) == ["calling_inactive"]
    assert Room().hears(5, still, down) == ["calling_on_floor"]
    assert Room().hears(5, event="question", about="all_well")[0].startswith("ask")
    assert Room().hears(5, event="question", about="bed") == []


def test_an_alert_that_nobody_closes_is_repeated_less_often_but_never_dropped():
    room = Room()
    assert len(room.hears(1801, CONFIRMED)) == 31
    assert len(room.hears(3600, CONFIRMED)) == 12


def test_a_pause_is_told_once_and_not_at_a_start():
    announcer = Announcer(60, has_button=False, paused=True)
    said = [announcer.about_mode(paused=paused) for paused in (True, False, False, True)]
    assert said == [None, Sentence("resumed"), None, Sentence("paused")]
