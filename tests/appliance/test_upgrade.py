"""The installer's switch between releases, in a folder. Only systemd is stood in for."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from penumbra.link.outbox import Outbox
from penumbra.stored import notices
from penumbra.vision.pretrained.installed import models_folder
from tests.support.released import D950C0E

SWITCH = Path(__file__).parents[2] / "systemd/switch.sh"
LAYOUT = f"""
set -euo pipefail
PREFIX=$PWD UNITS=$PWD/units STATE=$PWD/state COMMAND=$PWD/penumbra
previous=$PWD/old release=$PWD/new units=(penumbra.service) stage=building
refuse() {{ echo "$*" >&2; exit 2; }}
systemd_is_running() {{ true; }}
sync() {{ true; }}
source {SWITCH}
trap undo_if_unfinished EXIT
"""


@pytest.fixture
def board(tmp_path):
    for name in ("old", "new"):
        (tmp_path / name / "units").mkdir(parents=True)
        (tmp_path / name / "units/penumbra.service").write_text(name)
        (tmp_path / name / "bin").mkdir()
        (program := tmp_path / name / "bin/penumbra").write_text(
            f"#!/bin/sh\nexport PENUMBRA_ENCODER_DIR={tmp_path / name}/share/penumbra\n"
            f'exec {sys.executable} -m penumbra "$@"\n'
        )
        program.chmod(0o755)
    (tmp_path / "units").mkdir()
    (tmp_path / "current").symlink_to(tmp_path / "old")
    return tmp_path


def run(board, script):
    # An empty folder for the weights is a download that fails.
    environment = os.environ | {"ENCODER_FROM": str(board / "units")}
    command = ["bash", "-c", LAYOUT + script]
    return subprocess.run(command, cwd=board, env=environment, capture_output=True, text=True)


def test_a_failed_upgrade_goes_back_with_its_open_incidents_and_waiting_alerts(board):
    state = Path(shutil.copytree(D950C0E / "node", board / "state/main"))
    before = Outbox(Path(shutil.copy(state / "outbox.sqlite", board)))
    result = run(
        board,
        """systemctl() {
            echo "$1 $(cat units/penumbra.service)" >> log
            if [ "$1 $(cat units/penumbra.service)" = "restart new" ]; then
                echo a later format | tee state/main/outbox.sqlite{,.spare} state/main/settings.json
                return 1
            fi
        }
        touch units/penumbra.service
        upgrade_running_units""",
    )
    assert (result.returncode, "going back" in result.stderr) == (2, True)
    assert (board / "log").read_text().splitlines()[-1] == "restart old"
    assert ((board / "current").resolve().name, (board / "new").exists()) == ("old", False)
    assert not (state / "outbox.sqlite.spare").exists()
    assert (state / "settings.json").read_bytes() == (D950C0E / "node/settings.json").read_bytes()
    after = Outbox(state / "outbox.sqlite")
    assert (list(after), after.state, notices.faults_in(state)) == (list(before), before.state, [])
    assert len(after) == 1


@pytest.mark.parametrize(("had", "status"), [("*", 0), ("dinov2*", 2), ("nothing", 2)])
def test_without_a_download_it_keeps_the_old_models_or_changes_nothing(board, had, status):
    (old := board / "old/share/penumbra").mkdir(parents=True)
    for path in models_folder().glob(had):
        (old / path.name).symlink_to(path)
    result = run(board, 'add_models; ln -sfn "$release" current')
    assert result.returncode == status, result.stderr
    if status:
        assert "nothing was changed" in result.stderr
        assert not (board / "new").exists()
    else:
        assert all((board / "new/share/penumbra" / each.name).exists() for each in old.iterdir())
