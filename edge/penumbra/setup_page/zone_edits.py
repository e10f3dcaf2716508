"""Changes one zone, and leaves alone what somebody else has changed meanwhile."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from penumbra.care.zones import Zone
from penumbra.contract.language import later
from penumbra.settings.changes import RefusedError

_ADVICE = {
    "polygon": later(
        "the shape is too thin, or its edges cross: drag its corners apart, or redraw it"
    ),
    "name": later("give it a name of up to 40 characters"),
    "up_by": later("give a time of day, such as 09:30"),
    "limit_s": later("choose a time limit between 20 seconds and 48 hours"),
}
_START_AGAIN = later("Cancel, and look at it again")


class ZoneEdit(BaseModel):
    model_config = ConfigDict(extra="forbid")

    was: Zone | None  #: as the sender last saw it; None adds a zone
    zone: Zone | None  #: None deletes it


def edited(zones: Sequence[Zone], fields: dict[str, Any]) -> list[Zone]:
    """Return the zones after the `ZoneEdit` in `fields`. A refusal is worded for a carer."""
    try:
        edit = ZoneEdit.model_validate(fields)
        result = _apply(edit, list(zones))
    except ValidationError as error:
        places = [part for problem in error.errors() for part in problem["loc"]]
        advice = next(
            (_ADVICE[key] for key in _ADVICE if key in places), later("that is not a zone")
        )
        raise RefusedError(advice) from None
    if edit.zone and [zone.name for zone in result].count(edit.zone.name) > 1:
        raise RefusedError(
            later("two zones are named “{name}”: choose another name", name=edit.zone.name)
        )
    return result


def _apply(edit: ZoneEdit, zones: list[Zone]) -> list[Zone]:
    was, wanted = edit.was, edit.zone
    if was is None:
        # One that is there already was sent twice, because an answer was lost.
        return zones if wanted is None or wanted in zones else [*zones, wanted]
    named = [zone for zone in zones if (zone.name, zone.kind) == (was.name, was.kind)]
    renamed = [zone for zone in zones if (zone.polygon, zone.kind) == (was.polygon, was.kind)]
    if not (matches := named or renamed) or len(matches) > 1:
        raise _overtaken(later("somebody else has deleted or replaced this zone."))
    [present] = matches
    if wanted is None:
        if present != was:
            raise _overtaken(later("somebody else has just changed this zone."))
        return [zone for zone in zones if zone is not present]
    old, now = dict(was), dict(present)
    changes = {key: value for key, value in wanted if value != old[key]}
    if any(now[key] not in (old[key], value) for key, value in changes.items()):
        raise _overtaken(later("somebody else has just changed the same thing."))
    return [Zone(**now | changes) if zone is present else zone for zone in zones]


def _overtaken(how: str) -> RefusedError:
    return RefusedError(f"{how} {_START_AGAIN}")
