"""What d950c0e stored opens whole. `make_d950c0e.py` says how the files were made.

The hub's database is opened in `tests/hub`, and older forms of the page's files in
`tests/setup_page`.
"""

import json
import shutil
import zipfile
from datetime import datetime, timedelta

import pytest

from penumbra.daemon import saved_state
from penumbra.hub.settings import load_hub_settings
from penumbra.room_calibration.record import CalibrationRecord
from penumbra.settings import load_settings
from penumbra.setup_page.address import stored_token
from penumbra.setup_page.history import History
from penumbra.stored import notices
from penumbra.wizard.changes import Changes
from penumbra.wizard.mosquitto import HUB_LOGIN, OwnBroker
from tests.support.boards import TemporaryBoard
from tests.support.contract import schema
from tests.support.home import Home, lying_still
from tests.support.node import penumbra
from tests.support.released import D950C0E, holds, incidents_in, state_folder


def stored(name):
    return json.loads((D950C0E / name).read_text())


SHOWN, ZONES = stored("shown.json"), stored("zones-of-states.json")
STATES = sorted(path.stem for path in (D950C0E / "states").iterdir())


@pytest.fixture(autouse=True)
def same_boot(tmp_path, monkeypatch):
    monkeypatch.setattr(saved_state, "BOOT_ID", tmp_path / "boot")
    saved_state.BOOT_ID.write_text("an earlier boot")


def home_in(name, tmp_path, broker, document=None, **settings):
    document = document or (D950C0E / f"states/{name}.json").read_text()
    folder = state_folder(tmp_path / "state", document)
    (folder / "settings.json").unlink()
    return Home(folder, broker.url, zones=ZONES.get(name, ZONES["usual"]), **settings)


def assert_is_the_stored_node(carer):
    status = carer.wait_for("status").json
    assert holds(SHOWN["status"]["incidents"], status["incidents"])
    assert set(status["faults"]) <= {"clock"}
    assert carer.wait_for("thumbnail").payload.startswith(b"\x89PNG")
    config = carer.wait_for("flat/config").json
    for key in ("confirm_after_s", "zones", "person_size"):
        assert holds(SHOWN["config"][key], config[key])
    assert config["remind_every_s"] == 240
    assert holds(SHOWN["lessons"], carer.wait_for("lessons").json)


def test_a_state_folder_opens_whole_and_again_after_being_saved(tmp_path, broker, carer):
    folder = shutil.copytree(D950C0E / "node", tmp_path / "state")
    with Home(folder, broker.url, remind_every_s=300):
        assert holds(SHOWN["events"], [carer.wait_for_event("fall_confirmed")])
        assert_is_the_stored_node(carer)
    carer.wait_for("availability", lambda message: message.payload == b"offline")
    carer.messages.clear()
    with Home(folder, broker.url, remind_every_s=300):
        assert_is_the_stored_node(carer)


def test_a_remote_value_ends_if_its_key_was_edited_over_the_upgrade(tmp_path, broker, carer):
    with Home(shutil.copytree(D950C0E / "node", tmp_path / "state"), broker.url, remind_every_s=90):
        config = carer.wait_for("flat/config").json
    assert (config["remind_every_s"], config["confirm_after_s"]) == (90, 20)


@pytest.mark.parametrize("name", sorted(set(STATES) - {"paused"}))
def test_each_state_keeps_its_incidents_its_mode_and_its_resting_place(
    tmp_path, broker, carer, name
):
    state = stored(f"states/{name}.json")
    with home_in(name, tmp_path, broker):
        status = carer.wait_for("status").json
    assert holds(incidents_in(state), status["incidents"])
    assert holds(state["wait"]["place"], status["presence"])
    assert status["mode"] == state["mode"]["name"]
    often_used = [each for each in state["resting_places"] if each["times"] >= 3]
    assert len(status["proposed_zones"]) == len(often_used)
    assert set(status["faults"]) <= {"clock"}


def test_a_pause_goes_on(tmp_path, broker, carer):
    state = stored("states/paused.json")
    del state["crc32"]
    state["mode"]["until"] = (datetime.now().astimezone() + timedelta(minutes=9)).isoformat()
    with home_in("paused", tmp_path, broker, json.dumps(state)):
        assert carer.wait_for("status").json["mode"] == "paused"


@pytest.mark.parametrize(
    ("name", "settings", "left_s", "event_type"),
    [
        ("suspected", {}, 9, "fall_confirmed"),
        ("in-room", {"inactivity_after_s": 612}, 10, "inactivity"),
        ("behind-door", {}, 60, "inactivity"),
    ],
)
def test_a_wait_goes_on_where_it_was(tmp_path, broker, carer, name, settings, left_s, event_type):
    with home_in(name, tmp_path, broker, **settings) as home:
        home.play(lying_still(left_s - 2))
        assert carer.ask("flat", "command", {"command": "test"})["ok"]
        carer.wait_for_event("test")
        assert not carer.events(event_type)
        home.play(lying_still(4))
        carer.wait_for_event(event_type)


def test_the_files_of_the_page_open(tmp_path):
    folder = shutil.copytree(D950C0E / "node", tmp_path / "state")
    history, alerts = History(folder), stored("node/recent-alerts.json")
    assert [each["incident"] for each in reversed(history.described)] == [
        each["incident"] for each in alerts["entries"]
    ]
    assert holds([{"by": "Ann", "note": "Le chat 🐈"}], history.described[-1]["answers"])
    assert {key: [line.words for line in lines] for key, lines in history.accounts.items()} == {
        key: [line["words"] for line in lines] for key, lines in alerts["accounts"].items()
    }
    (applied,) = stored("node/calibration.json")["applied"]
    assert holds(applied, CalibrationRecord(folder).latest.model_dump(mode="json"))
    assert stored_token(folder) == stored("node/setup-token.json")["token"]
    assert notices.faults_in(folder) == []


def test_a_backup_is_restored_whole(tmp_path, broker, carer):
    folders = "--config-dir", tmp_path / "config", "--state-dir", tmp_path / "state"
    assert penumbra("restore", D950C0E / "backup.zip", *folders).returncode == 0
    with zipfile.ZipFile(D950C0E / "backup.zip") as backup:
        for name in backup.namelist()[1:]:
            assert (tmp_path / name).read_bytes() == backup.read(name)
    with Home(tmp_path / "state/main", broker.url, remind_every_s=300):
        assert_is_the_stored_node(carer)


def board_from(name, tmp_path):
    board = TemporaryBoard(tmp_path / name)
    shutil.copytree(D950C0E / name, board.root, dirs_exist_ok=True)
    return board


def test_the_files_of_setup_open_and_their_logins_fit(tmp_path):
    first, joined = board_from("first", tmp_path), board_from("joined", tmp_path)
    bedroom, hall = load_settings(first.main), load_settings(joined.main)
    hub = load_hub_settings(first.hub)
    assert (bedroom.node, bedroom.voice, bedroom.home) == ("bedroom", "en", "Zoë")
    assert (hall.node, hall.rotation, hall.setup_port) == ("hall", 180, 8080)
    assert [each.name for each in hub.contacts] == ["Ann", "Bo", "Cy"]
    assert (hub.room_name("hall"), hub.person_in("hall")) == ("Hall", "Zoë")
    assert hub.dead_mans_switch.ntfy == hub.contacts[0].ntfy
    own = OwnBroker(first, Changes(first))
    for name, settings in [("bedroom", bedroom), ("hall", hall), (HUB_LOGIN, hub)]:
        assert own.accepts(name, settings.resolve_broker().password)
    assert hall.broker_ca_file.read_text() == own.ca


@pytest.mark.parametrize("name", ["first", "joined"])
def test_setup_run_again_keeps_every_file(tmp_path, name):
    board = board_from(name, tmp_path)
    before = board.files()
    assert board.setup("--no-test") == 0
    assert before.items() <= board.files().items()


def test_events_still_fit_the_schema():
    events = [json.loads(line) for line in (D950C0E / "events.jsonl").read_text().splitlines()]
    assert len(events) > 5
    for event in events:
        schema("event").validate(event)
