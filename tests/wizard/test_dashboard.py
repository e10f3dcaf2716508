"""The dashboard's address and first login, and the folder that root shares with the service."""

import os
import re
from contextlib import closing

import pytest

from penumbra.hub.accounts import Accounts, is_password_of
from penumbra.hub.database import connect
from penumbra.hub.settings import load_hub_settings
from penumbra.system import installation
from penumbra.system.backup import write_backup
from tests.support.boards import Script
from tests.wizard.conftest import FIRST


@pytest.fixture
def accounts(board):
    with closing(connect(board.path(installation.HUB_STATE))) as connection:
        yield Accounts(connection)


def login_shown(board):
    found = re.search(r"Name: (.+)\n  Password: (\S+)", board.script.text)
    return found and found.groups()


def test_the_first_login_is_made_once_and_a_lost_password_is_replaced(board, accounts):
    assert board.setup(f"--first-board {FIRST} --no-input") == 0
    name, password = login_shown(board)
    ann = accounts.find(name)
    assert (ann.name, ann.role, is_password_of(ann, password)) == ("Ann", "manager", True)
    assert re.fullmatch(r"https://\S+\.local:8090/", board.script.links[-1])
    assert board.hub.parent.stat().st_mode & 0o777 == 0o770

    # As a manager leaves it.
    text = board.hub.read_text().replace('"Ann"', '"Anne"').replace("Bedroom", "Study")
    board.hub.write_text(text := f'language = "it"\nphone = "0123"\n{text}')
    for script in (Script(), Script(*[""] * 8)):
        assert board.setup(script=script) == 0
        assert (login_shown(board), accounts.all(), board.hub.read_text()) == (None, [ann], text)
        assert "--manager NAME" in script.text

    assert board.setup("--manager ann") == 0
    assert is_password_of(accounts.find("Ann"), login_shown(board)[1])
    assert login_shown(board)[1] != password


def test_an_earlier_login_and_a_chosen_address_stay(board, accounts):
    accounts.add("Ann", "her own password")
    before = accounts.find("Ann")
    board.setup(f"--first-board {FIRST} --no-dashboard")
    assert (login_shown(board)[0], accounts.find("Ann")) == ("manager", before)
    board.setup()
    assert load_hub_settings(board.hub).address.is_loopback
    assert "--dashboard" in board.script.text
    board.setup("--dashboard")
    assert load_hub_settings(board.hub).address.is_unspecified


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make another user's link")
def test_a_backup_leaves_out_a_link_that_the_service_made(tmp_path):
    (folder := tmp_path / "hub").mkdir()
    (tmp_path / "secret").write_text("root's")
    for name, owner in [("by-root", 0), ("by-the-service", 999)]:
        (folder / name).symlink_to(tmp_path / "secret")
        os.lchown(folder / name, owner, owner)
    assert write_backup(tmp_path / "backup.zip", {"config": folder}) == 1
