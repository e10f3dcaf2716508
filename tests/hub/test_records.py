"""A record keeps its person, its situation, its true times, every answer and every note."""

import asyncio
import csv
import io
import shutil
from datetime import date
from pathlib import Path

import pytest
from click.testing import CliRunner

from penumbra.cli.commands.hub import command
from penumbra.common.errors import InputError
from penumbra.hub.accounts import Account
from penumbra.hub.clock import DAY_S
from penumbra.hub.dashboard import history_views, views
from penumbra.hub.dashboard.logins import Logins
from penumbra.hub.outbox import Urgency
from penumbra.system.backup import restore_backup, write_backup
from tests.support.hub import PASSWORD, event, listing, status
from tests.support.hub_core import Core, contacts

TODAY = date(2026, 7, 2)


def living(**persons):
    return "".join(f'[[rooms]]\nnode = "{n}"\nperson = "{p}"\n' for n, p in persons.items())


def owners(core, home=None):
    core.hub.flush()
    homes = core.hub.rooms.homes(former_too=True)
    return [each for name, own in homes.items() if home in (None, name) for each in own]


def past(core, home=None):
    return history_views.past(core.settings, core.clock, owners(core, home), TODAY, 1, True)


def sheet(core, period=None):
    content = history_views.export(core.settings, core.clock, owners(core), period)
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def fall_and_close(core, node, note):
    core.fall(incident := f"i-{len(core.sent)}", node)
    core.wait(120, 30)
    core.say("status", status(state="in_room"), node)
    core.event("closed", incident, node, kind="fall", reason="resolved", by="Ann", note=note)
    core.wait(120, 30)
    core.hub.flush()


def shell(core, *words):
    config = core.settings.state_folder.parent / "hub.toml"
    rooms = living(**{room.node: room.person for room in core.settings.rooms})
    config.write_text(f'state_dir = "{core.settings.state_folder}"\n{rooms}')
    words = ["--config", str(config), *map(str, words)]
    return CliRunner().invoke(command, words, catch_exceptions=False).output


def bytes_under(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("hub.sqlite*"))


@pytest.fixture(autouse=True)
def _leave_logging_alone(monkeypatch):
    monkeypatch.setattr("penumbra.cli.commands.hub.log_to_stderr", lambda: None)


@pytest.fixture
def moved(tmp_path):
    """Ada fell in room a and moved to b. Bea moved into a. Each fell again."""
    core = Core(tmp_path / "state" / "hub", living(a="Ada"), nodes=["a", "b"])
    fall_and_close(core, "a", "Ada's first")
    core.clock.offset -= 3600  # which must not mix them up
    core.restart(living(a="Bea", b="ADA"))
    fall_and_close(core, "a", "Bea's only")
    fall_and_close(core, "b", "Ada's second")
    return core


def test_records_stay_with_their_person(moved):
    hers, theirs = past(moved, "ADA"), past(moved, "Bea")
    assert {each["title"] for each in hers["incidents"]} == {"Fall: Ada, a", "Fall: ADA, b"}
    assert [each["title"] for each in theirs["incidents"]] == ["Fall: Bea, a"]
    assert theirs["days"][0]["watched_h"] == pytest.approx(450 / 3600, abs=0.01)
    exported = shell(moved, "export", "--rooms", "ada")
    assert ("first" in exported, "second" in exported, "only" in exported) == (True, True, False)
    assert "Ada\ta\t2026-07-02\t2026-07-02\n" in shell(moved, "residents")


@pytest.mark.parametrize(("name", "kept"), [("Ada", [b"only"]), ("a", [b"second"])])
def test_erasing_follows_the_person_also_into_the_copies_of_a_restore(moved, tmp_path, name, kept):
    state = tmp_path / "state"
    moved.hub.database.close()
    write_backup(tmp_path / "card.zip", {"state": state})
    restore_backup(tmp_path / "card.zip", {"state": state})
    (state / "hub" / "hub.sqlite.damaged-1").write_bytes(b"Ada's first")
    assert len(list(state.rglob("hub.sqlite"))) == 2
    shell(moved, "erase", name, "--yes")
    notes = b"first", b"second", b"only"
    assert [each for each in notes if b"'s " + each in bytes_under(state)] == kept


def test_somebody_who_is_only_in_a_replaced_copy_can_be_erased(tmp_path):
    state = tmp_path / "state"
    core = Core(state / "hub", nodes=["a"])
    core.hub.database.close()
    write_backup(tmp_path / "card.zip", {"state": state})
    core.restart(living(a="Ada"))
    fall_and_close(core, "a", "a private matter")
    core.hub.database.close()
    restore_backup(tmp_path / "card.zip", {"state": state})
    core.restart("")
    shell(core, "erase", "Ada", "--yes")
    assert b"Ada" not in bytes_under(state)


def test_late_news_neither_rings_nor_brings_back_what_was_erased(tmp_path):
    core = Core(tmp_path / "hub")
    core.fall()
    core.hub.answer(core.hub.incidents.find("bedroom", "i-1"), "resolve", "Ann", "a secret")
    shell(core, "erase", "bedroom", "--yes")
    core.event("closed", kind="fall", reason="resolved", by="Ann", note="a secret")
    core.wait(20)
    assert (len(core.rings()), b"a secret" in bytes_under(tmp_path)) == (1, False)


def test_a_corrected_name_can_be_given_its_records(moved):
    shell(moved, "rename", "Bea", "Beatrice")
    moved.restart(living(a="Beatrice", b="Ada"))
    assert [each["title"] for each in past(moved, "Beatrice")["incidents"]] == ["Fall: Beatrice, a"]


def test_version_1_records_go_to_the_resident_at_the_upgrade_and_stay_theirs(tmp_path):
    shutil.copy(Path(__file__).with_name("v1") / "hub.sqlite", tmp_path)
    core = Core(tmp_path, living(bedroom="Ada"), "2026-07-02T03:26", nodes=[])
    core.restart(living(bedroom="Bea"))
    assert [row["person"] for row in sheet(core)] == ["Ada"] * 3
    assert past(core, "Ada")["days"][0]["bed_h"] == pytest.approx(630 / 3600)
    assert (past(core, "Bea")["incidents"], past(core, "Bea")["timeline"]["places"]) == ([], [])


@pytest.mark.parametrize("names", [["bedrom"], ["a", "bedrom"]])
def test_an_export_that_is_refused_leaves_the_file_alone(moved, tmp_path, names):
    (old := tmp_path / "old.csv").write_text("kept")
    for path in (old, tmp_path / "new.csv"):
        with pytest.raises(InputError, match="bedrom"):
            shell(moved, "export", path, *(f"--rooms={name}" for name in names))
    assert [each.read_text() for each in tmp_path.glob("*.csv")] == ["kept"]
    shell(moved, "export", old)
    assert old.read_text("utf-8-sig").startswith("opened,")


@pytest.mark.parametrize(
    ("name", "nodes"),
    [
        ("bedroom", ["bedroom"]),
        ("BEDROOM", ["bedroom"]),
        ("Ada", ["c"]),
        ("ada", ["ada"]),
        ("east", ["c"]),
        ("Room 12", ["e"]),
    ],
)
def test_a_name_has_one_meaning(tmp_path, name, nodes):
    rooms = """rooms = [
        {node = "c", name = "bedroom", person = "Ada", groups = "east"},
        {node = "d", name = "east", groups = "bedroom"},
        {node = "e", name = "Room 12"}, {node = "f", name = "Ada"}]"""
    hub = Core(tmp_path, rooms, nodes=["bedroom", "ada"]).hub
    state = views.state(hub, Account("x", "onlooker", (name,), ""))
    assert [room["node"] for room in state["rooms"]] == nodes


def test_a_contact_is_not_rung_for_a_room_that_is_only_called_like_their_node(tmp_path):
    settings = 'rooms = [{node = "c", name = "bedroom"}]\n'
    core = Core(tmp_path, settings + contacts(First='rooms = "bedroom"', Second=""))
    core.fall(node="c")
    assert [each.to for each in core.rings()] == ["Second"]


def test_a_limited_carer_hears_of_their_own_contacts_troubles(tmp_path):
    settings = contacts(East='rooms = "a"', West='rooms = "b"')
    core = Core(tmp_path, settings, nodes=["a", "b"])
    core.broken.add("East")
    core.fall(node="a")
    east, west = (views.state(core.hub, Account("x", "carer", (n,), ""))["troubles"] for n in "ab")
    assert (east, west) == (["East cannot be reached by ntfy: no connection."], [])


@pytest.mark.parametrize(
    ("event_type", "situation", "place"),
    [
        ("fall_confirmed", "fall", "floor"),
        ("fall_confirmed", "possible_fall", "maybe_floor"),
        ("inactivity", "on_floor", "floor"),
        ("inactivity", "still", "still"),
    ],
)
def test_the_timeline_does_not_call_them_up_and_about(tmp_path, event_type, situation, place):
    core = Core(tmp_path)
    core.say("status", status(state="in_room"))
    core.wait(600, 30)
    core.event(event_type, situation=situation)
    core.wait(1800, 30)
    core.event("closed", kind="fall", reason="recovered")
    core.wait(600, 30)
    seen = past(core)
    assert [span[2] for span in seen["timeline"]["places"]] == ["up", place, "up"]
    assert seen["days"][0]["up_h"] == pytest.approx(1 / 3, abs=0.02)


def test_the_sheet_says_what_the_screen_says(tmp_path):
    core = Core(tmp_path, start="2026-07-01T12:00")
    core.event("inactivity", situation="still", reason="still")
    core.wait(60, 30)
    core.event("reminder", kind="inactivity", situation="on_floor", reason="still")
    core.event("acknowledged", by="Ann")
    core.event("acknowledged", by="Bob")
    core.event("acknowledged", by="Bob", note="with a key")
    core.event("closed", kind="inactivity", reason="resolved", by="Cy")
    core.event("closed", kind="inactivity", reason="false_alarm", by="Di", note="too late")
    core.say("availability", b"")
    assert not core.hub.rooms.get("bedroom")
    (row,) = sheet(core, (TODAY, 2))
    assert (row["kind"], row["earlier"]) == ("On the floor", "No movement, until 12:01")
    assert [each.split(",")[0] for each in row["answers"].split(" | ")] == [
        *("Ann", "Bob", "Bob", "Cy", "Di")
    ]
    assert (row["closed_by"], row["notes"]) == ("Cy", "with a key | too late")
    assert sheet(core, (TODAY, 1)) == sheet(core, (date(2026, 6, 30), 7)) == []


@pytest.mark.parametrize("by_status", [False, True])
def test_an_alert_that_the_hub_heard_late_is_timed_from_its_start(tmp_path, by_status):
    core = Core(tmp_path)
    began = core.clock.now()
    core.clock.elapsed += 60
    if by_status:
        core.say("status", status(listing("i-1", "help", began)))
    else:
        core.say("event", event("help", "i-1", began))
    core.wait(4)
    core.press(core.rings()[0])
    core.event("help", "i-2")
    core.event("closed", "i-2", kind="help", reason="recovered")
    seen = past(core)
    marks = [(e["response_s"], e["late_s"], e["unanswered"]) for e in seen["incidents"]]
    assert marks == [(None, None, True), (64, 60, False)]
    assert seen["totals"]["unanswered"] == 1


@pytest.mark.parametrize("echo_is_late", [False, True])
@pytest.mark.parametrize("action", ["acknowledge", "resolve", "false_alarm"])
def test_an_answer_that_is_taken_back_rings_on_whatever_the_node_says(
    tmp_path, action, echo_is_late
):
    core = Core(tmp_path)
    core.fall()
    core.press(core.rings()[0], action)

    def echo():
        if action == "acknowledge":
            core.event("acknowledged", by="First")
            core.say("status", status(listing("i-1", acknowledged=True, evidence="on_floor")))
        else:
            core.event("closed", reason=action.replace("resolve", "resolved"), by="First")
            core.say("status", status())

    def take_back():
        core.hub.answer(core.hub.incidents.find("bedroom", "i-1"), "take_back", "Ann")

    for step in (take_back, echo) if echo_is_late else (echo, take_back):
        step()
        core.wait(1)
    core.wait(120)
    assert core.hub.incidents.open["bedroom/i-1"].is_ringing
    assert "took the last answer back" in core.rings("Second")[-1].text
    core.press(core.rings("Second")[-1], "resolve")
    assert (core.sent[-1].title, sheet(core)[0]["answered_by"]) == ("All clear: bedroom", "Second")


@pytest.mark.parametrize("trusted", [False, True])
@pytest.mark.parametrize("restarts", [False, True])
def test_a_clock_that_is_years_ahead_deletes_nothing(tmp_path, trusted, restarts):
    core = Core(tmp_path)
    fall_and_close(core, "bedroom", "kept")
    core.clock.offset += 730 * DAY_S
    core.clock.synchronised = trusted
    for _ in range(2):
        if restarts:
            core.restart()
        core.wait(DAY_S, 1800)
    core.clock.offset -= 730 * DAY_S
    assert (len(sheet(core)), past(core)["days"][0]["up_h"] > 0) == (1, True)


def test_a_leap_of_the_clock_logs_nobody_out_but_a_month_unused_does(tmp_path):
    core = Core(tmp_path)
    logins = Logins(core.hub)
    logins.accounts.add("Ann", PASSWORD)
    token = asyncio.run(logins.log_in("Ann", PASSWORD, "127.0.0.1"))
    for step_s in (730 * DAY_S, -730 * DAY_S):
        core.clock.offset += step_s
        assert logins.account_of(token)
    core.clock.elapsed += 31 * DAY_S
    assert not logins.account_of(token)


def test_what_a_late_clock_stamped_is_not_taken_for_old(tmp_path):
    core = Core(tmp_path)
    core.clock.offset -= 730 * DAY_S
    fall_and_close(core, "bedroom", "kept")
    core.clock.offset += 730 * DAY_S
    core.wait(DAY_S, 1800)
    assert len(sheet(core)) == 1


def test_a_long_time_switched_off_is_believed_after_a_month(tmp_path):
    core = Core(tmp_path)
    fall_and_close(core, "bedroom", "old")
    core.clock.offset += 730 * DAY_S
    core.restart()
    core.wait(29 * DAY_S, 6 * 3600)
    assert sheet(core)
    core.wait(3 * DAY_S, 6 * 3600)
    assert not sheet(core)


@pytest.mark.parametrize("lost", ["hub.sqlite", "hub.sqlite-wal", "hub.sqlite*", "folder", "new"])
def test_a_database_that_is_deleted_is_written_anew_and_that_is_told(tmp_path, lost):
    core = Core(folder := tmp_path / "hub")
    fall_and_close(core, "bedroom", "before")
    for path in folder.glob(lost if lost.startswith("hub") else "*"):
        path.unlink()
    if lost == "folder":
        folder.rmdir()
    if lost == "new":
        shell(core, "user", "list")
    fall_and_close(core, "bedroom", "after")
    assert any("database was deleted" in each.text for each in core.to("First"))
    core.restart()
    assert [row["notes"] for row in sheet(core)] == ["before", "after"]
    assert (folder / "hub.sqlite").stat().st_mode & 0o777 == 0o600


def test_a_test_that_does_not_ring_is_told_once(tmp_path):
    core = Core(tmp_path)
    for _ in range(9):
        core.event("test", None)
    assert [each.title for each in core.to("First")] == [*["Test: bedroom"] * 5, "Test not rung"]


def test_a_question_is_told_quietly_with_when_it_will_ring_and_never_late(tmp_path):
    core = Core(tmp_path, contacts(First="", Second=""))
    core.broken.add("Second")
    question = core.event("question", None, situation="still", rings_in_s=120)
    core.say("event", question)
    core.wait(130)
    core.broken.clear()
    core.say("event", question | {"id": "e-late"})
    core.wait(60)
    (told,) = core.sent
    assert (told.to, told.urgency, told.buttons) == ("First", Urgency.QUIET, {})
    assert told.text.endswith("it will ring at 03:16, in 2 min.")


@pytest.mark.parametrize("hub_restarts", [False, True])
def test_a_node_that_restarts_with_no_state_at_all_in_a_suspicion(tmp_path, hub_restarts):
    core = Core(tmp_path)
    core.say("status", status(listing("i-1", at=core.clock.now(), confirmed=False)))
    core.say("availability", "offline")
    core.wait(3)
    if hub_restarts:
        core.restart()
    core.say("availability", "online", retained=hub_restarts)
    core.say("status", status(), retained=hub_restarts)
    core.wait(12)
    assert [each.title for each in core.to("First")] == ["Please check: bedroom"]
