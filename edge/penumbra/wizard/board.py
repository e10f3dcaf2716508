"""The machine that is being set up: its folders, users and services."""

import os
import shutil
import socket
import subprocess
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from penumbra.common.errors import InputError
from penumbra.system import installation

HUB_UNIT = "penumbra-hub"
BROKER_UNIT = "mosquitto"


class Board:
    """The files and services of the board that is set up.

    With a root other than /, only files below it are touched, and no service.
    """

    command = "sudo penumbra"  #: how the user runs this program

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.is_real = self.root == Path("/")
        self.config = self.path(installation.CONFIG)
        self.hub_folder = self.path(installation.HUB_CONFIG.parent)

    def path(self, absolute: Path | str) -> Path:
        return self.root / Path(absolute).relative_to("/")

    def rights_for(self, path: Path) -> AbstractContextManager[None]:
        """The service writes the hub's folder, so root trusts no link or path found in there."""
        is_services = self.is_real and path.is_relative_to(self.hub_folder)
        return installation.as_service_user() if is_services else nullcontext()

    def check(self) -> None:
        if self.is_real and os.geteuid() != 0:
            raise InputError("This needs root", "Run it with sudo")
        if self.is_real and not self.has_unit("penumbra"):
            raise InputError("Penumbra is not installed as a service", "Run 'sudo make install'")

    @property
    def runs_services(self) -> bool:
        """False also while an image is being prepared in a chroot."""
        return self.is_real and Path("/run/systemd/system").is_dir()

    @property
    def names(self) -> list[str]:
        """Its name on the local network, and then the addresses that it has just now."""
        names = [f"{socket.gethostname().partition('.')[0].lower()}.local"]
        with suppress(OSError):
            listing = subprocess.run(["hostname", "-I"], capture_output=True, text=True).stdout
            names += [address for address in listing.split() if ":" not in address]
        return names

    def log_of(self, unit: str) -> str:
        return f"'journalctl -u {unit}'"

    def has_unit(self, unit: str) -> bool:
        return not self.is_real or Path(f"/etc/systemd/system/{unit}.service").exists()

    def has_mosquitto(self) -> bool:
        return not self.is_real or Path("/usr/sbin/mosquitto").exists()

    def install_mosquitto(self) -> None:
        for words in (["update"], ["install", "--yes", "--no-install-recommends", "mosquitto"]):
            _run(
                ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", *words],
                "Check the network, and run this again",
            )

    def give(self, path: Path, owner: str) -> None:
        """`owner` is USER:GROUP. What is made with the service's rights stays the service's."""
        if self.is_real and os.geteuid() == 0:
            shutil.chown(path, *owner.split(":"))

    def enable(self, unit: str) -> None:
        if self.is_real:
            _run(["systemctl", "enable", "--quiet", unit], "Run 'sudo make install' again")

    def reread_units(self) -> None:
        if self.is_real and self.runs_services:
            _run(["systemctl", "daemon-reload"], "Run this again")

    def control(self, verb: str, unit: str) -> None:
        """Start, restart or reload-or-restart a service."""
        if self.runs_services:
            _run(["systemctl", verb, unit], f"See {self.log_of(unit)}, and run this again")


def _run(command: list[str], remedy: str) -> None:
    result = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if result.returncode:
        said = (result.stderr.strip().splitlines() or ["no reason given"])[0]
        raise InputError(f"'{' '.join(command)}' failed: {said}", remedy)
