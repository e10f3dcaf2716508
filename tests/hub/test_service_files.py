import re
import subprocess
from pathlib import Path

from penumbra.hub.settings import load_hub_settings
from penumbra.system import installation

SYSTEMD = Path(__file__).parents[2] / "systemd"
UNIT = SYSTEMD / "penumbra-hub.service"


def test_systemd_finds_the_unit_sound_and_hardened(tmp_path):
    assert f"hub --config {installation.HUB_CONFIG}\n" in UNIT.read_text()
    unit = tmp_path / UNIT.name
    unit.write_text(UNIT.read_text().replace("/opt/penumbra/current/bin/penumbra", "/bin/true"))
    verified, report = (
        subprocess.run(["systemd-analyze", *words, unit], capture_output=True, text=True)
        for words in (["verify"], ["security", "--offline=true"])
    )
    assert (verified.returncode, "penumbra" in verified.stderr) == (0, False)
    assert float(re.search(r"exposure level for \S+: ([\d.]+)", report.stdout)[1]) <= 2.5


def test_the_commented_settings_are_real(tmp_path):
    text = (SYSTEMD / "hub.toml").read_text()
    (tmp_path / "hub.toml").write_text(re.sub(r"(?m)^#(?=[\w[])", "", text))
    settings = load_hub_settings(tmp_path / "hub.toml")
    assert (settings.contacts[0].name, settings.dead_mans_switch is None) == ("First", False)
