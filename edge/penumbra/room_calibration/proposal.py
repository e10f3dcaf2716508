"""What calibration would change, in words for whoever has to agree to it."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from penumbra.care.person_size import PersonSize
from penumbra.care.zones import Zone, ignored_cells
from penumbra.contract.language import later
from penumbra.room_calibration.empty_room import SENSITIVITIES, EmptyRoom, quiet_sensitivity
from penumbra.room_calibration.everyday import EverydayMotion
from penumbra.room_calibration.finding import Finding
from penumbra.room_calibration.outlines import Cells, outline
from penumbra.settings import RemoteSettings
from penumbra.vision.motion.salience_map import GRID

_MOST_NEW_ZONES = 4
_MOST_IGNORED_SHARE = 0.2  # of the picture, in all zones together, without a word of caution
_ALREADY_IGNORED_SHARE = 0.7
_SMALL_PERSON = 0.2  # of the picture's height
_THIRDS = (
    (later("top left"), later("top"), later("top right")),
    (later("left"), later("middle"), later("right")),
    (later("bottom left"), later("bottom"), later("bottom right")),
)
_SEATED_SHARE = 0.6  # of a standing person's height, up to a seated one's shoulders
_CHANGING = Finding(
    later("The empty room did not keep still"),
    later(
        "Daylight, shadows or something large kept changing the picture, and that is not "
        "noise. Motion sensitivity stays as it is. Calibrate again when the light is "
        "steady."
    ),
)


def findings(
    empty: EmptyRoom, everyday: EverydayMotion, settings: RemoteSettings, *, teachable: bool
) -> list[Finding]:
    patches = empty.restless_patches()
    restless = np.zeros((GRID, GRID), np.bool_)
    for patch in patches:
        restless |= patch
    noise_bits = empty.noise_bits(restless)
    quiet = None if noise_bits is None else quiet_sensitivity(noise_bits)
    noisy = quiet != SENSITIVITIES[0]
    size = everyday.person_size(restless | _cells_of(settings.zones, "ignore"))
    if noise_bits is None:
        room = _unmeasured(empty)
    else:
        room = _CHANGING if noisy and not empty.is_steady(noise_bits) else _noise(quiet, settings)
    # Where everything stirs, a patch says nothing about what stands there.
    zones = _ignore_zones(patches if quiet else [], everyday, size, settings.zones, noisy)
    return [room, *zones, _size(size), *([_lesson(everyday)] if teachable else [])]


def _unmeasured(empty: EmptyRoom) -> Finding:
    detail = later("Motion sensitivity stays as it is, and no zones are proposed.")
    if empty.blind:
        detail = later("The camera could not see ({cause}).", cause=empty.blind) + " " + detail
    return Finding(later("The empty room was not measured"), detail)


def _noise(quiet: float | None, settings: RemoteSettings) -> Finding:
    in_force = settings.motion_sensitivity
    if quiet is None:
        return Finding(
            later("The picture is too restless"),
            later(
                "No setting hides that much noise. If nobody was in view, add light, fix the "
                "camera more firmly, or raise its picture quality. Then calibrate again."
            ),
        )
    if quiet == SENSITIVITIES[0] and in_force >= quiet:
        return Finding(later("The picture is calm"), later("Motion sensitivity stays as it is."))
    if quiet == in_force:
        return Finding(
            later("Motion sensitivity already fits the room"), later("It stays as it is.")
        )
    title = later("Raise motion sensitivity from {old:g} to {new:g}", old=in_force, new=quiet)
    effect = later("The picture is calm enough to see fainter motion.")
    if quiet < in_force:
        title = later("Lower motion sensitivity from {old:g} to {new:g}", old=in_force, new=quiet)
        effect = later("Less noise will pass for motion, and less faint motion will show.")
    return Finding(title, effect, settings={"motion_sensitivity": quiet})


def _size(size: PersonSize | None) -> Finding:
    if size is None:
        return Finding(
            later("A person's size was not measured"),
            later(
                "Too little walking was seen from head to foot. Check that the camera sees the "
                "floor and your head, and walk for longer."
            ),
        )
    detail = later(
        "A person fills {far_height:.0%} of the picture's height when far away, and "
        "{near_height:.0%} when near. Something under half of that, such as a pet, will "
        "not count as a person on their feet.",
        far_height=size.far_height,
        near_height=size.near_height,
    )
    if size.far_height < _SMALL_PERSON:
        detail += " " + later(
            "Far away that is small, and a fall there may be missed: move the camera closer."
        )
    return Finding(
        later("Remember a person's size"), detail, settings={"person_size": size.model_dump()}
    )


def _lesson(everyday: EverydayMotion) -> Finding:
    caution = None
    if everyday.alarms == 1:
        caution = later("One of them looked like a fall. Choose this only if nobody really fell.")
    elif count := everyday.alarms:
        caution = later(
            "{count} of them looked like a fall. Choose this only if nobody really fell.",
            count=count,
        )
    return Finding(
        later("Learn these movements as everyday ones"),
        later(
            "Motion just like them will raise fewer false alarms. No picture is stored, and "
            "you can undo it."
        ),
        caution,
        teaches=True,
    )


def _ignore_zones(
    patches: list[Cells],
    everyday: EverydayMotion,
    size: PersonSize | None,
    zones: Sequence[Zone],
    noisy: bool,
) -> Iterator[Finding]:
    ignored, lived_in = _cells_of(zones, "ignore"), _cells_of(zones, "rest", "exit", "front_door")
    patches = [each for each in patches if ignored[each].mean() < _ALREADY_IGNORED_SHARE]
    places: Counter[str] = Counter()
    for patch in patches[:_MOST_NEW_ZONES]:
        row, column = (np.argwhere(patch).mean(axis=0) * 3 // GRID).astype(int)
        place = _THIRDS[row][column]
        places[place] += 1
        if places[place] > 1:
            place += f", no. {places[place]}"
        zone = Zone(name=f"Moves by itself ({place})", kind="ignore", polygon=outline(patch))
        hidden = _cells_of([zone], "ignore")
        caution = None
        if (hidden | ignored).mean() > _MOST_IGNORED_SHARE:
            caution = later(
                "Much of the room would go unwatched. Better stop the motion, if you can."
            )
        elif everyday.happened_in(hidden):
            caution = later("Somebody walked or sat there.")
        elif (hidden & lived_in).any():
            caution = later("It overlaps a bed, a sofa or a door.")
        elif noisy:
            caution = later("The picture is restless, so this may be only noise or daylight.")
        elif not everyday.kept_moving(patch):
            caution = later(
                "It was not seen to go on moving while somebody walked elsewhere, so it may have "
                "been a person, a pet or sunlight."
            )
        elif not (size and _is_above_seats(zone, size)):
            caution = later("Somebody could sit or lie there. Choose this only if it is a thing.")
        else:
            ignored |= hidden
        share = max(hidden.mean(), 0.01)
        yield Finding(
            later("Ignore what moves by itself at the {terms}", terms=place),
            later(
                "Perhaps a television or a curtain: {share:.0%} of the picture. A fall inside it "
                "would not be seen.",
                share=share,
            ),
            caution,
            zone=zone,
        )


def _is_above_seats(zone: Zone, size: PersonSize) -> bool:
    """Whether it lies higher than a seated body, even at the far end of the floor."""
    return max(y for _, y in zone.polygon) < size.far_row - _SEATED_SHARE * size.far_height


def _cells_of(zones: Sequence[Zone], *kinds: str) -> Cells:
    as_ignored = [
        each.model_copy(update={"kind": "ignore"}) for each in zones if each.kind in kinds
    ]
    cells = ignored_cells(as_ignored)
    return np.zeros((GRID, GRID), np.bool_) if cells is None else cells
