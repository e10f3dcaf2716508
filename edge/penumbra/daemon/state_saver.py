"""Decides when the node's state is worth a write to the card."""

from typing import Any

from penumbra.care import Status
from penumbra.care.state import SavedWait
from penumbra.daemon.saved_state import DatedMode, IncidentExtras, SavedState, this_boot
from penumbra.pipeline import Pipeline

_COUNTDOWN_EVERY_S = 1.0
_REMINDERS_EVERY_S = 60.0
_PLACE_STEADY_S = 2.0
_COMPARE_EVERY_S = 1.0


class StateSaver:
    """Decides when to save the node's state, and gives the document.

    Waiting writes nothing, so after a crash a wait resumes from the last write.
    """

    def __init__(self, pipeline: Pipeline, saved: SavedState) -> None:
        self._pipeline = pipeline
        self._kept = saved
        self._kept_t = self._agreed_t = self._compared_t = 0.0
        self._boot_id = this_boot()

    def is_due(self, status: Status, mode: DatedMode, untold: list[dict[str, Any]]) -> bool:
        pipeline, kept = self._pipeline, self._kept
        changed = (pipeline.latest.moved, mode, untold) != (kept.moved, kept.mode, kept.untold)
        if changed or self._wait_is_stale():
            return True
        unsaved_s = pipeline.latest.t - self._kept_t
        return any(
            unsaved_s >= (_REMINDERS_EVERY_S if incident.confirmed else _COUNTDOWN_EVERY_S)
            for incident in status.incidents
        )

    def document(
        self, notes: dict[str, IncidentExtras], mode: DatedMode, untold: list[dict[str, Any]]
    ) -> str:
        pipeline = self._pipeline
        self._kept_t = self._agreed_t = pipeline.latest.t
        snapshot: dict[str, Any] = dict(pipeline.snapshot())
        self._kept = SavedState(
            **snapshot, notes=notes, mode=mode, untold=untold, boot_id=self._boot_id
        )
        return self._kept.model_dump_json()

    def _wait_is_stale(self) -> bool:
        """The card has the person somewhere else, or waiting for longer than they have been."""
        if self._pipeline.latest.t - self._compared_t < _COMPARE_EVERY_S:
            return False
        self._compared_t = self._pipeline.latest.t
        wait, kept = self._pipeline.saved_wait(), self._kept.wait
        same_place = _gist(wait) == _gist(kept)
        if same_place and kept.still_s <= wait.still_s + 10:
            self._agreed_t = self._pipeline.latest.t
        return self._pipeline.latest.t - self._agreed_t >= _PLACE_STEADY_S


def _gist(wait: SavedWait) -> tuple[object, ...]:
    return wait.place, wait.expected, wait.absent, wait.left_bed
