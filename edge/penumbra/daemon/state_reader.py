"""Reads the saved state."""

from penumbra.daemon import wall_clock
from penumbra.daemon.saved_state import IncidentExtras, SavedState
from penumbra.link.outbox_file import LOST_STATE

#: Somebody may be at home, so a deadline has to run. A new state has one.
_NOTHING_KNOWN = "{}"


def read_state(document: str | None) -> SavedState:
    """None is a new node's. Raises `ValueError` for a state that cannot be used."""
    if document is None:
        return SavedState()
    saved = SavedState.model_validate_json(_NOTHING_KNOWN if document == LOST_STATE else document)
    for incident in saved.incidents:
        saved.notes.setdefault(incident.id, IncidentExtras(since=wall_clock.rfc_3339()))
    return saved
