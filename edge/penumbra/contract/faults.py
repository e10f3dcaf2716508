"""Something that keeps a running node from doing all of its job."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from penumbra.contract.messages import FaultDetails


@dataclass(frozen=True)
class Fault:
    """The words are for a carer, and are published: they hold no path and no password."""

    name: str  #: for programs; listed in docs/reference/mqtt.md
    reason: str
    remedy: str
    #: It tells of something past, and so ends when a carer has seen it.
    dismissible: bool = False


def fault_fields(faults: Sequence[Fault]) -> dict[str, Any]:
    """As `status` and `health` carry them."""
    details = tuple(
        FaultDetails.model_construct(
            fault=each.name, reason=each.reason, remedy=each.remedy, dismissible=each.dismissible
        )
        for each in faults
    )
    return {"faults": tuple(each.name for each in faults), "fault_details": details}
