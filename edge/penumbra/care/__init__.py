"""Decides what a carer must be told. `Care` is the only way in; `commands` lists what it takes."""

from penumbra.care.entry import Care, RoomView, Status
from penumbra.care.incidents import OpenIncident, UnknownIncidentError
from penumbra.care.reasons import Reason
from penumbra.care.site import DOWN
from penumbra.care.state import CareState

__all__ = [
    "DOWN",
    "Care",
    "CareState",
    "OpenIncident",
    "Reason",
    "RoomView",
    "Status",
    "UnknownIncidentError",
]
