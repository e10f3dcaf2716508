"""The days' figures, and the incidents as a spreadsheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median

from penumbra.hub.clock import Clock
from penumbra.hub.days import HomeDiary, seconds_in
from penumbra.hub.incidents import MISSED, Incident
from penumbra.hub.reports import floor_s, who_was_told
from penumbra.hub.settings import HubSettings
from penumbra.hub.words import Words, kind_of

_COLUMNS = (
    *("opened", "person", "room", "node", "incident", "kind", "situation", "earlier", "confirmed"),
    *("zone", "alerted", "answered", "answered_by", "response_s", "unanswered", "closed"),
    *("closed_by", "ending", "answers", "notes", "unsure_times"),
    *("on_floor_s", "told", "came", "came_at", "injury", "action"),
)
#: Where a comma marks decimals, Excel starts a new cell at each semicolon.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+@-])')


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
    missed: int
    watched_h: float
    blind_h: float  #: or offline
    paused_h: float


@dataclass(frozen=True)
class Totals:
    alerts: int
    unanswered: int
    false_alarms: int
    missed: int
    watched_days: float  #: summed over the rooms
    false_alarms_per_day: float | None  #: for each room watched; None for less than a day
    median_response_s: float | None
    slowest_response_s: float | None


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
                got_up=sum(each.got_up_from_fall for each in own),
                false_alarms=sum(each.ending == "false_alarm" for each in own),
                missed=sum(each.ending == MISSED for each in own),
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
        unanswered=sum(each.is_unanswered for each in incidents),
        false_alarms=false_alarms,
        missed=sum(day.missed for day in days),
        watched_days=watched_days,
        false_alarms_per_day=false_alarms / watched_days if watched_days >= 1 else None,
        median_response_s=median(responses) if responses else None,
        slowest_response_s=max(responses, default=None),
    )


def as_csv(incidents: Iterable[Incident], settings: HubSettings, clock: Clock) -> bytes:
    words, sheet = Words(settings, clock), io.StringIO()
    writer = csv.DictWriter(sheet, _COLUMNS)
    writer.writeheader()
    for each in incidents:
        first, last = each.first_answer, each.closing_answer
        times = {
            "opened": each.opened_at,
            "alerted": each.alerted_at,
            "answered": first.at if first else None,
            "closed": each.closed_at,
            "came_at": each.entries.came_at,
        }
        unsure = {name for name, at in times.items() if at in each.doubtful}
        row = {
            **{k: at and clock.local(at).isoformat(timespec="seconds") for k, at in times.items()},
            **each.model_dump(include={"person", "node", "confirmed", "zone", "ending"}),
            "room": each.room or settings.room_name(each.node),
            "incident": each.id,
            "kind": kind_of(each),
            "situation": each.present_situation,
            "earlier": " | ".join(words.earlier(each)),
            "answered_by": first and first.by,
            "response_s": None if each.response_s is None else round(each.response_s),
            "unanswered": each.is_unanswered,
            "closed_by": last and last.by,
            "answers": " | ".join(words.answer(each, answer) for answer in each.answers),
            "notes": " | ".join(answer.note for answer in each.answers if answer.note),
            **each.entries.model_dump(include={"came", "injury", "action"}),
            "told": who_was_told(each),
            "on_floor_s": (lying_s := floor_s(each, clock.now())) and round(lying_s),
            "unsure_times": " ".join(sorted(unsure if each.time_known else {*unsure, "opened"})),
        }
        writer.writerow({name: _as_text(cell) for name, cell in row.items()})
    return sheet.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _as_text(cell: object) -> object:
    """Keep a spreadsheet from running a cell as a formula."""
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell
