"""Decides what a carer must be told. Only the pipeline drives it, by `entry.Care.step`."""

from penumbra.care.incidents import OpenIncident, UnknownIncidentError
from penumbra.care.interface import CareInput, Decision, Moment, RoomView, Status, Wanted
from penumbra.care.reasons import Reason
from penumbra.care.site import DOWN
from penumbra.care.state import CareState

__all__ = [
    "DOWN",
    "CareInput",
    "CareState",
    "Decision",
    "Moment",
    "OpenIncident",
    "Reason",
    "RoomView",
    "Status",
    "UnknownIncidentError",
    "Wanted",
]
