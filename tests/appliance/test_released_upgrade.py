"""A home that 0.2.0 installed and set up is upgraded, in a throw-away Debian 12 on x86-64."""

import os
import shutil
from pathlib import Path

import pytest

from tests.appliance.debian_root import DebianRoot
from tests.appliance.setup_drill import NTFY
from tests.support.ntfy import tool

pytestmark = [
    pytest.mark.extended,
    pytest.mark.timeout(5400),
    pytest.mark.skipif(os.geteuid() != 0, reason="debootstrap and chroot need root"),
]

RELEASED = "d950c0e"
# The camera is down, which spares the emulated processor.
SET_UP_THE_OLD = f"""
echo board > /etc/hostname; echo 127.0.0.1 localhost board board.local > /etc/hosts
make -C /old install
penumbra setup --first-board --source rtsp://127.0.0.1:554/unplugged --room Bedroom --no-page \
    --timezone Oslo --contact Ann --ntfy-server {NTFY}
"""
# In the guest, pip and the compiler would run under emulation, so the build is made beforehand.
BUILD_THE_NEW = """
mkdir -p /built/lib; cp -al /opt/penumbra/current/lib/python3.11 /built/lib  # spares pip minutes
rm -r /built/lib/python3.11/site-packages/penumbra*
/src/systemd/build.sh /built
cat > /src/systemd/build.sh <<'END'
#!/bin/bash -e
cp -al /built/. "$1"; sed -i "s|/built|$1|" "$1/bin/penumbra"
END
"""
DRILL = """
python3 /src/tests/appliance/upgrade_drill.py 2>&1 ||
    journalctl --no-pager -u 'penumbra*' -u mosquitto
sleep 2
"""
AS_SERVICE = "setpriv --reuid=penumbra --regid=penumbra --init-groups"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = DebianRoot(tmp_path_factory.mktemp("debian") / "root", old=RELEASED)
    root.shell(SET_UP_THE_OLD)
    root.shell(BUILD_THE_NEW)
    yield root
    shutil.rmtree(root.path)


def test_with_an_incident_open_under_real_systemd(root, tmp_path):
    shutil.copy(tool("ntfy"), root / "usr/local/bin")
    console = root.boot(DRILL, tmp_path / "console")
    print(console)
    steps = Path(__file__).with_name("upgrade_drill.py").read_text().count('    passed("')
    assert console.count("passed: ") == steps


def test_root_follows_no_link_in_the_folder_that_the_service_writes(root):
    root.shell("make -C /src install HUB=1; penumbra setup --contact Bo")
    hub, secret = "/etc/penumbra/hub", "# for root alone\n"
    assert root.shell(f"stat -c '%a %U' {hub} {hub}/hub.toml") == "2770 root\n640 penumbra\n"
    (root / "root/secret").write_text(secret)

    for name in ("hub.toml", "hub.own-password"):
        root.shell(f"cd {hub}; mv {name} kept; {AS_SERVICE} ln -s /root/secret {name}")
        assert "Permission denied" in root.shell("penumbra setup --contact Cy", status=2)
        root.shell("penumbra backup /card.zip; python3 -m zipfile -e /card.zip /card")
        root.shell("grep -r 'for root alone' /card", status=1)
        root.shell(f"cd {hub}; mv kept {name}")

    root.shell(f"cd {hub}; rm hub.toml; {AS_SERVICE} ln -s /root/made hub.toml")
    root.shell("make -C /src install HUB=1", status=2)
    assert not (root / "root/made").exists()
    assert (root / "root/secret").read_text() == secret
