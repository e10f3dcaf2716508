"""What the first release stored opens whole. `make_v1.py` says how the files were made."""

import base64
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from penumbra.learning.store import lessons_file
from penumbra.recognition.model import Model
from penumbra.recognition.windows import WindowStream
from penumbra.settings import load_settings
from penumbra.vision.motion.salience_map import SalienceMap
from tests.support.contract import schema
from tests.support.home import Home, a_fall, lying_still, write_video
from tests.support.node import penumbra
from tests.support.released import V1, holds, incidents_in, state_folder

STATE = json.loads((V1 / "state.json").read_text())
CONFIRMED, INACTIVITY, SUSPECTED = (each["id"] for each in STATE["incidents"])
CHANGES = json.loads((V1 / "settings.json").read_text())["changes"]


def assert_is_the_stored_node(carer):
    status = carer.wait_for("status").json
    assert holds(incidents_in(STATE), status["incidents"])
    assert status["mode"] == "watching"
    assert set(status["faults"]) <= {"clock"}  # a zone has `up_by`
    picture = base64.urlsafe_b64decode(STATE["notes"][CONFIRMED]["thumbnail"])
    assert carer.wait_for("thumbnail").payload == picture
    config = carer.wait_for("flat/config").json
    assert holds({key: change["value"] for key, change in CHANGES.items()}, config)
    (lesson,) = carer.wait_for("lessons").json["lessons"]
    assert (lesson["id"], lesson["kind"]) == ("i-1ba271c2d1463057", "false_alarm")


def test_a_state_folder_opens_whole_and_again_after_being_saved(tmp_path, broker, carer):
    folder = state_folder(tmp_path / "state")
    with closing(sqlite3.connect(folder / "outbox.sqlite")) as database:
        ((waiting,),) = database.execute("SELECT event FROM alerts")
    with Home(folder, broker.url):
        assert carer.wait_for_event("fall_suspected") == json.loads(waiting)
        assert_is_the_stored_node(carer)
    carer.wait_for("availability", lambda message: message.payload == b"offline")
    carer.messages.clear()
    with Home(folder, broker.url):
        assert_is_the_stored_node(carer)


def test_the_countdown_goes_on_where_it_was(tmp_path, broker, carer):
    with Home(state_folder(tmp_path / "state"), broker.url) as home:
        home.play(lying_still(18))
        assert carer.ask("flat", "command", {"command": "test"})["ok"]
        carer.wait_for_event("test")
        assert not carer.events("fall_confirmed")
        home.play(lying_still(2))
        assert carer.wait_for_event("fall_confirmed")["incident"] == SUSPECTED


def test_the_wait_goes_on_where_it_was(tmp_path, broker, carer):
    this_boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    state = STATE | {"incidents": [], "notes": {}, "boot_id": this_boot}
    folder = state_folder(tmp_path / "state", json.dumps(state))
    (folder / "settings.json").unlink()
    with Home(folder, broker.url, inactivity_after_s=STATE["wait"]["still_s"] + 3) as home:
        assert carer.wait_for("status").json["presence"]["state"] == "in_room"
        home.play(lying_still(5))
        assert carer.wait_for_event("inactivity")["reason"] == "still"


@pytest.mark.parametrize("mode", ["away", "paused"])
def test_a_mode_goes_on(tmp_path, broker, carer, mode):
    state = json.loads((V1 / f"state-{mode}.json").read_text())
    if state["mode"]["until"]:
        state["mode"]["until"] = (datetime.now().astimezone() + timedelta(minutes=9)).isoformat()
    with Home(state_folder(tmp_path / "state", json.dumps(state)), broker.url):
        status = carer.wait_for("status").json
    assert (status["mode"], bool(status["mode_until"])) == (mode, mode == "paused")
    assert len(status["incidents"]) == len(state["incidents"])


def test_a_backup_is_restored_whole(tmp_path, broker, carer):
    folders = "--config-dir", tmp_path / "config", "--state-dir", tmp_path / "state"
    assert penumbra("restore", V1 / "backup.zip", *folders).returncode == 0
    with zipfile.ZipFile(V1 / "backup.zip") as backup:
        for name in backup.namelist()[1:]:
            assert (tmp_path / name).read_bytes() == backup.read(name)
    settings = load_settings(tmp_path / "config/camera.toml")
    assert (settings.remind_every_s, settings.zones[0].name) == (300, "Television")
    with Home(tmp_path / "state/camera", broker.url):
        assert_is_the_stored_node(carer)


def test_a_bookmark_of_the_page_stays_good(tmp_path):
    shutil.copy(V1 / "setup-token.json", tmp_path)
    token = json.loads((V1 / "setup-token.json").read_text())["token"]
    printed = penumbra("page", "--state-dir", tmp_path, "--setup-port", 8080).stdout
    assert printed.strip().endswith(f"?token={token}")


def test_a_lesson_keeps_its_descriptors(tmp_path):
    (lesson,) = lessons_file(state_folder(tmp_path / "state") / "lessons.npz").load()
    assert lesson.readable
    with np.load(V1 / "lessons.npz") as stored:
        assert np.array_equal(lesson.quantised, stored["arr_0"])


def test_a_model_finds_the_fall(tmp_path):
    video = write_video(tmp_path / "fall.mp4", a_fall())
    result = penumbra("analyze", video, "--model", V1 / "model.onnx")
    assert result.returncode == 0, result.stderr
    types = [json.loads(line)["event_type"] for line in result.stdout.splitlines()]
    assert types.count("fall_suspected") == 1


def test_descriptors_mean_what_models_and_lessons_take_them_to():
    stream = WindowStream()
    with np.load(V1 / "features.npz") as stored:
        maps = [
            SalienceMap.from_fine(float(t), fine, float(stored["aspect"]))
            for t, fine in zip(stored["t"], stored["fine"], strict=True)
        ]
        windows = [
            window for each in maps for batch in stream.push(each) for window in batch.windows
        ]
        descriptors = np.stack([window.descriptor for window in windows])
        assert descriptors == pytest.approx(stored["descriptors"], abs=2e-3)
        scores = Model(V1 / "model.onnx").classify(stored["descriptors"]).scores
        assert scores == pytest.approx(stored["scores"], abs=0.01)


def test_events_still_fit_the_schema():
    events = [json.loads(line) for line in (V1 / "events.jsonl").read_text().splitlines()]
    assert len(events) == 11
    for event in events:
        schema("event").validate(event)
