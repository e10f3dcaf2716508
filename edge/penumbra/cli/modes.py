"""What `penumbra away`, `pause` and `resume` share."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

import click

from penumbra.cli.shell import broker_from, broker_options, named, nodes_on, report
from penumbra.common.errors import InputError

_UNITS_S = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 60),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 3600),
    **dict.fromkeys(["d", "day", "days"], 86400),
    **dict.fromkeys(["w", "week", "weeks"], 7 * 86400),
}
_PART = r"(\d{1,9}(?:\.\d{1,9})?)\s*([a-z]+)\s*"


def mode_options(command: Callable[..., None]) -> Callable[..., None]:
    by = click.option("--by", metavar="NAME", help="Who is asking.")
    return broker_options(click.argument("node")(by(command)))


def end_options(command: Callable[..., None]) -> Callable[..., None]:
    until = click.option(
        "--until", metavar="TIME", help="By this machine's clock: 18:30, or 2027-01-31 18:30."
    )
    length = click.option("--for", "length", metavar="DURATION", help="Such as 45m, 2h or 3d.")
    return until(length(command))


def duration_s(length: str | None, until: str | None, now: datetime) -> float | None:
    """`now` is the local time, without a time zone."""
    if length is not None and until is not None:
        raise InputError("--for and --until both give the end", "Leave one out")
    if length is not None:
        return _length_s(length)
    return None if until is None else _seconds_until(until, now)


def _length_s(length: str) -> float:
    text = length.strip().lower()
    parts = re.findall(_PART, text) if re.fullmatch(f"(?:{_PART})+", text) else []
    known = all(unit in _UNITS_S for _, unit in parts)
    if known and (total_s := sum(float(number) * _UNITS_S[unit] for number, unit in parts)):
        return total_s
    raise InputError(f"--for {length!r} is no duration", "Give a unit, as in 90s, 45m, 1h30m or 3d")


def _seconds_until(until: str, now: datetime) -> float:
    try:
        if clock := re.fullmatch(r"(\d\d?):(\d\d)(?::(\d\d))?", until.strip()):
            hour, minute, second = map(int, clock.groups("0"))
            end = now.replace(hour=hour, minute=minute, second=second, microsecond=0)
            end += timedelta(days=end <= now)
        else:
            end = datetime.fromisoformat(re.sub("[Zz]$", "+00:00", until.strip()))
        left_s = end.timestamp() - now.timestamp()  # right also when summer time ends between
    except (ValueError, OverflowError):
        remedy = 'Give it as 18:30, 2027-01-31 or "2027-01-31 18:30"'
        raise InputError(f"--until {until!r} is no time", remedy) from None
    if left_s <= 0:
        raise InputError(f"--until {until!r} has passed", "Give a later time")
    return left_s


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
    seconds = duration_s(length, until, now) or (USUAL_PAUSE_S if is_pause else None)
    if seconds and seconds > (LONGEST_PAUSE_S if is_pause else LONGEST_AWAY_S):
        limit = "A pause lasts at most 24 hours" if is_pause else "Away lasts at most 366 days"
        raise InputError(limit, "Give an earlier end")
    fields = {"command": "mode", "mode": mode, "duration_s": seconds, "by": by}
    with nodes_on(broker_from(config, broker)) as (connection, nodes):
        request = {key: value for key, value in fields.items() if value}
        results = ask(connection, "command", {named(node, nodes).node: request})
    end = seconds and datetime.fromtimestamp(now.timestamp() + seconds)
    report(results, f"{mode} until {end:%a %d %b %H:%M}" if end else mode)
