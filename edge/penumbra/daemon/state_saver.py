"""Decides when the node's state is worth a write to the card."""

from typing import Any

from penumbra.care import Status
from penumbra.daemon.saved_state import DatedMode, IncidentExtras, SavedState, this_boot
from penumbra.pipeline import Pipeline

_COUNTDOWN_EVERY_S = 1.0
_REMINDERS_EVERY_S = 60.0
_PEOPLE_EVERY_S = 2.0


class StateSaver:
    """Decides when to save the node's state, and gives the document."""

    def __init__(self, pipeline: Pipeline, saved: SavedState) -> None:
        self._pipeline = pipeline
        self._kept = saved
        self._kept_t, self._kept_gist = 0.0, pipeline.latest.status.gist
        self._boot_id = this_boot()

    def is_due(self, status: Status, mode: DatedMode, untold: list[dict[str, Any]]) -> bool:
        pipeline, kept = self._pipeline, self._kept
        changed = (pipeline.latest.moved, mode, untold) != (kept.moved, kept.mode, kept.untold)
        unsaved_s = pipeline.latest.t - self._kept_t
        if changed or (status.gist != self._kept_gist and unsaved_s >= _PEOPLE_EVERY_S):
            return True
        return any(
            unsaved_s >= (_REMINDERS_EVERY_S if incident.confirmed else _COUNTDOWN_EVERY_S)
            for incident in status.incidents
        )

    def document(
        self, notes: dict[str, IncidentExtras], mode: DatedMode, untold: list[dict[str, Any]]
    ) -> str:
        pipeline = self._pipeline
        self._kept_t, self._kept_gist = pipeline.latest.t, pipeline.latest.status.gist
        snapshot: dict[str, Any] = dict(pipeline.snapshot())
        self._kept = SavedState(
            **snapshot, notes=notes, mode=mode, untold=untold, boot_id=self._boot_id
        )
        return self._kept.model_dump_json()
