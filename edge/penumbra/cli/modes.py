"""What `penumbra away`, `pause` and `resume` share."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import click

from penumbra.cli.shell import broker_from, broker_options, named, nodes_on, report
from penumbra.common.dates import DateError, end_from, length_s
from penumbra.common.errors import InputError

_PROBLEMS = {
    "unreadable": ("is no time", 'Give it as 18:30, friday, "12 jan" or "2027-01-31 18:30"'),
    "ambiguous": ("can be read in two ways", 'Name the month, as in "12 jan", or give 18:30'),
    "passed": ("has passed", "Give a later time"),
}


def mode_options(command: Callable[..., None]) -> Callable[..., None]:
    by = click.option("--by", metavar="NAME", help="Who is asking.")
    return broker_options(click.argument("node")(by(command)))


def end_options(command: Callable[..., None]) -> Callable[..., None]:
    until = click.option(
        "--until",
        metavar="TIME",
        help="When it ends, by this machine's clock: 18:30, friday, 12 jan or 2027-01-31 18:30. "
        "A day without a time means 20:00 on that day for away, and its start for a pause.",
    )
    length = click.option("--for", "length", metavar="DURATION", help="Such as 45m, 2h or 3d.")
    return until(length(command))


def duration_s(
    length: str | None, until: str | None, now: datetime, *, away: bool = False
) -> float | None:
    """`now` is the local time, without a time zone."""
    if length is not None and until is not None:
        raise InputError("--for and --until both give the end", "Leave one out")
    if length is not None:
        if seconds := length_s(length):
            return seconds
        remedy = "Give a unit, as in 90s, 45m, 1h30m or 3d"
        raise InputError(f"--for {length!r} is no duration", remedy)
    if until is None:
        return None
    try:
        # Timestamps are right also when summer time ends between the two.
        return end_from(until, now, away=away).timestamp() - now.timestamp()
    except DateError as error:
        problem, remedy = _PROBLEMS[error.code]
        raise InputError(f"--until {until!r} {problem}", remedy) from None


def set_mode(
    mode: str,
    *,
    node: str,
    broker: str | None,
    config: Path | None,
    by: str | None,
    length: str | None = None,
    until: str | None = None,
) -> None:
    from penumbra.contract.commands import LONGEST_AWAY_S, LONGEST_PAUSE_S, USUAL_PAUSE_S
    from penumbra.link.survey import ask

    now, is_pause = datetime.now(), mode == "paused"
    seconds = duration_s(length, until, now, away=not is_pause)
    seconds = seconds or (USUAL_PAUSE_S if is_pause else None)
    if seconds and seconds > (LONGEST_PAUSE_S if is_pause else LONGEST_AWAY_S):
        limit = "A pause lasts at most 24 hours" if is_pause else "Away lasts at most 366 days"
        raise InputError(limit, "Give an earlier end")
    fields = {"command": "mode", "mode": mode, "duration_s": seconds, "by": by}
    with nodes_on(broker_from(config, broker)) as (connection, nodes):
        request = {key: value for key, value in fields.items() if value}
        results = ask(connection, "command", {named(node, nodes).node: request})
    end = seconds and datetime.fromtimestamp(now.timestamp() + seconds)
    report(results, f"{mode} until {end:%a %d %b %H:%M}" if end else mode)
