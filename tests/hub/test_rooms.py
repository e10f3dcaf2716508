"""A contact is told how a room stands now, however many incidents it has."""

import pytest

from penumbra.hub.outbox import Urgency
from penumbra.hub.services.base import REFUSED, SendError
from tests.support.hub import listing, status
from tests.support.hub_core import Core, Server, contacts


@pytest.fixture
def core(tmp_path):
    return Core(tmp_path, 'person = "Mum"', nodes=["bedroom", "hall"])


def close(core, incident, kind="fall", node="bedroom"):
    core.event("closed", incident, node, kind=kind, reason="resolved")


@pytest.mark.parametrize("calls", [4, 300])
def test_no_number_of_calls_for_help_hides_a_fall(core, calls):
    for n in range(calls):
        core.event("help", f"h-{n}")
    assert len(core.rings()) == 4
    core.event("fall_confirmed", evidence="on_floor")
    assert (core.sent[-1].urgency, core.sent[-1].title) == (Urgency.RING, "Fall: Mum, bedroom")


@pytest.mark.parametrize("answered", [False, True])
def test_a_situation_that_grows_worse_rings_again(core, answered):
    core.event("inactivity", situation="still")
    if answered:
        core.press(core.sent[0])
    core.wait(1)
    core.say("status", status(listing("i-1", "inactivity", situation="on_floor")))
    core.wait(5)
    assert [each.title.split(":")[0] for each in core.rings()] == ["No movement", "On the floor"]


@pytest.mark.parametrize(
    ("other", "title"), [("fall_confirmed", "Fall"), ("fall_suspected", "Possible fall")]
)
def test_there_is_no_all_clear_while_anything_is_open_in_the_room(core, other, title):
    core.event("help", "h-1")
    core.event(other, **({"evidence": "on_floor"} if title == "Fall" else {}))
    close(core, "h-1", "help")
    assert {core.to(name)[-1].title for name in ("First", "Second")} == {f"{title}: Mum, bedroom"}
    close(core, "i-1")
    assert {core.to(name)[-1].title for name in ("First", "Second")} == {"All clear: Mum, bedroom"}


def test_an_all_clear_that_waited_does_not_follow_a_new_ring(core):
    core.fall()
    core.broken = {"First"}
    close(core, "i-1")
    core.fall("i-2")
    core.broken = set()
    core.wait(20)
    assert [each.title for each in core.to("First")] == ["Fall: Mum, bedroom"] * 2


def test_an_all_clear_that_outlasts_a_restart_waits_for_word_from_its_room(core):
    core.fall()
    core.broken = {"First"}
    close(core, "i-1")
    core.restart()
    core.broken = set()
    core.wait(2)
    core.say("status", status(listing("i-2", evidence="on_floor")), retained=True)
    core.wait(10)
    assert {each.title for each in core.to("First")} == {"Fall: Mum, bedroom"}


def test_other_messages_name_what_is_still_open(core):
    core.event("help", "h-1", "hall")
    core.fall()
    close(core, "h-1", "help", "hall")
    assert core.to("First")[-1].text.endswith("Still open: Fall: Mum, bedroom.")


def test_a_button_answers_what_its_message_named_and_nothing_later(core):
    core.event("help", "h-1")
    core.event("help", "h-2")
    earlier = core.sent[-1]
    core.event("fall_confirmed", evidence="on_floor")
    core.press(earlier, "resolve")
    assert list(core.hub.incidents.open) == ["bedroom/i-1"]
    assert core.hub.incidents.open["bedroom/i-1"].is_ringing


def test_new_incidents_do_not_put_off_the_next_contact(core):
    for n in range(3):
        core.event("help", f"h-{n}")
        core.wait(20)
    assert core.rings("Second")


def test_a_suspicion_that_the_node_forgets_is_not_dropped_in_silence(core):
    core.event("fall_suspected")
    core.wait(1)
    core.say("status", status())
    core.wait(10)
    assert (core.sent[0].title, core.sent[0].urgency) == (
        "Please check: Mum, bedroom",
        Urgency.HIGH,
    )


def test_each_contact_who_cannot_be_reached_is_passed_at_once(tmp_path):
    core = Core(tmp_path, contacts(A="", B="", C="", D=""))
    core.broken = {"B"}
    core.fall()
    core.wait(62)
    assert {ring.to for ring in core.rings()} == {"A", "C"}


def test_a_stand_in_is_rung_at_once_for_what_has_grown_worse_since_their_last_ring(tmp_path):
    core = Core(tmp_path, contacts(Own='rooms = "bedroom"', Other='rooms = "hall"'))
    core.broken = {"Own"}
    core.event("inactivity", situation="still")
    core.wait(2)
    core.broken = set()
    core.wait(10)
    core.broken = {"Own"}
    core.event("reminder", kind="inactivity", situation="on_floor")
    core.wait(2)
    assert core.rings("Other")[-1].title == "On the floor: bedroom"


def test_a_ring_is_not_given_up_while_its_incident_is_open(core):
    core.broken = {"First", "Second"}
    core.fall()
    core.wait(9 * 86400, 43200)
    core.broken = set()
    core.wait(20)
    assert {ring.to for ring in core.rings()} == {"First", "Second"}


def test_a_ring_that_is_refused_by_chance_is_tried_again_after_1_2_and_4_seconds(core):
    delivery, tried_at = core.deliveries.pop(0), []
    core.fall()
    for second in range(10):
        if attempt := delivery.begin():
            tried_at.append(second)
            delivery.finish(attempt, SendError("refused", REFUSED, status=403))
        core.wait(1)
    assert tried_at == [0, 1, 3, 7]


def test_a_server_that_is_down_for_a_moment_does_not_wake_everybody(tmp_path):
    core = Core(tmp_path, contacts(A="", B="", C=""))
    server = Server(core.clock.steady)
    for route in core.hub.outbox.routes:
        server.add(route)
    server.note(SendError("no connection"))
    core.broken = {"A", "B", "C"}
    core.fall()
    core.wait(3)
    core.broken = set()
    server.note(None)
    core.wait(30)
    assert {ring.to for ring in core.rings()} <= {"A", "B"}
    assert core.rings("A")
