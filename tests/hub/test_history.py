"""What the hub remembers, and what it makes of it."""

import csv
import io
import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from penumbra.common.errors import InputError
from penumbra.hub.accounts import Accounts, is_password_of
from penumbra.hub.archive import Archive
from penumbra.hub.dashboard import history_views
from penumbra.hub.database import VERSION, Database
from penumbra.hub.reports import report_of
from penumbra.hub.residents import Owner, owner_now
from penumbra.system.backup import restore_backup, write_backup
from tests.support.hub import PASSWORD, status, thumbnail
from tests.support.hub_core import Core, contacts

HOUR = 3600


def stay(core, seconds, state, zone=None, node="bedroom", **looks):
    core.say("status", status(state=state, zone=zone, **looks), node)
    core.wait(seconds, 30)


def past(core, day="2026-07-02", nodes=("bedroom",)):
    core.hub.flush()
    owners = [owner_now(core.settings, node) for node in nodes]
    return history_views.past(core.settings, core.clock, owners, date.fromisoformat(day), 1, True)


def rows(core, table):
    return core.hub.database.read(f"SELECT * FROM {table}")


def test_a_night_with_two_trips_makes_the_plots_and_the_morning_message(tmp_path):
    settings = 'person = "Mum"\n' + contacts(First='morning_at = "09:30"', Second="")
    core = Core(tmp_path, settings, "2026-07-01T22:00", ["bedroom", "hall"])
    core.say("status", status(state="out_of_view"), "hall")
    for in_bed_h in (3, 2):
        stay(core, in_bed_h * HOUR, "resting", "Mum's Bed")
        stay(core, 600, "out_of_view", "bathroom")
    stay(core, 4 * HOUR + 1170, "resting", "Mum's Bed")
    stay(core, HOUR, "in_room")
    core.hub.flush()
    core.restart()
    stay(core, HOUR, "resting", "armchair")
    core.say("status", status(), "hall")
    assert [each.to for each in core.sent] == ["First"]
    assert core.sent[0].text.startswith("Up at 7:40, twice in the night, the hall not watched for")
    (day,) = past(core, nodes=["bedroom", "hall"])["days"]
    assert day["trips"] == 2
    assert (day["bed_h"], day["up_h"]) == pytest.approx((7 + 1 / 3, 1), abs=0.03)


@pytest.mark.parametrize(
    ("middle", "text"),
    [
        (
            {"state": "resting", "zone": "bed"},
            "Still in bed, no trips in the night, all rooms watched.",
        ),
        (
            {"state": "resting", "zone": "bed", "blind": "dark"},
            "Still in bed, no trips in the night, the bedroom not watched for 60 min.",
        ),
        ({"state": "out_of_view"}, "Still in bed, up once in the night, all rooms watched."),
    ],
)
def test_the_morning_message_claims_only_what_was_seen(tmp_path, middle, text):
    core = Core(
        tmp_path,
        'night = "01:00-04:00"\n' + contacts(First='morning_at = "04:00"'),
        "2026-07-02T01:00",
    )
    stay(core, HOUR, "resting", "bed")
    stay(core, HOUR, **middle)
    stay(core, HOUR + 600, "resting", "bed")
    assert [each.text for each in core.sent if each.subject == "morning"] == [text]


def test_false_alarms_are_counted_against_the_time_that_was_watched(tmp_path):
    core = Core(tmp_path, start="2026-07-02T00:00")
    for n, (reason, wait_s) in enumerate([("false_alarm", 30), ("recovered", 90)]):
        core.fall(f"i-{n}")
        core.wait(wait_s, 30)
        core.press(core.rings("First")[-1])
        core.event("closed", f"i-{n}", kind="fall", reason=reason)
    for reason in ("got_up", "nobody_there"):
        core.event("fall_suspected", reason)
        core.event("fall_cancelled", reason, reason=reason)
    core.say("status", status())
    core.wait(36 * HOUR - 120, 60)
    core.say("status", status(blind="dark"))
    core.wait(6 * HOUR, 60)
    core.hub.flush()
    seen = history_views.past(
        core.settings, core.clock, [Owner("bedroom", "")], date(2026, 7, 3), 2, True
    )
    assert [(day["alerts"], day["got_up"]) for day in seen["days"]] == [(2, 2), (0, 0)]
    assert seen["days"][1]["blind_h"] == pytest.approx(6, abs=0.05)
    assert seen["totals"]["false_alarms_per_day"] == pytest.approx(1 / 1.5, abs=0.01)
    assert seen["totals"]["median_response_s"] == 60


def test_time_without_a_hub_is_not_called_watched(tmp_path):
    core = Core(tmp_path)
    stay(core, HOUR, "in_room")
    core.hub.flush()
    core.clock.elapsed += 5 * HOUR
    core.restart()
    stay(core, HOUR, "in_room")
    assert past(core)["days"][0]["watched_h"] == pytest.approx(2, abs=0.03)


def test_the_day_on_which_the_clocks_go_back_has_25_hours(tmp_path):
    hours = past(Core(tmp_path), "2026-10-25")["timeline"]["hours"]
    assert [hour for _, hour in hours] == [0, 1, *range(1, 24)]


def test_a_node_that_publishes_no_presence_has_no_diary(tmp_path):
    core = Core(tmp_path)
    core.event("action", None, label="walk")
    stay(core, HOUR, "private")
    assert past(core)["timeline"]["places"] == []
    assert [row[3:] for row in rows(core, "spans")] == [("watched", None, "", "private", 0, 0)]


def close_one(core, node, note, by="Ann"):
    confirmed = core.fall(node=node)
    core.say("thumbnail", thumbnail(confirmed["id"]), node)
    core.event("closed", node=node, kind="fall", reason="resolved", by=by, note=note)


def test_the_export_keeps_text_as_text(tmp_path):
    core = Core(tmp_path)
    close_one(core, "bedroom", ' =HYPERLINK("x"), Zoë;=1; b', by="@Ann")
    sheet = history_views.export(core.settings, core.clock, [Owner("bedroom", "")])
    (row,) = csv.DictReader(io.StringIO(sheet.decode("utf-8-sig")))
    assert (row["notes"], row["closed_by"]) == ("' =HYPERLINK(\"x\"), Zoë;'=1; b", "'@Ann")
    assert (row["opened"], row["response_s"]) == ("2026-07-02T03:14:00+01:00", "0")


def test_erasing_one_person_leaves_no_trace_of_their_history_and_all_of_the_others(tmp_path):
    core = Core(tmp_path, '[[rooms]]\nnode = "a"\nperson = "Ada"', nodes=["a", "b"])
    close_one(core, "a", "a private matter")
    close_one(core, "b", "another matter")
    stay(core, 600, "in_room", node="a")
    with Archive(core.settings) as archive:
        assert archive.erase(archive.stays_named(["ada"]))
    core.wait(120, 30)
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert (b"a private matter" in stored, b"another matter" in stored) == (False, True)
    for table in ("incidents", "thumbnails", "spans"):
        assert {row[0] for row in rows(core, table)} == {"b"}


def test_what_is_older_than_the_limit_goes_but_an_open_incident_stays(tmp_path):
    core = Core(tmp_path, "keep_days = 2")
    close_one(core, "bedroom", "old")
    stay(core, 300, "in_room")
    core.event("help", "i-open")
    core.clock.elapsed += 3 * 24 * HOUR
    core.wait(120, 30)
    assert [row[1] for row in rows(core, "incidents")] == ["i-open"]
    assert not rows(core, "thumbnails")
    assert all(row[1] > core.clock.now() - HOUR for row in rows(core, "spans"))


def test_a_backup_of_a_running_hub_restores_whole(tmp_path):
    core = Core(tmp_path / "old" / "hub")
    close_one(core, "bedroom", "kept")
    write_backup(tmp_path / "card.zip", {"state": tmp_path / "old"})
    restore_backup(tmp_path / "card.zip", {"state": tmp_path / "new"})
    restored = Core(tmp_path / "new" / "hub")
    assert rows(restored, "incidents") == rows(core, "incidents") != []
    assert rows(restored, "thumbnails") == rows(core, "thumbnails") != []


def test_a_damaged_database_is_set_aside_and_the_hub_rings_on(tmp_path):
    (tmp_path / "hub.sqlite").write_bytes(b"rubbish" * 1000)
    core = Core(tmp_path)
    core.fall()
    assert core.rings()
    assert "!database" in core.hub.own_troubles()
    assert next(tmp_path.glob("*.damaged-*")).read_bytes() == b"rubbish" * 1000


def test_a_newer_database_is_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "hub.sqlite")) as newer:
        newer.execute(f"PRAGMA user_version = {VERSION + 1}")
    before = (tmp_path / "hub.sqlite").read_bytes()
    with pytest.raises(InputError, match="newer Penumbra"):
        Database(tmp_path)
    assert (tmp_path / "hub.sqlite").read_bytes() == before


def test_a_version_2_database_opens_whole(tmp_path, caplog):
    shutil.copy(Path(__file__).with_name("v2") / "hub.sqlite", tmp_path)
    core = Core(tmp_path, 'person = "Zoë"', start="2026-07-02T03:27", nodes=[])
    hub, seen = core.hub, past(core)
    assert (seen["days"][0]["bed_h"], seen["days"][0]["paused_h"]) == (600 / HOUR, 30 / HOUR)
    assert seen["incidents"][1]["answers"][0]["note"] == "a bruise"
    assert hub.incidents.thumbnail("bedroom", "i-1").startswith(b"\x89PNG")
    report = report_of(hub.incidents.find("bedroom", "i-1"), core.settings, core.clock)
    assert dict(report["facts"])["Who was told"] == "First"
    assert [e.kind for _, e in hub.log.newest([Owner("bedroom", "zoë")], 9)] == [
        "watching",
        "paused",
    ]
    ann = Accounts(hub.database.connection).find("ann")
    assert (ann.role, ann.rooms, is_password_of(ann, PASSWORD)) == ("carer", ("Zoë",), True)
    assert [stay.name for stay in hub.rooms.residents.stays()] == ["Zoë"]
    core.wait(1)
    assert core.rings("Second")[0].title == "Fall: Zoë, bedroom"
    assert hub.press("First", "2YlJ58Em4bSjiiHB5T7fhbw5")  # as version 2 sent it
    assert hub.incidents.open["bedroom/i-2"].acknowledged.by == "First"
    assert "unreadable" not in caplog.text


def test_a_version_1_database_opens_whole(tmp_path, caplog):
    shutil.copy(Path(__file__).with_name("v1") / "hub.sqlite", tmp_path)
    core = Core(tmp_path, start="2026-07-02T03:26", nodes=[])
    hub = core.hub
    closed = hub.incidents.find("bedroom", "i-1")
    assert (closed.ending, closed.answers[0].by, closed.answers[0].note) == (
        "resolved",
        "Ann",
        "a bruise",
    )
    assert hub.incidents.thumbnail("bedroom", "i-1").startswith(b"\x89PNG")
    assert past(core)["days"][0]["bed_h"] == pytest.approx(630 / HOUR)
    assert is_password_of(Accounts(hub.database.connection).find("ann"), PASSWORD)
    assert hub.rooms.home_of("bedroom") == "flat"
    assert hub.incidents.open["bedroom/i-3"].acknowledged.by == "First"
    core.wait(1)
    assert core.commands[0][2].items() >= {"incident": "i-3", "by": "First"}.items()
    unsent = next(each for each in core.rings("Second") if each.subject == "bedroom/i-2")
    assert unsent.title == "Call for help: bedroom"
    assert hub.press("Second", "prwdeUxph-50iMP-ilI5ynng")  # as version 1 sent it
    assert hub.incidents.open["bedroom/i-2"].acknowledged.by == "Second"
    assert "unreadable" not in caplog.text
