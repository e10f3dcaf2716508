"""`make install` in a throw-away Debian 12 on x86-64."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.appliance.debian_root import DebianRoot

pytestmark = [
    pytest.mark.extended,
    pytest.mark.timeout(5400),
    pytest.mark.skipif(os.geteuid() != 0, reason="debootstrap and chroot need root"),
]

DRILL = Path(__file__).with_name("boot_drill.sh").read_text()
CURRENT = "readlink /opt/penumbra/current"

# Later installs find their dependencies in place, which saves minutes.
SHARE_DEPENDENCIES = """
cp -al /opt/penumbra/current/lib/python3.11/site-packages /dependencies
rm -r /dependencies/{penumbra*,pip*,setuptools*}
echo 'import sys; sys.path.append("/dependencies")' > /etc/python3.11/sitecustomize.py
"""
FIT_OUT_THE_GUEST = """
echo 127.0.0.1 localhost > /etc/hosts
echo vivid > /etc/modules-load.d/camera.conf
echo 'options vivid node_types=0x1 num_inputs=1 input_types=0' > /etc/modprobe.d/camera.conf
dd if=/dev/urandom of=/swap bs=1M count=32; chmod 600 /swap; mkswap /swap
echo '/swap none swap sw' > /etc/fstab
cat > /etc/penumbra/main.toml <<END
node = "flat"
source = "/dev/v4l/by-path/platform-vivid.0-video-index0"
broker = "mqtt://127.0.0.1"
camera_width = 320
camera_fps = 5
END
cat >> /etc/penumbra/hall.toml <<END
source = "rtsp://127.0.0.1:554/unplugged"
setup_port = 8090
broker = "mqtt://127.0.0.1"
END
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = DebianRoot(tmp_path_factory.mktemp("debian") / "root")
    print(root.shell("make -C /src install"))
    root.shell(SHARE_DEPENDENCIES)
    yield root
    shutil.rmtree(root.path)


def test_a_first_install_makes_a_user_a_private_config_and_an_enabled_unit(root):
    assert "video" in root.shell("id penumbra")
    assert root.shell("stat -c '%U %G %a' /etc/penumbra/main.toml") == "root penumbra 640\n"
    assert root.shell("systemctl is-enabled penumbra") == "enabled\n"
    assert root.shell("systemd-analyze verify penumbra.service penumbra@hall.service") == ""
    assert "No camera is set" in root.shell("penumbra doctor --only settings", status=1)
    status = ["git", "-C", root / "src", "status", "--porcelain", "--ignored"]
    assert subprocess.check_output(status) == b""


def test_doctor_sees_what_the_service_may_not_read(root):
    root.shell(
        "cd /etc/penumbra; echo sesame > secret; chmod 600 secret;"
        """echo 'source = "rtsp://me@127.0.0.1"\ncamera_password_file = "secret"' > try.toml"""
    )
    doctor = "penumbra doctor --config /etc/penumbra/try.toml --only settings"
    assert "Permission denied" in root.shell(doctor, status=1)
    root.shell(f"chmod 640 /etc/penumbra/secret; {doctor}; rm /etc/penumbra/try.toml")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        ("echo broken > firmware/entropy.c", "The build failed"),
        ("export PENUMBRA_ENCODER_DIR=/empty ENCODER_FROM=/src", "cannot be fetched"),
        ("truncate -s 99 edge/penumbra/recognition/*.onnx", "fails its checks"),
        ("sed -i s/camera_focus_m:/focus:/ edge/penumbra/capture/settings.py", "cannot use"),
    ],
)
def test_an_upgrade_that_fails_its_checks_changes_nothing(root, spoil, cause):
    (root / "etc/penumbra/main.toml").write_text('source = "/dev/video0"\ncamera_focus_m = 2')
    look = f"{CURRENT}; ls /opt/penumbra/releases; penumbra doctor --only settings --only model"
    before = root.shell(look)
    upgrade = f"rm -rf /next; cp -r /src /next; cd /next; {spoil}; make install"
    assert cause in root.shell(upgrade, status=2)
    assert root.shell(look) == before


def test_settings_and_state_outlast_an_upgrade_a_removal_and_a_new_card(root):
    root.shell("echo '# mine' >> /etc/penumbra/main.toml; echo kept > /var/lib/penumbra/main/note")
    read = "setpriv --reuid=penumbra --regid=penumbra --init-groups cat"
    look = f"{read} /etc/penumbra/main.toml /var/lib/penumbra/main/note"
    mine, release = root.shell(look), root.shell(CURRENT)

    root.shell("make -C /src install CAMERA=hall")
    assert root.shell(CURRENT) != release
    assert root.shell(f"{look}; systemctl is-enabled penumbra@hall") == f"{mine}enabled\n"

    root.shell("penumbra backup /card.zip; make -C /src uninstall")
    assert root.shell("find /opt /usr/local/bin /etc/systemd -name 'penumbra*'") == ""
    assert root.shell(look) == mine

    root.shell("make -C /src uninstall PURGE=1; ! id penumbra")
    assert root.shell("find /etc /var/lib -name 'penumbra*'") == ""

    root.shell("useradd --system takes-the-number; make -C /src install")
    advice = root.shell("penumbra restore /card.zip")
    assert "systemctl enable --now penumbra@hall penumbra\n" in advice
    assert root.shell(look) == mine


def test_under_real_systemd(root, tmp_path):
    root.shell("cp /src/tests/appliance/copy_build.sh /src/systemd/build.sh")
    root.shell("make -C /src install CAMERA=hall")
    root.shell(FIT_OUT_THE_GUEST)
    console = root.boot(DRILL, tmp_path / "console")
    print(console)
    assert "the drill is over" in console
    assert console.count("passed: ") == DRILL.count("\nexpect ")
