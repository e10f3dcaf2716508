"""Words, questions and the further buttons of a ring, on a clock that the tests turn."""

import itertools
import re

import pytest

from penumbra.contract.language import LANGUAGES
from penumbra.hub.outbox import Need, Pending, Urgency
from penumbra.hub.phone_requests import Written
from penumbra.hub.rights import may_close
from tests.support.hub import health, listing, stamp, status
from tests.support.hub_core import Core, contacts

TRUSTED = "ntfy_may_close = true"
TWO = contacts(First=TRUSTED, Second=TRUSTED)
WARD = "".join(
    f'[[rooms]]\nnode = "{node}"\nperson = "{person}"\nname = "{name}"\n'
    for node, person, name in [("a", "Mum", "bedroom"), ("b", "Mum", "hall"), ("c", "Zoë", "hall")]
)
DAY = 86400
_ids = itertools.count()


@pytest.fixture
def core(tmp_path):
    return Core(tmp_path, f'person = "Mum"\n{TWO}')  # on Thursday 2 July 2026, at 03:14


def write(core, text, name="First", age_s=0):
    written = Written(f"m{next(_ids)}", text, int(core.clock.now() - age_s), age_s)
    core.hub.on_written(name, written)
    core.wait(0.25, 0.25)
    return written


def orders(core):
    return [(n, f["mode"], f.get("duration_s")) for n, _, f in core.commands if "mode" in f]


def last(core, name="First"):
    return core.to(name)[-1]


@pytest.mark.parametrize(
    ("text", "mode", "duration_s"),
    [
        ("pause", "paused", 3600),
        ("Pause. ", "paused", 3600),
        ("PAUSE 2h", "paused", 7200),
        ("Pause bedroom for 30 min.", "paused", 1800),
        ("pause until 04:00", "paused", 46 * 60),
        ("Away\n", "away", None),
        ("Away until 4 July.", "away", 2 * DAY + 20 * 3600 - 194 * 60),
        ("away mum 2026-07-04", "away", 2 * DAY + 20 * 3600 - 194 * 60),
        ("away 4.7.", "away", 2 * DAY + 20 * 3600 - 194 * 60),
        ("away 3 days Mum", "away", 3 * DAY),
        ("resume!", "watching", None),
    ],
)
def test_a_word_is_read_as_a_keyboard_types_it(core, text, mode, duration_s):
    write(core, text)
    assert orders(core) == [("bedroom", mode, duration_s)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("away until 3/4", "two ways"),
        ("away until 1 July", "has passed"),
        ("pause 3 days", "a day at most"),
        ("pause 0 min", "has passed"),
        ("away 900 days", "a year at most"),
        ("pause the music", "did not understand"),
        ("pause kitchen", "did not understand"),
        ("resume tomorrow", "did not understand"),
        *[(text, None) for text in ("please pause", "paused", "", "yes", "20", "pause " * 99)],
    ],
)
def test_other_text_changes_nothing(core, text, cause):
    write(core, text)
    assert not core.commands
    assert [cause in each.text for each in core.sent] == [True] * bool(cause)


def test_a_pause_is_confirmed_told_to_the_others_and_ended_by_its_button(tmp_path):
    core = Core(tmp_path, contacts(First=TRUSTED, Second="", Day='hours = "09:00-17:00"'))
    write(core, "pause")
    assert not core.sent
    core.reply()
    core.say("status", status(mode="paused", mode_by="First"))
    core.wait(2)
    (reply,) = core.to("First")
    assert reply.text == "bedroom: Paused until 04:14.\nA fall there would not be reported."
    assert "Paused by First" in last(core, "Second").text
    assert last(core, "Day").urgency == Urgency.QUIET
    core.press(reply, "Resume", age_s=121)
    assert len(orders(core)) == 1
    core.press(reply, "Resume")
    core.press(reply, "Resume")
    assert orders(core)[1:] == [("bedroom", "watching", None)]


def test_rooms_that_did_not_confirm_are_named_and_never_paused_later(tmp_path):
    core = Core(tmp_path, TWO, nodes=("gone", "mute", "well"))
    core.say("availability", "offline", "gone")
    write(core, "pause")
    core.reply()
    core.wait(7)
    assert last(core).title == "Please check"
    assert last(core).text.splitlines()[:3] == [
        "gone: The camera is offline, so nothing was changed.",
        "mute: The camera has not confirmed the change.",
        "well: Paused until 04:14.",
    ]
    core.say("availability", "online", "gone")
    core.wait(120, 10)
    assert [node for node, *_ in orders(core)] == ["mute", "well"]


def test_status_names_each_room_and_hides_no_alert(tmp_path):
    core = Core(tmp_path, TWO, nodes=("attic", "bedroom", "cellar", "den"))
    core.say("status", status(state="resting", zone="bed"))
    core.say("status", status(blind="dark"), "cellar")
    core.say("status", status(mode="away", mode_until=stamp(core.clock.now() + DAY)), "den")
    core.say("availability", "offline", "attic")
    core.wait(1)
    write(core, "status")
    assert last(core).text.splitlines() == [
        "attic: The camera is offline.",
        "cellar: The camera cannot see: it is too dark.",
        "bedroom: Watching. Resting (bed).",
        "den: Away until 03:14 on Fri 3 Jul.",
    ]
    assert list(last(core).buttons) == ["Resume", "Pause", "Away"]
    core.fall()
    write(core, "status")
    assert last(core).text.startswith("bedroom: Alert: Fall.")
    assert last(core).buttons == core.rings()[0].buttons


def test_status_tells_of_a_suspected_fall_and_of_who_is_on_the_way(core):
    core.event("fall_suspected")
    write(core, "status")
    assert "waiting to see if they get up" in last(core).text
    core.fall()
    core.press(core.rings()[0])
    write(core, "status", "Second")
    assert "Alert: Fall. First is on the way." in last(core, "Second").text


def test_a_camera_that_cannot_see_is_not_just_said_to_be_watching(core):
    core.say("status", status(mode="away", blind="covered"))
    write(core, "resume")
    core.reply()
    assert last(core).text == "Mum, bedroom: Watching. The camera cannot see: it is covered."


def test_a_name_that_is_part_of_a_time_does_not_spoil_it(tmp_path):
    core = Core(tmp_path, f'person = "July"\n{TWO}', nodes="34")
    for text in ("away 3 days", "away 3 3 days", "away until 3 July"):
        write(core, text)
    assert [(node, round(s / DAY)) for node, _, s in orders(core)] == [
        *(("3", 3), ("4", 3), ("3", 3), ("3", 2), ("4", 2))
    ]


def test_whoever_stands_in_for_another_room_can_turn_back_even_if_replies_wait(tmp_path):
    core = Core(tmp_path, contacts(First="", Far=f'{TRUSTED}\nrooms = "hall"'))
    core.broken.add("First")
    core.fall()
    core.wait(2)
    core.press(core.rings("Far")[0])
    core.deliveries[1]._service.allows = lambda _, need: need < Need.QUIET
    core.press(last(core, "Far"), "more")
    assert "decline" in last(core, "Far").buttons


def test_a_word_is_stale_after_two_minutes_and_counts_once_also_after_a_restart(core):
    write(core, "pause", age_s=121)
    assert not core.commands
    words = [write(core, "pause"), write(core, "resume")]
    core.restart()
    core.say("status", status())
    for written in words:
        core.hub.on_written("First", written)
    core.wait(8)
    assert len(core.commands) == 2


def test_a_reply_is_not_sent_hours_late_after_a_restart(core):
    core.broken.add("First")
    write(core, "resume")
    core.reply()
    core.clock.elapsed += 7200
    core.restart()
    core.broken.clear()
    core.say("status", status())
    assert not core.sent


def test_a_wrong_clock_takes_durations_and_no_dates(core):
    core.clock.synchronised = False
    write(core, "away until 14 January")
    assert "clock may be wrong" in last(core).text
    write(core, "pause 2h")
    core.reply()
    assert last(core).text.startswith("Mum, bedroom: Paused for 2 h.")


@pytest.mark.parametrize("error_s", [-3, -400 * DAY])
def test_the_times_of_a_node_whose_clock_is_not_set_are_told_by_the_hubs(core, error_s):
    now = core.clock.now() + error_s
    core.beating.clear()
    core.say("health", health(clock_synchronised=False, time=stamp(now)))
    question = {"question": "q", "about": "back", "since": stamp(now), "until": stamp(now + 3630)}
    core.say("status", status(mode="away", mode_until=stamp(now + 7230), questions=[question]))
    assert last(core).text.endswith("starts again at 04:14.")
    write(core, "status")
    assert "Mum, bedroom: Away until 05:14." in [each.text for each in core.to("First")]


def test_it_asks_which_resident_and_keeps_to_the_contacts_rooms(tmp_path):
    table = contacts(First=TRUSTED, Son=f'{TRUSTED}\nrooms = "Mum"', Guessable="")
    core = Core(tmp_path, table + WARD, nodes="abc")
    write(core, "pause", "Guessable")
    write(core, "pause Zoë", "Son")
    write(core, "pause c", "Son")
    write(core, "pause hall")
    write(core, "away 3 days")
    assert not core.commands
    assert list(last(core).buttons) == ["Mum", "Zoë"]
    core.press(last(core), "Zoë")
    write(core, "pause", "Son")
    write(core, "resume zoe")
    assert [f"{node} {mode}" for node, mode, _ in orders(core)] == [
        *("c away", "a paused", "b paused", "c watching")
    ]
    assert orders(core)[0][2] == 3 * DAY


@pytest.mark.parametrize(("other", "nodes"), [(f'{TRUSTED}\nrooms = "b"', ["b"]), ("", [])])
def test_a_shared_topic_has_only_the_rights_that_both_have(tmp_path, other, nodes):
    table = contacts(First=TRUSTED, Second=other).replace("/Second", "/First")
    core = Core(tmp_path, table + WARD, nodes="abc")
    written = write(core, "pause all")
    core.hub.on_written("Second", written)
    assert [node for node, *_ in orders(core)] == nodes
    assert may_close(core.settings, "First") == bool(nodes)


def test_a_flood_of_words_is_limited_keeps_out_no_resume_and_spares_the_rings_allowance(core):
    for _ in range(100):
        write(core, "status")
    assert len(core.sent) == 13
    assert last(core).text.startswith("Too many")
    core.broken = {"First"}
    write(core, "resume")
    core.reply()
    ask(core, "back")
    waiting = core.hub.outbox.routes_of("First")[0].waiting.values()
    assert [each.need for each in waiting] == [Need.QUIET] * 2


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_words_that_the_hub_suggests_work_and_users_text_stays_text(tmp_path, language):
    core = Core(tmp_path, f'language = "{language}"\nperson = "{{when}} $1"\n{TWO}')
    write(core, "pause ? ?!x")
    for example in re.findall('["„«“\u2018](.+?)["“»”\u2019](?!\\w)', last(core).text):
        write(core, example.capitalize())
    write(core, "away {when} $1")
    assert [mode for _, mode, _ in orders(core)] == ["paused", "away", "watching", "away"]
    core.reply()
    assert last(core).text.startswith("{when} $1, bedroom")
    core.fall()
    assert "{when} $1" in last(core).text
    assert ("the bedroom" in last(core).text) == (language == "en")


def ask(core, about):
    question = {"question": f"q-{about}", "about": about, "since": stamp(core.clock.now())}
    core.say("status", status(questions=[question | {"until": stamp(core.clock.now() + 3600)}]))


def test_a_question_is_asked_once_and_answered_even_two_days_later(core):
    ask(core, "from_the_future")
    ask(core, "bed")
    core.restart()
    ask(core, "bed")
    first, second = core.sent
    assert first.text == "Mum often sleeps in the same place in the bedroom. Is there a bed there?"
    core.wait(2 * DAY, DAY)
    core.press(first, "Yes")
    expected = {"command": "answer", "question": "q-bed", "answer": "yes", "by": "First"}
    assert core.commands[-1][2].items() >= expected.items()
    core.reply()
    assert "has your answer" in last(core).text
    core.press(second, "No")
    core.reply("unknown_question")
    assert "no longer open" in last(core, "Second").text


def test_the_question_before_an_alert_has_buttons_too(core):
    core.event("question", None, question="q-1", about="all_well", rings_in_s=60)
    core.press(last(core), "No")
    assert core.commands[-1][2]["answer"] == "no"


@pytest.mark.parametrize(
    ("result", "told"),
    [
        ({"ok": True, "learned": True}, "has learnt"),
        ({"ok": True, "learned": False}, "could not learn"),
        ({"ok": True, "learned": False, "note": "Draw a zone."}, "happen again. Draw a zone."),
        ({"ok": False, "code": "cannot_learn", "error": "Draw a zone."}, "again. Draw a zone."),
        ({"ok": True}, "could not learn"),
        ({"ok": False, "error": "learn: unknown field"}, "could not learn"),
    ],
)
def test_a_false_alarm_teaches_closes_in_any_case_and_is_told_truly(core, result, told):
    core.fall()
    core.press(core.sent[0], "false_alarm")
    assert "learn" not in last(core).text
    (request,) = [fields for *_, fields in core.commands]
    assert request["learn"] is True
    core.say("command/result", result | {"request_id": request["request_id"]})
    assert told in last(core).text
    again = [(fields["command"], "learn" in fields) for *_, fields in core.commands[1:]]
    assert again == [("false_alarm", False)] * (not result["ok"])


def test_all_is_well_on_the_ring_can_still_be_called_a_false_alarm(core):
    core.fall()
    core.press(core.sent[0], "resolve")
    core.reply()
    closed_at = core.clock.now()
    assert not last(core, "Second").buttons
    core.wait(60, 30)
    core.press(core.sent[0], "false_alarm")  # it ended with the alert
    assert len(core.commands) == 1
    core.press(last(core), "false_alarm")
    assert core.commands[-1][2]["learn"]
    incident = core.hub.incidents.find("bedroom", "i-1")
    assert (incident.ending, incident.closed_at) == ("false_alarm", closed_at)


def test_a_button_of_the_weekly_test_leads_to_an_absence_without_typing(core):
    core.wait(13 * DAY, DAY)
    for label in ("Status", "Away"):
        core.press(last(core), label)
    core.reply()
    core.say("status", status(mode="away", mode_by="First"))
    core.wait(2)
    core.press(last(core), "For 2 weeks")
    core.say("status", status(mode="away", mode_until=stamp(core.clock.now() + 14 * DAY)))
    core.wait(2)
    assert orders(core) == [("bedroom", "away", None), ("bedroom", "away", 14 * DAY)]
    assert " until " in last(core, "Second").text


def test_whoever_could_not_go_is_still_rung_for_a_later_alert_that_nobody_answers(core):
    core.fall()
    core.press(core.sent[0], "decline")
    core.wait(1)
    core.press(core.rings("Second")[0])
    core.reply()
    core.event("help", "i-2")
    core.wait(610, 10)
    assert len(core.rings("First")) > 1


def test_a_false_alarm_that_is_taken_back_is_forgotten(core):
    core.fall()
    core.press(core.sent[0], "false_alarm")
    core.hub.on_link("gone")
    core.hub.answer(core.hub.incidents.find("bedroom", "i-1"), "take_back", "Ann")
    core.hub.answer(core.hub.incidents.open["bedroom/i-1"], "acknowledge", "Ann")
    core.hub.on_link(None)
    core.wait(1)
    forget, acknowledge = [fields for *_, fields in core.commands[1:]]
    assert (forget["command"], forget["lesson"]) == ("forget", "i-1")
    assert acknowledge["command"] == "acknowledge"


def test_a_second_contact_on_the_way_is_recorded_and_both_are_named(core):
    core.fall()
    core.wait(60, 10)
    first, second = core.rings("First")[0], core.rings("Second")[0]
    core.press(first)
    assert not core.hub.buttons.is_awaited(second.buttons["acknowledge"])
    core.press(second)
    for name in ("First", "Second"):
        core.event("acknowledged", kind="fall", by=name)
    assert [a.by for a in core.hub.incidents.open["bedroom/i-1"].answers] == ["First", "Second"]
    assert last(core).title == "First and Second are on the way"
    core.press(last(core, "Second"), "more")
    core.press(last(core, "Second"), "decline")
    core.event("acknowledged", kind="fall", by="Second")
    core.wait(120, 10)
    assert last(core).title == "First is on the way"
    assert len(core.rings()) == 3


@pytest.mark.parametrize(
    ("said", "arrival", "quiet_min"),
    [("30", "03:44", 35), ("5 min.", "03:19", 10), ("2h", "05:14", 65), (None, "03:44", 35)],
)
def test_a_time_of_arrival_is_told_kept_and_waited_for(core, said, arrival, quiet_min):
    core.fall()
    core.press(core.sent[0])
    if said:
        write(core, said)
    else:
        core.press(last(core), "more")
        core.press(last(core), "in_30_min")
    core.reply()
    assert f"First expects to be there at {arrival}." in last(core, "Second").text
    core.restart()
    assert core.hub.incidents.open["bedroom/i-1"].answers[-1].eta_s
    core.event("reminder", kind="fall")
    core.reply()  # to the acknowledgement that is sent anew
    core.wait(quiet_min * 60 - 30, 30)
    assert len(core.rings()) == 1
    core.wait(60, 30)
    assert "still open" in core.rings()[1].text


def test_i_cannot_go_rings_the_next_at_once_then_the_off_duty_and_at_last_rings_on(tmp_path):
    core = Core(tmp_path, contacts(A="", B="", Day='hours = "09:00-17:00"'))
    core.fall()
    core.event("help", "i-2")
    for name in ("A", "B", "Day"):
        assert {ring.to for ring in core.rings()[-1:]} == {name}
        core.press(core.rings(name)[-1], "decline")
        core.wait(1)
    assert "A cannot go. B cannot go." in core.rings("Day")[0].text
    assert "Nobody else is left to ring." in last(core, "Day").text
    incident = core.hub.incidents.open["bedroom/i-1"]
    assert [each.action for each in incident.answers] == ["decline"] * 3
    assert incident.is_unanswered
    assert not core.commands
    rung = len(core.rings())
    core.wait(130, 10)
    assert {ring.to for ring in core.rings()[rung:]} == {"A", "B", "Day"}


def test_whoever_turns_back_is_spared_only_until_it_is_clear_that_nobody_else_answers(core):
    core.fall()
    core.press(core.sent[0])
    core.reply()
    core.say("status", status(listing("i-1", acknowledged=True)))
    core.press(last(core), "more")
    core.press(last(core), "decline")
    core.wait(1)
    assert core.rings("Second")
    core.wait(590, 10)
    assert len(core.rings("First")) == 1
    core.wait(20, 10)
    assert len(core.rings("First")) == 2


def test_a_ring_carries_the_homes_details_whole_and_no_lesser_fault(tmp_path):
    top = f'phone = "0123"\nhome_address = "{"é" * 120}"\nkey_holder = "Bob"\n'
    rooms = WARD.replace('name = "bedroom"', 'phone = "0456"')
    core = Core(tmp_path, top + TWO + rooms, nodes="abc")
    core.say("status", status(faults=["hot"], blind="dark"), "a")
    core.event("help", node="a", zone="\N{GRINNING FACE}" * 100)
    core.fall(node="c")
    ring, other = core.rings()
    assert ring.details == f"\nPhone: 0456\nAddress: {'é' * 120}\nKey: Bob"
    assert "Phone" not in other.details  # that at the top may be either resident's
    assert "too dark" in ring.text
    assert "fault" not in ring.text
    short = ring.body(400, in_bytes=True)
    assert len(short.encode()) <= 400
    assert short.endswith(ring.details)
    assert ring.body(200).endswith(ring.details)


def test_beside_pushover_ntfy_gets_what_wakes_and_what_has_buttons(tmp_path):
    table = contacts(First=f'{TRUSTED}\npushover_user = "{"u" * 30}"')
    core = Core(tmp_path, f'pushover_token = "{"t" * 30}"\n{table}')
    ntfy, pushover = core.hub.outbox.routes
    news = Pending(subject="morning", urgency=Urgency.QUIET)
    steps = [
        (lambda: core.hub.outbox.send("First", news), (0, 1)),
        (lambda: write(core, "status"), (1, 0)),
        (lambda: ask(core, "bed"), (1, 0)),
        (core.fall, (1, 1)),
        (lambda: (pushover.rest.fail("down", 0, 0), core.hub.outbox.send("First", news)), (1, 1)),
    ]
    for step, expected in steps:
        ntfy.sent = pushover.sent = 0
        step()
        core.wait(1)
        assert (ntfy.sent, pushover.sent) == expected
