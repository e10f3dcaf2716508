"""Seeded harm to each stored file: one bad copy loses nothing, and two are told."""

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

from penumbra.care import Moment
from penumbra.care.entry import Care
from penumbra.contract.topics import encode
from penumbra.daemon import wall_clock
from penumbra.daemon.state_reader import read_state
from penumbra.learning.store import lessons_file
from penumbra.link.outbox import Outbox
from penumbra.settings import RemoteSettings
from penumbra.settings.changes import RemoteChanges
from penumbra.setup_page.address import lasting_token
from penumbra.stored import notices
from tests.support.outgoing import outgoing
from tests.support.released import D950C0E, STATE_FILES, V1, state_folder

SECTOR = 512
SWEEP = int(os.environ.get("SWEEP", 40))
STATE = json.loads((V1 / "state.json").read_text())
INCIDENTS = [each["id"] for each in STATE["incidents"]]


def read_outbox(folder):
    outbox = Outbox(folder / "outbox.sqlite", read_state)
    memory = read_state(outbox.state)
    care = Care(RemoteSettings(), memory, memory.mode.resumed())
    care.step(Moment(1000))
    assert all(each.id in memory.notes for each in memory.incidents)
    outbox.add([probe := outgoing()])
    outbox.remove(probe.id)
    assert outbox.on_disk
    return [encode(entry.event) for entry in outbox], memory


def read_lessons(path):
    return [(e.id, e.time, e.quantised.tobytes()) for e in lessons_file(path).load() or ()]


READERS = {
    "outbox.sqlite": read_outbox,
    "settings.json": lambda f: RemoteChanges(RemoteSettings(), f / "settings.json").in_force,
    "lessons.npz": lambda folder: read_lessons(folder / "lessons.npz"),
    "alarms.npz": lambda folder: read_lessons(folder / "alarms.npz"),
    "setup-token.json": lasting_token,
}


@pytest.fixture(scope="module")
def in_use(tmp_path_factory):
    """A released node's folder, after this release has run in it."""
    folder = state_folder(tmp_path_factory.mktemp("state"))
    lessons_file(folder / "alarms.npz").save(lessons_file(folder / "lessons.npz").peek())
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


@pytest.mark.parametrize("copy", ["", ".spare"])
@pytest.mark.parametrize("name", READERS)
def test_no_harm_to_one_copy_loses_anything(tmp_path, in_use, name, copy):
    original, whole = in_use
    told = 0
    for seed in range(SWEEP):
        folder = Path(shutil.copytree(original, tmp_path / str(seed)))
        wreck = harm(folder / f"{name}{copy}", random.Random(seed))
        assert READERS[name](folder) == whole[name], seed
        if raised := faults(folder):
            told += 1
            assert raised == ["damaged_state"], seed
            assert any(each.read_bytes() == wreck for each in folder.glob("*.damaged")), seed
        assert (READERS[name](folder), faults(folder)) == (whole[name], raised), seed
        notices.dismiss(folder)
        assert (READERS[name](folder), faults(folder)) == (whole[name], []), seed
        shutil.rmtree(folder)
    assert told > SWEEP / 2


@pytest.mark.parametrize("name", READERS)
def test_no_harm_to_both_copies_loses_anything_untold(tmp_path, in_use, name):
    original, whole = in_use
    lost = 0
    for seed in range(SWEEP):
        folder, chance = Path(shutil.copytree(original, tmp_path / str(seed))), random.Random(seed)
        harm(folder / name, chance)
        harm(folder / f"{name}.spare", chance)
        found, raised = READERS[name](folder), faults(folder)
        if found != whole[name]:
            lost += 1
            assert raised == ["lost_state"] * (name == "outbox.sqlite") + ["damaged_state"], seed
        assert (READERS[name](folder), faults(folder)) == (found, raised), seed
        shutil.rmtree(folder)
    assert lost > SWEEP / 4


@pytest.mark.parametrize("name", STATE_FILES)
def test_no_harm_to_a_first_release_file_stops_a_start(tmp_path, monkeypatch, name):
    """They have no checksum and no spare, so a changed digit can pass unnoticed."""
    monkeypatch.setattr(wall_clock, "rfc_3339", lambda: "2026-07-02T03:14:00.000+00:00")
    for seed in range(SWEEP // 2):
        folder = state_folder(tmp_path / str(seed))
        harm(folder / name, random.Random(seed))
        assert READERS[name](folder) == READERS[name](folder), seed
        shutil.rmtree(folder)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("settings.json", b'"value":20.0', b'"value":21.0'),
        ("outbox.sqlite", b'"acknowledged":true', b'"acknowledged":null'),
        ("outbox.sqlite", b'"time_trusted":false', b'"time_trusted":true '),
        ("outbox.sqlite", b'"t": 55.0', b'"t": 56.0'),
    ],
)
def test_the_checksums_of_version_1_are_still_compared(tmp_path, name, before, after):
    content = (D950C0E / "node" / name).read_bytes()
    assert before in content
    (tmp_path / name).write_bytes(content.replace(before, after))
    READERS[name](tmp_path)
    assert "damaged_state" in faults(tmp_path)


def test_a_damaged_table_definition_is_found_before_it_spoils_a_write(tmp_path):
    Outbox(path := tmp_path / "outbox.sqlite")
    path.write_bytes(path.read_bytes().replace(b"only INTEGER PRIMARY", b"only INTEGEQ PRIMARY"))
    Outbox(path)
    assert faults(tmp_path) == ["damaged_state"]


def test_an_outbox_that_has_vanished_comes_back_from_its_spare(tmp_path, in_use):
    original, whole = in_use
    folder = Path(shutil.copytree(original, tmp_path / "state"))
    (folder / "outbox.sqlite").unlink()
    assert (read_outbox(folder), faults(folder)) == (whole["outbox.sqlite"], ["damaged_state"])


def test_a_spare_that_a_power_cut_left_behind_is_brought_up_to_date_without_a_fault(tmp_path):
    path, spare = tmp_path / "outbox.sqlite", tmp_path / "outbox.sqlite.spare"
    outbox = Outbox(path)
    outbox.add([sent := outgoing()], "before")
    behind = spare.read_bytes()
    outbox.remove(sent.id)
    outbox.add([waiting := outgoing()], "after")
    spare.write_bytes(behind)
    assert (list(Outbox(path)), faults(tmp_path)) == ([waiting], [])
    path.write_bytes(b"")
    assert (list(reopened := Outbox(path)), reopened.state) == ([waiting], "after")


@pytest.mark.parametrize("name", ["outbox.sqlite", "settings.json"])
def test_a_newer_releases_file_is_kept_and_told(tmp_path, in_use, name):
    folder = Path(shutil.copytree(in_use[0], tmp_path / "state"))
    for path in folder.glob(f"{name}*"):
        if name == "settings.json":
            path.write_text(path.read_text().replace('"version":2', '"version":3'))
        else:
            with closing(sqlite3.connect(path)) as database:
                database.execute("PRAGMA user_version = 3")
    newer = (folder / name).read_bytes()
    READERS[name](folder)
    assert "damaged_state" in faults(folder)
    assert newer in [each.read_bytes() for each in folder.glob("*.damaged")]


def test_a_locked_outbox_is_read_and_written_once_it_is_free(tmp_path):
    path = state_folder(tmp_path) / "outbox.sqlite"
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        outbox = Outbox(path, read_state)
        outbox.add([alert := outgoing()])
        assert "locked" in outbox.problem
    outbox.store()
    assert outbox.on_disk
    reopened = Outbox(path, read_state)
    assert [each.id for each in read_state(reopened.state).incidents] == INCIDENTS
    assert (len(reopened), list(reopened)[-1]) == (2, alert)


STEPS = ["alert", "harm", "harm the spare", "restart", "dismiss"]


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(STEPS), st.randoms())))
def test_over_any_life_each_alert_is_kept_or_a_carer_is_asked_to_check(steps):
    with tempfile.TemporaryDirectory() as name:
        path = state_folder(folder := Path(name)) / "outbox.sqlite"
        outbox, spare = Outbox(path, read_state), folder / "outbox.sqlite.spare"
        for step, chance in steps:
            showing = faults(folder)
            if step == "alert":
                outbox.add([outgoing(incident="i-1")])
                assert outbox.on_disk
            elif step == "harm" and path.stat().st_size > SECTOR:
                harm(path, random.Random(chance.random()))
            elif step == "harm the spare" and spare.stat().st_size > SECTOR:
                harm(spare, random.Random(chance.random()))
            elif step == "restart":
                before, outbox = list(outbox), Outbox(path, read_state)
                assert list(outbox) == before or "lost_state" in faults(folder)
            elif step == "dismiss":
                notices.dismiss(folder)
                showing = []
                assert not faults(folder)
            assert set(showing) <= set(faults(folder))
