"""A throw-away Debian, entered with chroot or booted in qemu. Needs root."""

import os
import subprocess
import sys
from pathlib import Path

import tomli

CHECKOUT = Path(__file__).parents[2]
PROJECT = tomli.loads((CHECKOUT / "pyproject.toml").read_text())
_BASE = Path(os.environ.get("DEBIAN_BASE", CHECKOUT / "build" / "bookworm"))
_PACKAGES = (
    "systemd,systemd-sysv,udev,kmod,make,mosquitto,mosquitto-clients,linux-image-amd64,procps"
)
ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/sbin:/usr/bin",
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": "/wheels",
}


def _run(*command):
    subprocess.run(command, check=True)


class DebianRoot:
    """Has no Python and no compiler. The checkout is in /src, and its dependencies in /wheels."""

    def __init__(self, path):
        self.path = path
        if not _BASE.exists():
            draft = _BASE.with_suffix(".new")
            _run("debootstrap", "--variant=minbase", f"--include={_PACKAGES}", "bookworm", draft)
            draft.rename(_BASE)
        _run("cp", "-a", _BASE, path)
        _run("git", "clone", "--quiet", CHECKOUT, path / "src")
        wanted = PROJECT["project"]["dependencies"] + PROJECT["build-system"]["requires"]
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
        _run(*download, "--python-version=3.11", "--dest", path / "wheels", *wanted)

    def __truediv__(self, name):
        return self.path / name

    def shell(self, script, status=0):
        """In namespaces of its own, so that no mount and no process outlives it."""
        enter = ["unshare", "--pid", "--fork", "--mount-proc=/proc", f"--root={self.path}"]
        result = subprocess.run(
            [*enter, "bash", "-ec", script],
            env=ENVIRONMENT,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert result.returncode == status, result.stdout
        return result.stdout

    def boot(self, script, console):
        """Runs `script` once systemd is up, then powers off. The guest has no network."""
        (self / "drill").write_text(script)
        (self / "etc/systemd/system/drill.service").write_text(
            "[Unit]\nAfter=multi-user.target\nSuccessAction=poweroff-force\n"
            "FailureAction=poweroff-force\n"
            "[Service]\nExecStart=/bin/bash /drill\nStandardOutput=file:/dev/ttyS0\n"
            f"Environment={' '.join(map('='.join, ENVIRONMENT.items()))}\n"
            "[Install]\nWantedBy=multi-user.target\n"
        )
        self.shell("systemctl enable drill; systemctl mask serial-getty@ttyS0")
        disk = self.path.with_suffix(".img")
        _run("mkfs.ext4", "-q", "-d", self.path, disk, "6G")
        try:
            _run(
                *("qemu-system-x86_64", "-cpu", "Nehalem", "-m", "2G", "-no-reboot"),
                *("-nic", "none", "-display", "none", "-serial", f"file:{console}"),
                *("-kernel", next(self.path.glob("boot/vmlinuz-*"))),
                *("-initrd", next(self.path.glob("boot/initrd.img-*"))),
                *("-drive", f"file={disk},format=raw,if=virtio,cache=unsafe"),
                # As on a Pi, there is no memory cgroup to keep the service out of swap.
                *("-append", "root=/dev/vda rw console=ttyS0 quiet panic=1 cgroup_disable=memory"),
            )
        finally:
            disk.unlink()
        return console.read_text(errors="replace")
