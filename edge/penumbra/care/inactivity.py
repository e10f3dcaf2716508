"""Opens an incident when a wait is overdue, and ends it when that same person turns up."""

from penumbra.care.incidents import Incidents, OpenIncident
from penumbra.care.movers import Upright
from penumbra.care.presence import Presence
from penumbra.common.geometry import Box
from penumbra.contract.events import Event

_LAST_MOTION_S = 2.4
_SAME_EMERGENCY_S = 15.0
_WITHIN_REACH = 0.08


class Inactivity:
    """Opens and ends the incidents of overdue waits, but not those of someone on the floor."""

    def __init__(self, presence: Presence, incidents: Incidents) -> None:
        self._presence, self._incidents = presence, incidents
        last = presence.wait.last
        self._last_box: Box | None = last.box if last else None  # where the wait was overdue

    def raise_if_overdue(self) -> list[Event]:
        presence = self._presence
        in_bed = presence.place.state == "resting" and presence.wait.left_bed is None
        back = [each for each in self._open if in_bed and each.details.get("not_back_to")]
        events = [self._incidents.close(each.id, "recovered") for each in back]
        overdue = presence.overdue(bed_counts=not self._open)
        if not overdue or any("not_back_to" not in each.details for each in self._open):
            return events
        # Nobody has been up since they went down, and that is ringing already.
        if self._incidents.is_down_since(presence.wait.still_s + _SAME_EMERGENCY_S):
            return events
        last, moved_t = presence.wait.last, presence.moved_t
        in_view = last is not None and (presence.place.zone or presence.place.state == "in_room")
        self._last_box = last.box if last and in_view else None
        span = None if moved_t is None else (moved_t - _LAST_MOTION_S, moved_t)
        details = {"reason": overdue.reason, "zone": overdue.zone}
        if overdue.not_back_to:
            details["not_back_to"] = overdue.not_back_to
        return [*events, self._incidents.declare("inactivity", details, span)]

    def someone_is_up(self, walker: Upright | None) -> list[Event]:
        """Here or, with None, before another camera. If it may be a visitor, the carer decides."""
        events = []
        for incident in self._open:
            if incident.details.get("not_back_to") or incident.details.get("someone_seen"):
                continue
            if incident.details.get("reason") == "unseen" or (walker and self._is_theirs(walker)):
                events.append(self._incidents.close(incident.id, "recovered"))
            else:
                events.append(
                    self._incidents.tell_of_someone(incident.id, "here" if walker else "elsewhere")
                )
        return events

    @property
    def _open(self) -> list[OpenIncident]:
        return [
            each
            for each in self._incidents.open
            if each.kind == "inactivity" and "evidence" not in each.details
        ]

    def _is_theirs(self, walker: Upright) -> bool:
        box = self._last_box
        return box is None or walker.came_from.shared_area(box.grown(_WITHIN_REACH)) > 0
