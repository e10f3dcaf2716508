"""The volume that a home's containers share. It is laid out like a board's own disk."""

import os
from pathlib import Path

from penumbra.system import installation

VARIABLE = "PENUMBRA_VOLUME"
BROKER, HUB = "mosquitto", "penumbra-hub"
FAILED = "failed"  #: takes the place of a request whose program did not come up


class Volume:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.config = self._path(installation.CONFIG)
        self.state = self._path(installation.STATE)
        self.options = root / "options.json"  #: where Home Assistant's Supervisor puts them
        self.run = root / "run/penumbra"

    @classmethod
    def of_this_container(cls) -> "Volume | None":
        return cls(Path(root)) if (root := os.environ.get(VARIABLE)) else None

    def unit_named(self, name: str) -> str:
        """`name` is broker, hub or a camera's."""
        camera = installation.unit_of(self.config / f"{name}.toml")
        return {"broker": BROKER, "hub": HUB}.get(name, camera)

    def settings_of(self, unit: str) -> Path:
        if unit == BROKER:
            return self.root / "etc/mosquitto/conf.d/penumbra.conf"
        if unit == HUB:
            return self._path(installation.HUB_CONFIG)
        return self.config / f"{unit.partition('@')[2] or 'main'}.toml"

    def configured_units(self) -> list[str]:
        cameras = map(installation.unit_of, sorted(self.config.glob("*.toml")))
        return [unit for unit in (BROKER, HUB, *cameras) if self.settings_of(unit).exists()]

    def claim_of(self, unit: str) -> Path:
        """The container that runs a unit keeps this file locked."""
        return self.run / f"{unit}.lock"

    def request_of(self, unit: str) -> Path:
        """`setup` writes a verb of systemctl here. The file is removed once that is done."""
        return self.run / f"{unit}.request"

    def _path(self, absolute: Path) -> Path:
        return self.root / absolute.relative_to("/")
