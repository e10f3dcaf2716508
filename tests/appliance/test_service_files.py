import configparser
import os
import re
import subprocess
from pathlib import Path

import pytest

from penumbra.settings import Settings, load_settings
from penumbra.system import installation

SYSTEMD = Path(__file__).parents[2] / "systemd"
UNIT = SYSTEMD / "penumbra@.service"


def analyze(*arguments):
    return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)


def test_systemd_finds_no_fault_in_the_unit(tmp_path):
    unit = tmp_path / UNIT.name
    unit.write_text(UNIT.read_text().replace("/opt/penumbra/current/bin/penumbra", "/bin/true"))
    result = analyze("verify", unit)
    assert result.returncode == 0
    assert "penumbra" not in result.stderr


def test_the_units_exposure_is_at_most_3():
    report = analyze("security", "--offline=true", UNIT).stdout
    assert float(re.search(r"exposure level for \S+: ([\d.]+)", report)[1]) <= 3


def test_the_unit_neither_gives_up_nor_dumps_frames_nor_hides_the_camera():
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(UNIT)
    service = unit["Service"]
    assert (unit["Unit"]["StartLimitIntervalSec"], service["Restart"]) == ("0", "always")
    assert (service["WatchdogSignal"], service["LimitCORE"]) == ("SIGKILL", "0")
    assert not any(key in service for key in ("PrivateDevices", "ProtectClock", "PrivateTmp"))
    assert (
        f"{installation.CONFIG}/%i.toml --state-dir {installation.STATE}/%i" in service["ExecStart"]
    )


def test_the_commented_settings_are_real_and_show_the_defaults(tmp_path):
    text = (SYSTEMD / "camera.toml").read_text().replace("@NODE@", "flat")
    (tmp_path / "a.toml").write_text(re.sub(r"(?m)^#(?=\w)", "", text))
    settings = load_settings(tmp_path / "a.toml")
    assert len(settings.model_fields_set) > 10
    for key in settings.model_fields_set - {"node"}:
        assert Settings.model_fields[key].default in (None, getattr(settings, key))


def test_the_scripts_pass_shellcheck():
    scripts = [*SYSTEMD.parent.glob("[sc]*/*.sh"), *SYSTEMD.parent.glob("container/*")]
    subprocess.run(["shellcheck", "-x", *scripts], cwd=SYSTEMD.parent, check=True)


@pytest.mark.parametrize(
    ("bits", "name", "cause"), [(32, "", "64-bit"), (64, "../x", "CAMERA"), (64, "hall", "sudo")]
)
def test_the_installer_refuses_in_one_line(tmp_path, bits, name, cause):
    # It is always told that it is not root, so that it can never go on to install here.
    for program, answer in [("getconf", bits), ("id", 1000)]:
        (tmp_path / program).write_text(f"#!/bin/sh\necho {answer}\n")
        (tmp_path / program).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.defpath}", "CAMERA": name}
    result = subprocess.run(
        [SYSTEMD / "install.sh"], capture_output=True, text=True, env=environment
    )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert cause in result.stderr


def test_the_installer_shows_its_help_without_root(tmp_path):
    (tmp_path / "id").write_text("#!/bin/sh\necho 1000\n")
    (tmp_path / "id").chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.defpath}"}
    usage = subprocess.check_output([SYSTEMD / "install.sh", "-h"], text=True, env=environment)
    assert "penumbra setup" in usage
