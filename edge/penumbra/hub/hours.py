"""Times of day and a contact's weekly hours, as the settings write them."""

import re
from datetime import datetime, time
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)


def _time_of_day(value: object) -> time:
    if isinstance(value, time):
        return value
    parts = re.fullmatch(r"([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)", str(value).strip())
    if not parts:
        raise ValueError('should be a time on the 24-hour clock, such as "07:30"')
    return time(int(parts[1]) % 24, int(parts[2]))


def _span_of_day(value: object) -> tuple[time, time]:
    ends = re.split("[-\N{EN DASH}]", value) if isinstance(value, str) else value
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise ValueError('should look like "22:00-07:00"')
    return _time_of_day(ends[0]), _time_of_day(ends[1])


def _week(value: object) -> dict[str, list[tuple[time, time]]]:
    if not isinstance(value, dict):
        return {day: [_span_of_day(value)] for day in WEEKDAYS}
    week: dict[str, list[tuple[time, time]]] = {}
    for name, spans in value.items():
        if (day := name.strip().lower()) not in WEEKDAYS:
            raise ValueError(f"should name its days {', '.join(WEEKDAYS)}")
        for span in spans if isinstance(spans, list | tuple) else [spans]:
            week.setdefault(day, []).append(_span_of_day(span))
    if not week:
        raise ValueError('should give at least one day, as in { mon = "08:00-17:00" }')
    return week


TimeOfDay = Annotated[time, BeforeValidator(_time_of_day)]
Hours = Annotated[tuple[time, time], BeforeValidator(_span_of_day)]
WeeklyHours = Annotated[dict[Weekday, tuple[tuple[time, time], ...]], BeforeValidator(_week)]


def is_within(week: WeeklyHours, moment: datetime) -> bool:
    """Hours that end no later than they start run on into the next day."""
    now, day = moment.time(), moment.weekday()
    today, yesterday = (week.get(WEEKDAYS[each], ()) for each in (day, day - 1))
    return any(start <= now and (now < end or end <= start) for start, end in today) or any(
        now < end <= start for start, end in yesterday
    )


def written(week: WeeklyHours) -> str | dict[str, str | list[str]]:
    """Return the shortest form that the settings take."""
    days: dict[str, str | list[str]] = {}
    for day in (each for each in WEEKDAYS if each in week):
        spans = [f"{start:%H:%M}-{end:%H:%M}" for start, end in sorted(set(week[day]))]
        days[day] = spans if len(spans) > 1 else spans[0]
    monday = days.get("mon")
    return monday if isinstance(monday, str) and days == dict.fromkeys(WEEKDAYS, monday) else days
