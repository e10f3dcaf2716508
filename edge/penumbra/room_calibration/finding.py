"""One item of a proposal, and the settings that the chosen ones come to."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from penumbra.care.zones import Zone
from penumbra.settings import RemoteSettings


@dataclass(frozen=True)
class Finding:
    """A change, if it has `settings`, a `zone` or `teaches`; otherwise only a remark."""

    title: str
    detail: str
    caution: str | None = None  #: why somebody who knows the room has to decide
    settings: dict[str, Any] | None = None
    zone: Zone | None = None
    teaches: bool = False

    @property
    def is_change(self) -> bool:
        return bool(self.settings or self.zone or self.teaches)

    @property
    def advised(self) -> bool:
        return self.is_change and not self.caution


def settings_for(chosen: Sequence[Finding], in_force: RemoteSettings) -> dict[str, Any]:
    """As `config/set` takes them. Zones drawn since the proposal was made are kept."""
    values = {key: value for each in chosen for key, value in (each.settings or {}).items()}
    zones = list(in_force.zones)
    for zone in filter(None, (each.zone for each in chosen)):
        names = itertools.chain([zone.name], (f"{zone.name} {n}" for n in itertools.count(2)))
        free = next(name for name in names if all(name != other.name for other in zones))
        zones.append(zone.model_copy(update={"name": free}))
    if len(zones) > len(in_force.zones):
        values["zones"] = [zone.model_dump(mode="json") for zone in zones]
    return values
