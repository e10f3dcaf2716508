"""Seeded harm to each stored file: the node's readers survive it, and lose nothing untold."""

import json
import os
import random
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from penumbra.care import Care
from penumbra.contract.topics import encode
from penumbra.daemon.state_reader import mend, read_state
from penumbra.learning.store import lessons_file
from penumbra.link.outbox import Outbox
from penumbra.settings import RemoteSettings
from penumbra.settings.changes import RemoteChanges
from penumbra.setup_page.address import lasting_token
from penumbra.stored import notices
from penumbra.stored.documents import sealed
from tests.support.outgoing import outgoing
from tests.support.released import STATE_FILES, V1, state_folder

SECTOR = 512
SWEEP = int(os.environ.get("SWEEP", 40))
STATE = json.loads((V1 / "state.json").read_text())
INCIDENTS = [each["id"] for each in STATE["incidents"]]


def read_outbox(folder):
    outbox = Outbox(folder / "outbox.sqlite", mend)
    memory = read_state(outbox.state)
    care = Care(RemoteSettings(), memory, memory.mode.resumed())
    care.tick(1000)
    assert all(each.id in memory.notes for each in memory.incidents)
    outbox.add([probe := outgoing()])
    outbox.remove(probe.id)
    assert outbox.on_disk
    return [encode(entry.event) for entry in outbox], memory


READERS = {
    "outbox.sqlite": read_outbox,
    "settings.json": lambda f: RemoteChanges(RemoteSettings(), f / "settings.json").in_force,
    "lessons.npz": lambda folder: [
        (lesson.id, lesson.time, lesson.quantised.tobytes())
        for lesson in lessons_file(folder / "lessons.npz").load() or ()
    ],
    "setup-token.json": lasting_token,
}


@pytest.fixture(scope="module")
def in_use(tmp_path_factory):
    """A released node's folder, after this release has run in it."""
    folder = state_folder(tmp_path_factory.mktemp("state"))
    outbox = Outbox(folder / "outbox.sqlite", mend)
    outbox.add([], sealed(read_state(outbox.state)).decode())
    return folder, {name: read(folder) for name, read in READERS.items()}


def faults(folder):
    return [fault.name for fault in notices.faults_in(folder)]


def harm(path, chance):
    content = bytearray(path.read_bytes())
    # Most of a database is empty or a picture; its headers and text deserve more than their share.
    used = [at for at, byte in enumerate(content) if byte or at < 100]
    text = max(content.find(b'{"version'), 0)
    at = chance.choice(
        [chance.choice(used), chance.choice(used[:900]), text + chance.randrange(999)]
    )
    at %= len(content)
    match chance.choice(["bit", "bit", "bits", "zeros", "ones", "cut"]):
        case "bit":
            content[at] ^= 1 << chance.randrange(8)
        case "bits":
            for place in chance.sample(used, 5):
                content[place] ^= 1 << chance.randrange(8)
        case "cut":
            del content[at:]
        case blank:
            sector = slice(at - at % SECTOR, at - at % SECTOR + SECTOR)
            content[sector] = (b"\0" if blank == "zeros" else b"\xff") * len(content[sector])
    path.write_bytes(content)
    return bytes(content)


@pytest.mark.parametrize("name", STATE_FILES)
def test_no_harm_to_a_file_loses_anything_untold(tmp_path, in_use, name):
    original, whole = in_use
    told = 0
    for seed in range(SWEEP):
        folder = Path(shutil.copytree(original, tmp_path / str(seed)))
        wreck = harm(folder / name, random.Random(seed))
        found = READERS[name](folder)
        if raised := faults(folder):
            told += 1
            assert any(copy.read_bytes() == wreck for copy in folder.glob(f"{name}.*")), seed
        if not raised or (name != "outbox.sqlite" and raised == ["damaged_state"]):
            assert found == whole[name], seed
        assert (READERS[name](folder), faults(folder)) == (found, raised), seed
        notices.dismiss(folder)
        assert (READERS[name](folder), faults(folder)) == (found, []), seed
        shutil.rmtree(folder)
    assert told > SWEEP / 2


@pytest.mark.parametrize("name", STATE_FILES)
def test_no_harm_to_a_released_file_stops_a_start(tmp_path, name):
    """They have no checksum and no spare, so a changed digit can pass unnoticed."""
    for seed in range(SWEEP // 2):
        folder = state_folder(tmp_path / str(seed))
        harm(folder / name, random.Random(seed))
        assert READERS[name](folder) == READERS[name](folder), seed
        shutil.rmtree(folder)


def test_an_outbox_without_its_first_sector_keeps_its_alerts_and_incidents(tmp_path, in_use):
    original, whole = in_use
    folder = Path(shutil.copytree(original, tmp_path / "state"))
    with (folder / "outbox.sqlite").open("r+b") as file:
        file.write(bytes(SECTOR))
    alerts, memory = read_outbox(folder)
    assert (alerts, memory.incidents) == (
        whole["outbox.sqlite"][0],
        whole["outbox.sqlite"][1].incidents,
    )


def test_an_incident_that_only_its_alerts_tell_of_is_reopened(tmp_path):
    path = tmp_path / "outbox.sqlite"
    life = ["fall_suspected", "fall_confirmed", "closed"]
    alerts = [outgoing(each, incident=f"i-{n}") for n in (1, 2, 3) for each in life[:n]]
    Outbox(path).add(alerts, "a state that is wrecked")
    outbox = Outbox(path, mend)
    incidents = read_state(outbox.state, outbox.salvaged).incidents
    assert [(each.id, each.confirmed) for each in incidents] == [("i-1", False), ("i-2", True)]


def places_in(value, place=()):
    yield place
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places_in(value[key], (*place, key))


def test_one_invalid_field_costs_no_incident():
    for *path, key in list(places_in(STATE))[1:]:
        if key == "incidents" or path == ["incidents"]:
            continue
        holder = state = json.loads(json.dumps(STATE))
        for step in path:
            holder = holder[step]
        holder[key] = [[]]
        reading = mend(json.dumps(state).encode())
        memory = read_state(reading.value)
        assert len(memory.incidents) == 3, (path, key)
        assert key == "id" or [each.id for each in memory.incidents] == INCIDENTS
        assert reading.condition == "damaged" or key in ("up_and_moving", "certain")
        assert "wait" in [*path, key] or memory.wait.still_s > 36


def test_one_invalid_zone_costs_no_other_setting(tmp_path):
    path = state_folder(tmp_path) / "settings.json"
    path.write_text(path.read_text().replace("[0.85,0.7]", "[8.5,0.7]"))
    in_force = READERS["settings.json"](tmp_path)
    assert ([zone.name for zone in in_force.zones], in_force.fall_threshold) == (["Bathroom"], 0.5)
    assert faults(tmp_path) == ["damaged_state"]


def from_a_newer_release(folder, what):
    if what.endswith(".json"):
        (folder / what).write_text(
            (folder / what).read_text().replace('"version":1', '"version":2')
        )
        return folder / what
    with closing(sqlite3.connect(folder / "outbox.sqlite")) as database, database:
        if what == "state":
            database.execute("UPDATE state SET document = ?", (json.dumps(STATE | {"version": 2}),))
        else:
            database.execute("PRAGMA user_version = 2")
    return folder / "outbox.sqlite"


@pytest.mark.parametrize("what", ["state", "database", "settings.json", "setup-token.json"])
def test_a_newer_file_is_read_and_never_written(tmp_path, in_use, what):
    path = from_a_newer_release(state_folder(tmp_path), what)
    before = path.read_bytes()
    assert READERS[path.name](tmp_path) == in_use[1][path.name]
    Outbox(tmp_path / "outbox.sqlite", mend).add([alert := outgoing()])
    RemoteChanges(RemoteSettings(), tmp_path / "settings.json").change({"confirm_after_s": 42})

    assert list(Outbox(tmp_path / "outbox.sqlite", mend))[-1] == alert
    assert READERS["settings.json"](tmp_path).confirm_after_s == 42
    assert (path.read_bytes(), faults(tmp_path)) == (before, ["newer_state"])


def test_a_locked_outbox_is_read_and_written_once_it_is_free(tmp_path):
    path = state_folder(tmp_path) / "outbox.sqlite"
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        outbox = Outbox(path, mend)
        outbox.add([alert := outgoing()])
        assert "locked" in outbox.problem
    outbox.store()
    assert outbox.on_disk
    reopened = Outbox(path, mend)
    assert [each.id for each in read_state(reopened.state).incidents] == INCIDENTS
    assert (len(reopened), list(reopened)[-1]) == (2, alert)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(["alert", "harm", "restart", "dismiss"]), st.randoms())))
def test_over_any_life_each_alert_is_kept_or_a_fault_is_showing(steps):
    with tempfile.TemporaryDirectory() as name:
        path = state_folder(folder := Path(name)) / "outbox.sqlite"
        outbox = Outbox(path, mend)
        for step, chance in steps:
            showing = faults(folder)
            if step == "alert":
                outbox.add([outgoing(incident="i-1")])
                assert outbox.on_disk
            elif step == "harm" and path.stat().st_size > SECTOR:
                harm(path, random.Random(chance.random()))
            elif step == "restart":
                before, outbox = list(outbox), Outbox(path, mend)
                assert list(outbox) == before or faults(folder)
            elif step == "dismiss":
                notices.dismiss(folder)
                showing = []
                assert not faults(folder)
            assert set(showing) <= set(faults(folder))
