"""Decides what a carer must be told. Only the pipeline drives it, by `entry.Care.step`."""

from penumbra.care.incidents import OpenIncident, UnknownIncidentError
from penumbra.care.interface import CareInput, Decision, Moment, RoomView, Status, Wanted
from penumbra.care.questions import OpenQuestion, UnknownQuestionError
from penumbra.care.reasons import Reason
from penumbra.care.state import CareState
from penumbra.care.tuning import DOWN

__all__ = [
    "DOWN",
    "CareInput",
    "CareState",
    "Decision",
    "Moment",
    "OpenIncident",
    "OpenQuestion",
    "Reason",
    "RoomView",
    "Status",
    "UnknownIncidentError",
    "UnknownQuestionError",
    "Wanted",
]
