"""The time of day. It only dates things: no countdown depends on it."""

from datetime import datetime, time, timezone
from time import monotonic

from penumbra.system.clock import clock_is_synchronised


def now() -> datetime:
    return datetime.now(timezone.utc)


def lead_s() -> float:
    """How far it is ahead of a clock that never jumps. This changes when it is set."""
    return now().timestamp() - monotonic()


def rfc_3339(moment: datetime | None = None) -> str:
    return (moment or now()).isoformat(timespec="milliseconds")


def local_time() -> time | None:
    """None by a clock that may be wrong, which would wake the family at night."""
    return now().astimezone().time() if clock_is_synchronised() else None
