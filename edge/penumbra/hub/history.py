"""Reading, exporting and erasing what the hub remembers."""

import csv
import io
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median

from penumbra.common.errors import InputError
from penumbra.hub.clock import DAY_S, Clock
from penumbra.hub.days import HomeDiary, seconds_in
from penumbra.hub.incidents import Incident, parse_incidents
from penumbra.hub.settings import HubSettings

#: Every node of which anything is stored. It hops from name to name, and so reads few spans.
NODES = """
WITH RECURSIVE names(node) AS (
    SELECT min(node) FROM spans
    UNION ALL SELECT (SELECT min(node) FROM spans WHERE node > names.node)
    FROM names WHERE node > '')
SELECT node FROM names WHERE node > ''
UNION SELECT node FROM incidents UNION SELECT node FROM protection
UNION SELECT key FROM records WHERE kind = 'nodes'
"""
_COLUMNS = (
    *("opened", "person", "room", "node", "incident", "kind", "confirmed", "reason", "zone"),
    *("alerted", "answered", "answered_by", "response_s", "closed", "closed_by", "ending", "notes"),
)


@dataclass(frozen=True)
class Day:
    """Hours of sight are the mean over the home's rooms."""

    date: str
    up_h: float
    bed_h: float
    trips: int | None
    alerts: int
    got_up: int
    false_alarms: int
    watched_h: float
    blind_h: float  #: or offline
    paused_h: float


@dataclass(frozen=True)
class Totals:
    alerts: int
    false_alarms: int
    watched_days: float  #: summed over the rooms
    false_alarms_per_day: float | None  #: for each room watched; None for less than a day
    median_response_s: float | None
    slowest_response_s: float | None


def incidents_between(
    connection: sqlite3.Connection, nodes: Collection[str] | None, start: float, end: float
) -> list[Incident]:
    """Return the incidents of `nodes`, or of all, oldest first."""
    query = (
        "SELECT node, document FROM incidents WHERE opened_at BETWEEN ? AND ? ORDER BY opened_at"
    )
    wanted = None if nodes is None else set(nodes)
    rows = connection.execute(query, (start, end))
    return list(parse_incidents((text,) for node, text in rows if wanted is None or node in wanted))


def summarise(
    diary: HomeDiary, incidents: Sequence[Incident], first: date, last: date
) -> tuple[list[Day], Totals]:
    days = []
    for day in (first + timedelta(days=n) for n in range((last - first).days + 1)):
        start, end = diary.bounds(day)
        places = seconds_in(diary.places, start, end)
        sight: Counter[str] = Counter()
        for spans in diary.sight.values():
            sight += seconds_in(spans, start, end)
        per_room = 3600 * max(len(diary.sight), 1)
        own = [each for each in incidents if start <= each.opened_at < end]
        days.append(
            Day(
                date=day.isoformat(),
                up_h=places["up"] / 3600,
                bed_h=places["bed"] / 3600,
                trips=diary.night(day).trips,
                alerts=sum(each.alerted_at is not None for each in own),
                got_up=sum(e.kind == "fall" and e.ending in ("got_up", "recovered") for e in own),
                false_alarms=sum(each.ending == "false_alarm" for each in own),
                watched_h=sight["watched"] / per_room,
                blind_h=(sight["blind"] + sight["offline"]) / per_room,
                paused_h=sight["paused"] / per_room,
            )
        )
    watched_days = sum(day.watched_h for day in days) * len(diary.sight) / 24
    false_alarms = sum(day.false_alarms for day in days)
    responses = [each.response_s for each in incidents if each.response_s is not None]
    return days, Totals(
        alerts=sum(day.alerts for day in days),
        false_alarms=false_alarms,
        watched_days=watched_days,
        false_alarms_per_day=false_alarms / watched_days if watched_days >= 1 else None,
        median_response_s=median(responses) if responses else None,
        slowest_response_s=max(responses, default=None),
    )


def as_csv(incidents: Iterable[Incident], settings: HubSettings, clock: Clock) -> bytes:
    def time(at: float | None) -> str | None:
        return None if at is None else clock.local(at).isoformat(timespec="seconds")

    sheet = io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow(_COLUMNS)
    for each in incidents:
        first, last = next(iter(each.answers), None), each.closing_answer
        row = [
            *(time(each.opened_at), settings.person_in(each.node), settings.room_name(each.node)),
            *(each.node, each.id, each.kind, each.confirmed, each.reason, each.zone),
            *(time(each.alerted_at), time(first.at) if first else None, first and first.by),
            None if each.response_s is None else round(each.response_s),
            *(time(each.closed_at), last and last.by, each.ending),
            " | ".join(answer.note for answer in each.answers if answer.note),
        ]
        writer.writerow(map(_as_text, row))
    return sheet.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _as_text(cell: object) -> object:
    """Keep a spreadsheet from running a cell as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def nodes_named(
    connection: sqlite3.Connection, settings: HubSettings, names: Sequence[str]
) -> list[str]:
    """Return the stored nodes that `names` select, where a name may also be a node's `home`."""
    query = "SELECT key, json_extract(document, '$.home') FROM records WHERE kind = 'nodes'"
    homes, wanted = dict(connection.execute(query)), {name.casefold() for name in names}
    nodes = [
        node
        for (node,) in connection.execute(NODES)
        if settings.selects(names, node) or (homes.get(node) or "").casefold() in wanted - {""}
    ]
    if names and not nodes:
        raise InputError(f"The hub has no history of {names[0]!r}", "Name a person, group or node")
    return nodes


def expiry(node: str, now: float, keep_days: int) -> list[tuple[str, tuple[str, float]]]:
    """Return the statements that drop what is older than `keep_days`. Open incidents stay."""
    old = "FROM incidents WHERE node = ?1 AND closed_at < ?2"
    statements = [
        f"DELETE FROM thumbnails WHERE node = ?1 AND incident IN (SELECT id {old})",
        f"DELETE {old}",
        "DELETE FROM spans WHERE node = ?1 AND start < ?2",
        "DELETE FROM protection WHERE node = ?1 AND at < ?2",
    ]
    return [(sql, (node, now - keep_days * DAY_S)) for sql in statements]


def erase(connection: sqlite3.Connection, nodes: Iterable[str]) -> bool:
    """Overwrite the nodes' diaries and closed incidents. False if the log still holds a copy."""
    for node in nodes:
        with connection:  # one at a time, so that a running hub can write in between
            for statement in expiry(node, float("inf"), 0):
                connection.execute(*statement)
    busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy
