"""`make install` and `penumbra setup` in a throw-away Debian 12 on x86-64, under real systemd."""

import os
import shutil
from pathlib import Path

import pytest

from tests.appliance.debian_root import DebianRoot
from tests.support.ntfy import tool

pytestmark = [
    pytest.mark.extended,
    pytest.mark.timeout(3600),
    pytest.mark.skipif(os.geteuid() != 0, reason="debootstrap and chroot need root"),
]

# The installer runs before the boot, when there is no camera for it to find.
FIT_OUT_THE_GUEST = """
echo board > /etc/hostname
echo 127.0.0.1 localhost board board.local > /etc/hosts
echo vivid > /etc/modules-load.d/camera.conf
echo 'options vivid n_devs=2 node_types=0x1,0x1 num_inputs=1,1 input_types=0,0' \
    > /etc/modprobe.d/camera.conf
# Both are on one platform device, and so would share one link.
echo 'ATTR{name}=="vivid-001-vid-cap", SYMLINK="v4l/by-path/platform-vivid.1-video-index0"' \
    > /etc/udev/rules.d/99-camera.rules
camera=/dev/v4l/by-path/platform-vivid.0-video-index0
sed -i "s|^#source = .*|source = '$camera'|" /etc/penumbra/main.toml
sed -i "s|^node = .*|node = 'board'|" /etc/penumbra/main.toml
printf 'camera_width = 320\\ncamera_fps = 5\\n' > /etc/penumbra/hall.toml
"""
DRILL = """
python3 /src/tests/appliance/setup_drill.py 2>&1 ||
    journalctl --no-pager -u 'penumbra*' -u mosquitto
sleep 2
"""


def test_from_a_fresh_system_to_an_acknowledged_alert(tmp_path):
    root = DebianRoot(tmp_path / "root")
    root.shell("make -C /src install")
    shutil.copy(tool("ntfy"), root / "usr/local/bin")
    root.shell(FIT_OUT_THE_GUEST)
    console = root.boot(DRILL, tmp_path / "console")
    print(console)
    steps = Path(__file__).with_name("setup_drill.py").read_text().count('    passed("')
    assert console.count("passed: ") == steps
    shutil.rmtree(root.path)
