"""Weekly hours, edits of the file's text, and a hub whose settings change under it."""

from datetime import datetime
from pathlib import Path

import pytest
import tomli
from pydantic import ValidationError

from penumbra.common.toml_editor import update
from penumbra.hub.delivery import Delivery
from penumbra.hub.hours import is_within, written
from penumbra.hub.residents import Owner
from penumbra.hub.settings import Contact, HubSettings
from penumbra.hub.settings_changes import apply_settings
from penumbra.hub.settings_editor import SettingsEditor
from tests.support.hub_core import Core, Server, contacts

WEEK = {"mon": ["08:00-12:00", "14:00-18:00"], "wed": "00:00-24:00", "Sun": "22:00-07:00"}
ANN = """# Ann lives next door.
[[contacts]]
name = "Ann"  # her work phone
ntfy = "http://127.0.0.1/a"
rooms = [
    "hall",
]

[contacts.hours]
mon = "08:00-12:00"
"""
BO = '# Bo has a key.\n[[contacts]]\nname = "Bo"\nntfy = "http://127.0.0.1/b"\n'
HALL = '# The hall.\n[[rooms]]\nnode = "hall"\n'
FILE = 'person = "Mum"\n\n{}\n{}\n{}\n# The end.\n'


def hours_of(value):
    return Contact(name="A", ntfy="http://127.0.0.1/a", hours=value).hours


@pytest.mark.parametrize(
    ("value", "on", "off"),
    [
        (
            WEEK,
            "1T06:59 1T08:00 1T17:59 3T00:00 3T23:59 7T22:00",
            "1T07:00 1T12:00 4T00:00 7T06:00",
        ),
        ("22:00-07:00", "1T06:59 4T22:00", "1T07:00 4T21:59"),
        (["22:00", "07:00"], "1T06:59", "1T07:00"),
        ("09:00-09:00", "1T08:59 1T09:00", ""),
    ],
)
def test_hours_belong_to_the_day_on_which_they_start(value, on, off):
    week = hours_of(value)
    moments = {each: datetime.fromisoformat(f"2024-01-0{each}") for each in f"{on} {off}".split()}
    assert [each for each, at in moments.items() if is_within(week, at)] == on.split()
    assert hours_of(written(week)) == week


@pytest.mark.parametrize("value", [{}, {"mon": []}, {"monday": "08:00-09:00"}, {"mon": 8}])
def test_hours_that_mean_nothing_are_refused(value):
    with pytest.raises(ValidationError, match="should"):
        hours_of(value)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_contact_moves_with_its_comments(end):
    editor = SettingsEditor(
        Path("hub.toml"), FILE.format(ANN, HALL, BO).replace("\n", end).encode()
    )
    editor.swap_tables("contacts", 1, 0)
    assert editor.content.decode() == FILE.format(BO, ANN, HALL).replace("\n", end)


def test_a_new_key_stays_above_the_next_tables_comment():
    editor = SettingsEditor(Path("hub.toml"), FILE.format(BO, ANN, HALL).encode())
    editor.set_contact("Bo", hours={"tue": "22:00-07:00"})
    assert editor.content.decode() == FILE.format(BO + 'hours = {tue = "22:00-07:00"}\n', ANN, HALL)
    editor.set_contact("Ann", hours="01:00-02:00")
    assert tomli.loads(editor.content.decode())["contacts"][1]["hours"] == "01:00-02:00"
    assert "# The end." in editor.content.decode()


def test_contacts_that_are_written_on_one_line_can_be_edited_too():
    text = 'contacts = [{name = "A", ntfy = "http://x/a"}, {name = "B", ntfy = "http://x/b"}]\n'
    editor = SettingsEditor(Path("hub.toml"), text.encode())
    editor.swap_tables("contacts", 0, 1)
    update(editor.tables("contacts")[0], hours={"mon": "01:00-02:00"})
    first, second = HubSettings(**tomli.loads(editor.content.decode())).contacts
    assert (first.name, list(first.hours), second.name) == ("B", ["mon"], "A")


def test_hours_that_were_added_at_the_end_of_a_file_from_notepad_can_be_edited():
    text = f'{BO}{HALL}[contacts.hours]\nmon = "08:00-12:00"'.replace("\n", "\r\n")
    editor = SettingsEditor(Path("hub.toml"), text.encode("utf-8-sig"))
    editor.set_contact("Bo", hours="01:00-02:00")
    saved = tomli.loads(editor.content.decode())
    assert (saved["contacts"][0]["hours"], saved["rooms"]) == ("01:00-02:00", [{"node": "hall"}])


def change(core, text):
    new = HubSettings(state_dir=core.settings.state_dir, **tomli.loads(text))
    apply_settings(core.hub, new, "Boss")
    core.deliveries = []
    for route in core.hub.outbox.routes:
        (server := Server(core.clock.steady)).add(route)
        core.deliveries.append(Delivery(core.hub, server))


@pytest.mark.parametrize("is_disk_full", [False, True])
def test_an_alert_rings_on_through_a_change_of_contacts(tmp_path, is_disk_full):
    core = Core(tmp_path, contacts(First="", Second=""))
    core.hub.database.connection.execute(f"PRAGMA query_only = {is_disk_full}")
    core.fall()
    (ring,) = core.rings()
    change(core, contacts(Third="", Second=""))
    core.press(ring)
    core.wait(1)
    assert [each.to for each in core.rings()] == ["First", "Third"]
    assert core.hub.incidents.open["bedroom/i-1"].is_ringing
    told = "First is no longer a contact. Third is now a contact. Changed by Boss."
    assert [each.to for each in core.sent if told in each.text] == ["Third", "Second"]
    core.wait(60)
    assert core.rings("Second")


def test_a_new_phone_is_rung_at_once_and_gets_what_the_old_one_could_not(tmp_path):
    core = Core(tmp_path, contacts(First=""))
    core.hub.database.connection.execute("PRAGMA query_only = ON")
    core.fall()
    core.broken.add("First")
    core.event("test", None)
    change(core, contacts(First="").replace("1/First", "1/other"))
    core.broken.clear()
    core.press(core.rings()[0])
    core.wait(1)
    assert sorted(each.title[:4] for each in core.rings()[1:]) == ["Fall", "Test"]


def test_whoever_moves_in_starts_a_history_of_their_own(tmp_path):
    core = Core(tmp_path, 'person = "Ada"\n' + contacts(First=""))
    core.wait(100, 5)
    change(core, 'person = "Bea"\n' + contacts(First=""))
    core.wait(50, 5)
    core.hub.flush()
    spans = core.hub.database.read("SELECT resident, length FROM spans ORDER BY start")
    assert spans == [("ada", 95), ("bea", 45)]
    ((_, entry),) = core.hub.log.newest([Owner("bedroom", "bea")], 9)
    assert entry.by == "Boss"
    assert "Ada" not in entry.text


def test_a_gentle_alert_ends_when_its_resident_leaves(tmp_path):
    core = Core(tmp_path, contacts(First=""))
    core.say("config", {"bed_alert": "night"})
    off = "bedroom", "config/set", {"bed_alert": "off", "by": "Boss"}
    for person, sent in [("Ada", []), ("ADA", []), ("Bea", [off])]:
        change(core, f'person = "{person}"\n' + contacts(First=""))
        assert core.commands == sent
