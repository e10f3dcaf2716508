import fcntl
import json
import os
import zipfile

import numpy as np
import pytest

from penumbra.common.errors import InputError
from penumbra.daemon.saved_state import DatedMode, SavedState
from penumbra.daemon.state_folder import LESSONS, OUTBOX, REMOTE_SETTINGS, claim
from penumbra.daemon.state_reader import read_state
from penumbra.learning.lesson import Lesson
from penumbra.learning.store import lessons_file
from penumbra.link.outbox import Outbox, Outgoing
from penumbra.recognition.descriptor import LENGTH
from penumbra.settings import RemoteSettings
from penumbra.settings.changes import RemoteChanges
from penumbra.setup_page.address import lasting_token
from penumbra.system.backup import replaced_copies, restore_backup, write_backup
from tests.support.node import penumbra
from tests.support.released import D950C0E

ALERT = {"id": "e-1", "event_type": "fall_confirmed"}
CALIBRATION = {
    "motion_sensitivity": 0.3,
    "person_size": {"far_row": 0.5, "far_height": 0.3, "near_row": 0.9, "near_height": 0.6},
    "zones": [{"name": "bed", "kind": "rest", "polygon": [[0, 0], [0.5, 0], [0.5, 0.5]]}],
}


def card(folder):
    return {"config": folder / "etc", "state": folder / "var"}


def flags(folders):
    return "--config-dir", folders["config"], "--state-dir", folders["state"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def old(tmp_path):
    folders = card(tmp_path / "old")
    (folders["state"] / "main").mkdir(parents=True)
    folders["config"].mkdir()
    (folders["config"] / "main.toml").write_text(
        'broker_password_file = "wächter"\nbroker_ca_file = "../ca.pem"'
    )
    (folders["config"] / "wächter").write_text("secret")
    Outbox(folders["state"] / "main" / OUTBOX).add([Outgoing(ALERT)], "incidents")
    return folders


@pytest.fixture
def archive(tmp_path, old):
    write_backup(tmp_path / "node.zip", old)
    return tmp_path / "node.zip"


def test_a_running_node_moves_to_a_new_card_with_its_waiting_alert(tmp_path, old):
    new = card(tmp_path / "new")
    with claim(old["state"] / "main"):
        saved = penumbra("backup", tmp_path / "a.zip", *flags(old))
    assert saved.returncode == 0
    assert saved.stderr.strip().endswith(f": {tmp_path}/old/ca.pem")
    assert (tmp_path / "a.zip").stat().st_mode & 0o777 == 0o600

    assert penumbra("restore", tmp_path / "a.zip", *flags(new)).returncode == 0
    outbox = Outbox(new["state"] / "main" / OUTBOX)
    assert ([entry.event for entry in outbox], outbox.state) == ([ALERT], "incidents")
    assert (new["config"] / "wächter").read_text() == "secret"
    assert (new["config"] / "wächter").stat().st_mode & 0o007 == 0


def test_lessons_calibration_presence_mode_and_the_pages_address_move_too(tmp_path, old):
    new = card(tmp_path / "new")
    before, after = old["state"] / "main", new["state"] / "main"
    lesson = Lesson.of("false_alarm", "2026-03-02T03:14:07Z", [np.full(LENGTH, 0.1)], "i-1")
    lessons_file(before / LESSONS).save([lesson])
    RemoteChanges(RemoteSettings(), before / REMOTE_SETTINGS).change(CALIBRATION)
    memory = SavedState(
        wait={"place": {"state": "resting", "zone": "bed"}}, mode=DatedMode(name="away"), moved=True
    )
    Outbox(before / OUTBOX).add([], memory.model_dump_json())
    token = lasting_token(before)

    write_backup(tmp_path / "a.zip", old)
    restore_backup(tmp_path / "a.zip", new)

    [moved] = lessons_file(after / LESSONS).load()
    assert (moved.id, moved.quantised.tolist()) == ("i-1", lesson.quantised.tolist())
    in_force = RemoteChanges(RemoteSettings(), after / REMOTE_SETTINGS).in_force
    assert in_force == RemoteSettings(**CALIBRATION)
    assert read_state(Outbox(after / OUTBOX).state) == memory
    assert lasting_token(after) == token


def test_what_a_restore_replaces_is_kept_and_stays_out_of_later_backups(archive, old):
    (old["config"] / "main.toml").write_text("edited since")
    restore_backup(archive, old)
    restore_backup(archive, old)
    kept = [path.read_text() for path in old["config"].glob(".before-restore-*/main.toml")]
    assert "edited since" in kept
    assert write_backup(archive, old) == 4


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_restored_files_go_to_the_new_cards_user(tmp_path, archive):
    new = card(tmp_path)
    new["state"].mkdir()
    os.chown(new["state"], 4321, 4322)
    restore_backup(archive, new)
    owners = {(path.stat().st_uid, path.stat().st_gid) for path in new["state"].rglob("*")}
    assert owners == {(4321, 4322)}


def test_a_running_node_is_not_restored_over(archive, old):
    with claim(old["state"] / "main"), pytest.raises(InputError, match="is running"):
        restore_backup(archive, old)


def test_a_running_hub_is_not_restored_over(archive, old):
    """It locks its folder."""
    descriptor = os.open(old["state"] / "main", os.O_RDONLY)
    fcntl.flock(descriptor, fcntl.LOCK_EX)
    with pytest.raises(InputError, match="is running"):
        restore_backup(archive, old)
    os.close(descriptor)


def with_member(name, content):
    def spoil(archive):
        with zipfile.ZipFile(archive) as zipped:
            members = {each: zipped.read(each) for each in zipped.namelist()}
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
            for each, data in (members | {name: content()}).items():
                zipped.writestr(each, data)

    return spoil


def flip_a_bit(archive):
    content = bytearray(archive.read_bytes())
    content[content.index(OUTBOX.encode()) + 60] ^= 1
    archive.write_bytes(content)


NEWER = json.dumps({"format": 2, "host": "pi"})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda archive: archive.write_bytes(b""), "not a backup"),
        (lambda archive: archive.write_bytes(archive.read_bytes()[:-200]), "damaged"),
        (flip_a_bit, "damaged"),
        (with_member("config/../elsewhere", bytes), "not a backup"),
        (with_member("config/main.toml/inside", bytes), "not a backup"),
        (with_member("penumbra-backup.json", lambda: NEWER), "newer"),
        (with_member("state/large", lambda: bytes(257 << 20)), "over 256 MB"),
    ],
)
def test_a_bad_backup_changes_nothing(tmp_path, archive, old, spoil, cause):
    spoil(archive)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=cause):
        restore_backup(archive, old)
    assert contents(tmp_path) == before


def test_a_backup_overwrites_nothing_but_a_backup(old):
    with pytest.raises(InputError, match="not a backup"):
        write_backup(old["config"] / "wächter", old)
    assert (old["config"] / "wächter").read_text() == "secret"


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_a_wrong_path_is_one_line_that_names_it(tmp_path, old, command):
    result = penumbra(command, tmp_path / "no" / "a.zip", *flags(old))
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert f"{tmp_path}/no" in result.stderr


def test_an_empty_backup_is_refused(tmp_path):
    with pytest.raises(InputError, match="nothing in"):
        write_backup(tmp_path / "a.zip", card(tmp_path))


def modes(folder):
    return {
        str(each.relative_to(folder)): each.stat().st_mode & 0o7777 for each in folder.rglob("*")
    }


def test_a_restore_opens_no_file_to_more_users_and_keeps_a_program_runnable(tmp_path, old):
    wanted = {"main.toml": 0o640, "wächter": 0o600, "broker/authority.pem": 0o600, "sms": 0o750}
    (old["config"] / "broker").mkdir()
    for name, mode in wanted.items():
        (old["config"] / name).touch()
        (old["config"] / name).chmod(mode)
    write_backup(tmp_path / "a.zip", old)
    (new := card(tmp_path))["config"].mkdir()
    new["config"].chmod(0o2750)
    restore_backup(tmp_path / "a.zip", new)
    assert modes(new["config"]) == wanted | {"broker": 0o2750}
    assert modes(new["state"])[f"main/{OUTBOX}"] == 0o600


def test_a_backup_that_noted_no_modes_keeps_the_authoritys_key_private(tmp_path):
    restore_backup(D950C0E / "backup.zip", new := card(tmp_path))
    found = modes(new["config"])
    assert (found["broker/authority.pem"], found["hub/hub.ntfy-token"]) == (0o600, 0o640)


def test_whatever_the_hub_needs_from_elsewhere_is_named_at_both_ends(tmp_path, old):
    (old["config"] / "hub").mkdir()
    (old["config"] / "hub/hub.toml").write_text(
        f'state_dir = "{tmp_path}/history"\nbroker_password_file = "../wächter"\n'
        f'[[contacts]]\nntfy_token_file = "{tmp_path}/token"\n'
        '[dead_mans_switch]\nntfy_token_file = "../../switch"'
    )
    expected = [f"{tmp_path}/{name}" for name in ("history", "old/ca.pem", "old/switch", "token")]
    for command in ("backup", "restore"):
        said = penumbra(command, tmp_path / "a.zip", *flags(old)).stderr
        assert [line.rpartition(": ")[2] for line in said.splitlines()] == expected


def test_each_copy_that_a_restore_kept_can_be_found(archive, old):
    for _ in range(2):
        restore_backup(archive, old)
    copies = [each / OUTBOX for each in replaced_copies(old["state"] / "main")]
    assert {*copies, old["state"] / "main" / OUTBOX} == set(old["state"].rglob(OUTBOX))
    assert len(copies) == 2
