"""A throw-away Debian, entered with chroot or booted in qemu. Needs root."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from penumbra.vision.pretrained.installed import FOLDER_VARIABLE, models_folder

CHECKOUT = Path(__file__).parents[2]
_BASE = Path(os.environ.get("DEBIAN_BASE", CHECKOUT / "build" / "bookworm"))
_PACKAGES = (
    "systemd,systemd-sysv,udev,kmod,make,mosquitto,mosquitto-clients,linux-image-amd64,procps"
)
_KERNEL_OPTIONS = "root=/dev/vda rw console=ttyS0 quiet panic=1 penumbra.drill"
ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/sbin:/usr/bin",
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": "/wheels",
    FOLDER_VARIABLE: "/models",
}
# Root's powers over files and users. Not those over mounts, swap, modules, the clock or power.
_POWERS = "chown dac_override fowner fsetid kill mknod setfcap setgid setuid sys_chroot"
_CONFINED = (
    'mount -t proc -o ro proc "$0/proc" && exec setpriv '
    f'--bounding-set=-all,+{",+".join(_POWERS.split())} --inh-caps=-all chroot "$0" bash -ec "$1"'
)


def _run(*command):
    subprocess.run(command, check=True)


def _shell(root, script, status=0):
    """No mount and no process outlives it, and it can change no setting of the host's kernel."""
    apart = ["unshare", "--mount", "--pid", "--uts", "--ipc", "--kill-child"]
    result = subprocess.run(
        [*apart, "sh", "-c", _CONFINED, root, script],
        env=ENVIRONMENT,
        text=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert result.returncode == status, result.stdout
    return result.stdout


def bootstrap(base, packages):
    draft = base.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    # With --foreign it only unpacks, so that the packages' own scripts run confined.
    options = "--foreign", "--variant=minbase", f"--include={packages}"
    _run("debootstrap", *options, "bookworm", draft)
    _shell(draft, "/debootstrap/debootstrap --second-stage")
    draft.rename(base)


class DebianRoot:
    """Has no Python and no compiler. It finds /src, /wheels and /models in place of a network."""

    def __init__(self, path, old=None):
        """`old` is a commit to put in /old."""
        self.path = path
        if not _BASE.exists():
            bootstrap(_BASE, _PACKAGES)
        _run("cp", "-a", _BASE, path)
        _run("git", "clone", "--quiet", CHECKOUT, path / "src")
        shutil.copytree(models_folder(), path / "models")
        if old:
            _run("git", "clone", "--quiet", "--no-checkout", CHECKOUT, path / "old")
            _run("git", "-C", path / "old", "checkout", "--quiet", old)
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
        download.append("--no-binary=evdev")  # it has no wheel, and the installer compiles it
        download += "--no-deps", "--python-version=3.11", "--dest", path / "wheels"
        for lock in path.glob("*/systemd/locks/python3.11.txt"):
            _run(*download, "--requirement", lock)

    def __truediv__(self, name):
        return self.path / name

    def shell(self, script, status=0):
        return _shell(self.path, script, status)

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
                # The guest's clock counts instructions, so a busy host cannot trip its time-outs.
                *("-icount", "shift=0,sleep=off"),
                *("-nic", "none", "-display", "none", "-serial", f"file:{console}"),
                *("-kernel", next(self.path.glob("boot/vmlinuz-*"))),
                *("-initrd", next(self.path.glob("boot/initrd.img-*"))),
                *("-drive", f"file={disk},format=raw,if=virtio,cache=unsafe"),
                # As on a Pi, there is no memory cgroup to keep the service out of swap.
                *("-append", f"{_KERNEL_OPTIONS} cgroup_disable=memory"),
            )
        finally:
            disk.unlink()
        return console.read_text(errors="replace")
