"""Who is rung, when and in what words, on a clock that the tests turn."""

import sqlite3

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from penumbra.contract.event_types import MOST_OPEN
from penumbra.hub.accounts import Account
from penumbra.hub.dashboard import views
from penumbra.hub.outbox import Urgency
from penumbra.hub.payloads import read
from penumbra.link.connection import Message
from tests.support.hub import event, health, listing, status, thumbnail
from tests.support.hub_core import Core, contacts


@pytest.fixture
def core(tmp_path):
    return Core(tmp_path, 'person = "Mum"')


def test_a_fall_is_a_sentence_in_local_time(core):
    core.event("fall_suspected")
    core.wait(70)
    assert not core.sent
    core.event("fall_confirmed", evidence="on_floor")
    (ring,) = core.sent
    assert (ring.to, ring.title) == ("First", "Fall: Mum, bedroom")
    assert ring.text == "Mum had a fall in the bedroom at 03:14, and is on the floor."


@pytest.mark.parametrize(
    ("event_type", "fields", "words"),
    [
        ("fall_confirmed", {}, "may have had a fall in the bedroom at 03:14"),
        ("fall_confirmed", {"evidence": "cannot_tell"}, "may have had a fall"),
        ("fall_confirmed", {"time": "2026-07-01T20:00:00Z"}, "at 21:00 on Wed 1 Jul"),
        (
            "fall_confirmed",
            {"time": "1970-01-01T00:00:00Z", "time_trusted": False},
            "03:14 or earlier",
        ),
        ("help", {}, "called for help"),
        ("inactivity", {"reason": "still", "evidence": "on_floor"}, "has been on the floor"),
        ("inactivity", {"reason": "still", "evidence": "cannot_tell"}, "may be on the floor"),
        ("inactivity", {"reason": "out_of_view", "not_back_to": "bed"}, "was not back in it"),
        ("inactivity", {"reason": "still", "situation": "not_up"}, "was not up"),
        ("inactivity", {"situation": "smoke"}, "may need help"),
        ("smoke_seen", {"situation": "smoke"}, "may need help"),
        ("reminder", {}, "may need help"),
        ("help", {"incident": None}, "called for help"),
        ("inactivity", {"reason": "out_of_view", "zone": "{bath}"}, "the bedroom ({bath})"),
        ("inactivity", {"reason": "unseen"}, "not been seen at home"),
        ("inactivity", {"reason": "from_the_future"}, "may need help"),
        ("reminder", {"kind": "smoke"}, "may need help"),
    ],
)
def test_each_kind_of_incident_has_its_words(core, event_type, fields, words):
    core.event(event_type, **fields)
    assert words in core.rings()[0].text


def test_it_goes_on_to_the_next_contact_and_backs_off_within_the_quota(core):
    core.fall()
    core.wait(600, 5)
    core.wait(24 * 3600 - 630, 30)
    start = core.sent[0].at
    assert [ring.at - start for ring in core.rings("First")][:5] == [0, 60, 180, 420, 900]
    assert core.rings("Second")[0].at - start == 60
    assert len(core.rings("First")) == 33


def test_an_answer_stops_the_ringing_and_everyone_is_told_who_comes(core):
    core.fall()
    core.press(core.sent[0])
    assert core.commands[0][2].items() >= {"command": "acknowledge", "by": "First"}.items()
    core.reply()
    core.event("acknowledged", kind="fall", by="First")
    core.wait(600, 5)
    assert [(each.to, each.urgency, each.title) for each in core.sent[1:]] == [
        ("First", Urgency.NORMAL, "First is on the way"),
        ("Second", Urgency.QUIET, "First is on the way"),
    ]
    core.event("closed", kind="fall", reason="resolved", by="Ann", note="a bruise")
    assert core.to("First")[-1].text == (
        "Fall in the bedroom at 03:14. Ann said at 03:24 that all is well. Note: a bruise"
    )


def test_ringing_resumes_when_the_node_reminds_but_not_for_a_reminder_that_crossed(core):
    core.fall()
    core.press(core.sent[0])
    core.event("reminder", kind="fall")
    assert len(core.rings()) == 1
    core.reply()
    core.event("reminder", kind="fall")
    assert "First answered at 03:14, but it is still open" in core.rings()[1].text


def test_an_answer_outlasts_a_restart_and_waits_for_its_node(core):
    core.fall()
    core.hub.on_link("gone")
    core.press(core.sent[0], "resolve")
    core.restart()
    core.say("status", status(listing("i-1")))
    core.wait(5)
    assert {fields["command"] for _, _, fields in core.commands} == {"resolve"}
    assert len(core.rings()) == 1
    core.reply()
    assert not core.hub.commands


def test_an_acknowledgement_runs_out_even_if_the_node_is_gone(core):
    core.fall()
    core.press(core.sent[0])
    core.wait(890, 10)
    assert len(core.rings()) == 1
    core.wait(20, 10)
    assert len(core.rings()) == 2


def test_a_restart_does_not_begin_the_escalation_again(core):
    confirmed = core.fall()
    core.wait(50)
    core.restart()
    core.say("status", status(listing("i-1")), retained=True)
    core.say("event", confirmed)
    core.wait(9)
    assert len(core.sent) == 1
    core.wait(1)
    assert core.rings("Second")


def test_forged_replayed_and_stale_codes_change_nothing(core):
    core.fall()
    ring = core.sent[0]
    core.hub.press("First", "forged")
    core.hub.press("Second", ring.buttons["resolve"])
    core.press(ring, age_s=3600)
    core.wait(60)
    assert not core.commands
    ring = core.rings("First")[-1]
    core.press(ring)
    core.reply()
    core.event("reminder", kind="fall")
    core.press(ring)
    core.clock.elapsed += 13 * 3600
    core.press(ring, "resolve")
    assert len(core.commands) == 1
    assert core.hub.incidents.open["bedroom/i-1"].is_ringing


def test_a_broken_contact_is_passed_at_once_and_later_hears_the_whole_story(core):
    core.broken = {"First"}
    core.fall()
    core.wait(1)
    assert core.rings("Second")
    core.wait(301)
    assert "First cannot be reached by ntfy" in core.to("Second")[-1].text
    core.event("closed", kind="fall", reason="recovered")
    core.broken = set()
    core.wait(15)
    (story,) = [each for each in core.to("First") if each.node == "bedroom"]
    assert (story.urgency, story.text[:28]) == (Urgency.HIGH, "Fall in the bedroom at 03:14")


@pytest.mark.parametrize(
    ("node", "broken", "rung"),
    [
        ("bedroom", set(), ["Night"]),
        ("bedroom", {"Night"}, ["Day"]),
        ("hall", set(), ["Hall"]),  # nobody is on duty for it
        ("attic", set(), ["Night"]),  # it is nobody's
    ],
)
def test_rooms_and_hours_choose_the_contacts_but_never_nobody(tmp_path, node, broken, rung):
    table = contacts(
        Day='rooms = "east"\nhours = "07:00-22:00"',
        Night='rooms = ["East"]\nhours = "22:00-7:00"',
        Hall='rooms = ["hall"]\nhours = "09:00-17:00"',
    )
    core = Core(tmp_path, f'{table}[[rooms]]\nnode = "bedroom"\ngroups = ["east"]', nodes=[node])
    core.broken = broken
    core.fall(node=node)
    core.wait(70, 5)
    assert sorted({ring.to for ring in core.rings()}) == rung


def test_the_status_alone_opens_acknowledges_and_ends_an_incident(core):
    core.say("status", status(listing("i-1")))
    core.wait(1)
    assert len(core.rings()) == 1
    core.say("status", status(listing("i-1", acknowledged=True)))
    core.wait(10)
    assert core.to("First")[-1].title == "Someone is on the way"
    core.say("status", status())
    core.wait(10)
    assert core.to("First")[-1].title == "Please check: Mum, bedroom"


def test_an_old_retained_status_ends_nothing(core):
    core.fall()
    core.beating.clear()
    core.restart()
    core.say("availability", "online", retained=True)
    core.say("status", status(), retained=True)
    core.wait(61)
    assert core.rings("Second")


@pytest.mark.parametrize(("style", "kept"), [("pictogram", "e-2"), (None, "e-1")])
def test_a_confirmed_falls_pictogram_replaces_that_of_the_suspicion(tmp_path, style, kept):
    core = Core(tmp_path, contacts(First="pictures = true"))
    for name, event_type in (("e-1", "fall_suspected"), ("e-2", "fall_confirmed")):
        core.say("event", event(event_type, "i-1") | {"id": name})
        core.say("thumbnail", thumbnail(name, style))
        core.wait(1)
    sent = len(core.sent)
    core.say("thumbnail", thumbnail("e-2", style))
    core.wait(1)
    assert core.hub.incidents.thumbnail("bedroom", "i-1") == thumbnail(kept, style)
    assert len(core.sent) == sent


def test_a_picture_follows_the_ring_and_only_where_it_is_switched_on(tmp_path):
    core = Core(tmp_path, "escalate_after_s = 0\n" + contacts(First="pictures = true", Second=""))
    confirmed = core.fall()
    core.say("thumbnail", thumbnail("e-of-an-action"))
    core.wait(1)
    assert len(core.sent) == 2
    core.say("thumbnail", png := thumbnail(confirmed["id"]))
    core.wait(1)
    assert [(each.to, each.picture) for each in core.sent[2:]] == [("First", png)]
    # On an iPhone only the newest message's buttons work.
    assert core.sent[2].buttons == core.sent[0].buttons
    assert core.hub.incidents.thumbnail("bedroom", "i-1") == png


def test_a_wild_node_is_held_to_a_few_messages_and_delays_nobody(core):
    for n in range(500):
        core.event("help", f"i-{n}", "wild")
        core.event("closed", f"i-{n}", "wild", kind="help", reason="resolved")
    for n in range(500):
        core.event("help", f"j-{n}", "wilder")
    assert len(core.rings()) == 20 + 4
    core.fall()
    assert core.sent[-1].node == "bedroom"


def test_a_disk_that_cannot_be_written_stops_no_alert_and_loses_nothing(core, tmp_path):
    other = sqlite3.connect(tmp_path / "hub.sqlite")
    other.execute("BEGIN EXCLUSIVE")
    core.fall()
    core.press(core.sent[0])
    assert core.commands
    assert "disk" in core.hub.own_troubles()
    other.close()
    core.hub.database.close()
    core.restart()
    assert core.hub.incidents.open["bedroom/i-1"].acknowledged.by == "First"


def test_a_test_rings_once_and_its_button_is_answered(core):
    test = core.event("test", None)
    core.say("event", test)
    assert [ring.to for ring in core.rings()] == ["First", "Second"]
    core.press(core.sent[1])
    assert (core.sent[-1].to, core.sent[-1].title) == ("Second", "Test passed")
    assert core.commands == [("bedroom", "tested", {"by": "Second"})]


_VALUES = st.one_of(
    st.none(),
    st.floats(),
    st.text(),
    st.lists(st.integers()),
    st.sampled_from(["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "x" * 5000]),
)


@settings(max_examples=30)
@given(st.data())
def test_no_odd_field_breaks_the_hub_or_its_page(tmp_path_factory, data):
    core = Core(tmp_path_factory.mktemp("odd"))
    listed, whole = (
        listing("i-1"),
        status(state="in_room", mode=data.draw(st.sampled_from(["paused", "watching"]))),
    )
    documents = [event("fall_confirmed", "i-1"), whole | {"incidents": [listed]}, health()]
    odd = data.draw(st.sampled_from([*documents, listed, whole["presence"]]))
    odd[data.draw(st.sampled_from(sorted(odd)))] = data.draw(_VALUES)
    for leaf, document in zip(["event", "status", "health"], documents, strict=True):
        core.say(leaf, document)
    core.wait(1)
    assert core.rings()  # whichever of event and status is whole is enough
    assert views.state(core.hub, Account("A", "carer", (), ""))["alerts"]
    core.hub.database.close()


@pytest.mark.parametrize("leaf", ["event", "status", "health", "thumbnail", "availability"])
@pytest.mark.parametrize(
    "payload", [b"[]", b"{}", b"\xff", b"[" * 50_000, b" " * 600_000, thumbnail("e")[:20]], ids=len
)
def test_rubbish_is_not_read(leaf, payload):
    assert read(Message(f"penumbra/flat/{leaf}", payload, False)) is None


def test_a_date_that_cannot_be_shown_is_not_read(core):
    core.say("status", status(mode="paused", mode_until="9999-12-31T23:59:59-23:00"))
    assert core.hub.rooms.get("bedroom").status.mode == "watching"


def test_all_right_is_passed_on_once_and_the_ringing_goes_on(core):
    core.fall()
    core.event("resident_all_right", kind="fall")
    core.event("resident_all_right", kind="fall")
    ring, news = core.sent
    assert (news.to, news.title) == ("First", "Fall: Mum, bedroom")
    assert 'Mum pressed "I am all right" at 03:14' in news.text
    assert news.buttons == ring.buttons
    core.wait(600, 10)
    assert "I am all right" in core.rings("Second")[0].text
    core.press(news, "resolve")
    assert not core.hub.incidents.open


@pytest.mark.parametrize(("where", "place"), [("here", "the room"), ("elsewhere", "another room")])
def test_a_possible_visitor_is_passed_on_once_and_the_ringing_goes_on(core, where, place):
    core.event("inactivity", reason="still")
    core.event("someone_seen", kind="inactivity", where=where)
    core.event("someone_seen", kind="inactivity", where=where)
    ring, news = core.sent
    assert (news.to, news.title) == ("First", "No movement: Mum, bedroom")
    assert f"Somebody was seen in {place} at 03:14, but it may be a visitor." in news.text
    assert news.buttons == ring.buttons
    core.wait(600, 10)
    assert "may be a visitor" in core.rings("Second")[0].text


def test_the_status_of_a_node_that_is_full_of_incidents_is_taken_whole(core):
    kinds = [kind for kind, most in MOST_OPEN.items() for _ in range(most)]
    core.say("status", status(*(listing(f"i{n}", kind=kind) for n, kind in enumerate(kinds))))
    assert len(core.hub.incidents.open) == len(kinds)
