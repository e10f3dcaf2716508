"""Reads the saved state, and of a damaged or newer one all that can be read."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from penumbra.care.state import SavedIncident
from penumbra.contract.events import new_id
from penumbra.daemon import wall_clock
from penumbra.daemon.saved_state import IncidentExtras, SavedState
from penumbra.stored import Reading
from penumbra.stored.documents import parse_object, read_document, salvage, sealed

_KINDS = ("fall", "inactivity", "help")
#: Either of its first two fields shows where an incident begins.
_INCIDENT = re.compile(
    r'\{"id": ?"(?P<id>i-\w+)"(?:, ?"kind": ?"(?P<kind>\w+)")?|"kind":"(?P<bare>\w+)","confirmed"'
)


def read_state(document: str | None, salvaged: Iterable[Mapping[str, Any]] = ()) -> SavedState:
    """`document` has been through `mend`. An incident that only its alerts tell of is reopened."""
    saved = SavedState.model_validate_json(document) if document else SavedState()
    lost: dict[str, SavedIncident] = {}
    for alert in salvaged:
        name, event_type = alert.get("incident"), alert["event_type"]
        if not isinstance(name, str) or any(each.id == name for each in saved.incidents):
            continue
        kind = alert.get("kind", event_type.partition("_")[0])
        if event_type in ("closed", "fall_cancelled"):
            lost.pop(name, None)
        elif kind in _KINDS:
            lost[name] = SavedIncident(id=name, kind=kind, confirmed=event_type != "fall_suspected")
    saved.incidents += tuple(lost.values())
    saved.notes |= {name: IncidentExtras(since=wall_clock.rfc_3339()) for name in lost}
    return saved


def mend(content: bytes) -> Reading[str]:
    """Judge a saved state, and give a valid one. What is in doubt is mended towards ringing."""
    reading = read_document(content, SavedState)
    if reading.condition == "whole" and reading.value and _is_consistent(reading.value):
        return Reading(content.decode(), "whole")
    fields = parse_object(content) or _pieces(content.decode(errors="replace"))
    fields.pop("version", None)
    incidents = fields.get("incidents")
    listed = incidents if isinstance(incidents, list) else []
    fields["incidents"] = [_mend_incident(each) for each in listed if isinstance(each, dict)]
    saved = salvage(fields, SavedState)[0] or SavedState()
    if "place" not in fields.get("wait", {}):
        saved.wait = saved.wait.model_copy(update={"expected": True})  # so that a deadline runs
    saved.notes = {
        each.id: notes
        if (notes := saved.notes.get(each.id)) and _is_a_time(notes.since)
        else IncidentExtras(since=wall_clock.rfc_3339())
        for each in saved.incidents
    }
    return Reading(sealed(saved).decode(), "newer" if reading.condition == "newer" else "damaged")


def _is_consistent(saved: SavedState) -> bool:
    return {each.id for each in saved.incidents} == saved.notes.keys() and all(
        _is_a_time(saved.notes[each.id].since)
        and min(each.age_s, each.quiet_s) >= 0
        and (each.confirmed or each.kind == "fall")
        for each in saved.incidents
    )


def _is_a_time(text: str) -> bool:
    with suppress(ValueError):
        return datetime.fromisoformat(text).tzinfo is not None
    return False


def _mend_incident(fields: dict[str, Any]) -> dict[str, Any]:
    """No invalid field may cost the incident itself."""
    if not isinstance(fields.get("id"), str) or not fields["id"]:
        fields["id"] = new_id("i")
    if fields.get("kind") not in _KINDS:
        fields["kind"] = "fall" if fields.get("fall") else "help"
    if fields["kind"] != "fall" or fields.get("confirmed") is not False:
        fields["confirmed"] = True
    for key in ("age_s", "quiet_s"):
        if isinstance(fields.get(key), int | float):
            fields[key] = max(fields[key], 0)
    return fields


def _pieces(text: str) -> dict[str, Any]:
    """The fields that can be found in what is no longer JSON."""
    incidents = [
        _value_at(text, match.start())
        if match["id"] and _value_at(text, match.start())
        else {"id": match["id"], "kind": match["kind"] or match["bare"]}
        for match in _INCIDENT.finditer(text)
    ]
    ids = [each["id"] for each in incidents if isinstance(each.get("id"), str)]
    notes = {name: _value_of(text, name) for name in ids}
    others = {key: _value_of(text, key) for key in SavedState.model_fields}
    fields = others | {"incidents": incidents, "notes": notes}
    return {key: value for key, value in fields.items() if value is not None}


def _value_of(text: str, key: str) -> Any:
    match = re.search(rf'"{re.escape(key)}": ?', text)
    return match and _value_at(text, match.end())


def _value_at(text: str, start: int) -> Any:
    with suppress(ValueError, RecursionError):
        value, _ = json.JSONDecoder().raw_decode(text, start)
        json.dumps(value, ensure_ascii=False).encode()  # half of a surrogate pair cannot be stored
        return value
    return None
