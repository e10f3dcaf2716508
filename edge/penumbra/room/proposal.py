"""What calibration would change, in words for whoever has to agree to it."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from penumbra.care.zones import Zone, ignored_cells
from penumbra.privacy.salience_map import GRID
from penumbra.room.empty_room import SENSITIVITIES, EmptyRoom, quiet_sensitivity
from penumbra.room.outlines import Cells, outline
from penumbra.room.walks import Walks
from penumbra.settings import RemoteSettings

_MOST_NEW_ZONES = 4
_LARGEST_ZONE_SHARE = 0.2
_ALREADY_IGNORED_SHARE = 0.7
_SMALL_PERSON = 0.2  # of the picture's height
_THIRDS = (
    ("top left", "top", "top right"),
    ("left", "middle", "right"),
    ("bottom left", "bottom", "bottom right"),
)


@dataclass(frozen=True)
class Finding:
    """A change, if it has `settings`, a `zone` or `teaches`; otherwise only a remark."""

    title: str
    detail: str
    advised: bool = True
    settings: dict[str, Any] | None = None
    zone: Zone | None = None
    teaches: bool = False

    @property
    def changes_something(self) -> bool:
        return bool(self.settings or self.zone or self.teaches)


def findings(empty: EmptyRoom, walks: Walks, settings: RemoteSettings) -> list[Finding]:
    patches = empty.restless_patches()
    restless = np.zeros((GRID, GRID), np.bool_)
    for patch in patches:
        restless |= patch
    return [
        _noise(empty, restless, settings.motion_sensitivity),
        _size(walks, restless),
        *_ignore_zones(patches, walks, settings.zones),
    ]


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


def _noise(empty: EmptyRoom, restless: Cells, in_force: float) -> Finding:
    if not empty.measured:
        return Finding(
            "The empty room was not measured",
            "Motion sensitivity stays as it is, and no zones are proposed.",
        )
    noise_bits = empty.noise_bits(restless)
    quiet = quiet_sensitivity(noise_bits)
    proposed = SENSITIVITIES[-1] if quiet is None else quiet
    measured = f"Noise floor: {max(noise_bits, 0):.3f} bits."
    if quiet is None:
        measured += " That is too much to hide: add light, or fix the camera more firmly."
    elif quiet == SENSITIVITIES[0] and in_force >= quiet:
        return Finding("The picture is calm", f"{measured} Motion sensitivity stays as it is.")
    if proposed == in_force:
        return Finding("Motion sensitivity already fits the room", measured)
    return Finding(
        f"{'Lower' if proposed < in_force else 'Raise'} motion sensitivity "
        f"from {in_force:g} to {proposed:g}",
        measured,
        settings={"motion_sensitivity": proposed},
    )


def _size(walks: Walks, restless: Cells) -> Finding:
    size = walks.person_size(restless)
    if size is None:
        return Finding(
            "A person's size was not measured",
            "Too little walking was seen from head to foot. "
            "Check that the camera sees the floor and your head, and walk for longer.",
        )
    detail = (
        f"A person fills {size.far_height:.0%} of the picture's height when far away, and "
        f"{size.near_height:.0%} when near. Something under half of that, such as a pet, "
        "will not count as a person on their feet."
    )
    if size.far_height < _SMALL_PERSON:
        detail += " Far away that is small, and a fall there may be missed: move the camera closer."
    return Finding("Remember a person's size", detail, settings={"person_size": size.model_dump()})


def _ignore_zones(patches: list[Cells], walks: Walks, zones: Sequence[Zone]) -> Iterator[Finding]:
    ignored = ignored_cells(zones)
    if ignored is not None:
        patches = [each for each in patches if ignored[each].mean() < _ALREADY_IGNORED_SHARE]
    for patch in patches[:_MOST_NEW_ZONES]:
        row, column = (np.argwhere(patch).mean(axis=0) * 3 // GRID).astype(int)
        place = _THIRDS[row][column]
        zone = Zone(name=f"Moves by itself ({place})", kind="ignore", polygon=outline(patch))
        hidden = ignored_cells([zone])
        assert hidden is not None
        if hidden.mean() > _LARGEST_ZONE_SHARE:
            risk = "It is large. Was the room really empty?"
        elif walks.cross(hidden):
            risk = "It covers floor where somebody walked."
        else:
            risk = ""
        yield Finding(
            f"Ignore what moves by itself at the {place}",
            f"Perhaps a television or a curtain: {hidden.mean():.0%} of the picture. "
            f"A fall inside it would not be seen. {risk}".rstrip(),
            advised=not risk,
            zone=zone,
        )
