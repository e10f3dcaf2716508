"""Reads the end of a pause or an absence as people type it, in any of the six languages."""

import re
import unicodedata
from datetime import date, datetime, time, timedelta
from typing import Literal

_LONGEST_TEXT = 100
_JUST_PASSED = timedelta(days=90)  # such a date without a year is a slip, and not next year's

#: When an absence ends on its last day. Any earlier, a timer would ring before they are home.
HOME_BY = time(20)


class DateError(ValueError):
    def __init__(self, code: Literal["unreadable", "ambiguous", "passed"]) -> None:
        super().__init__(code)
        self.code = code


_MONTHS = (
    "january januar janner enero janvier gennaio januari",
    "february februar febrero fevrier febbraio februari",
    "march marz maerz marzo mars maart mrt",
    "april abril avril aprile",
    "may mai mayo maggio mei",
    "june juni junio juin giugno",
    "july juli julio juillet luglio",
    "august agosto aout augustus",
    "september septiembre septembre settembre",
    "october oktober octubre octobre ottobre",
    "november noviembre novembre",
    "december dezember diciembre decembre dicembre",
)
_WEEKDAYS = (
    "monday montag lunes lundi lunedi maandag",
    "tuesday dienstag martes mardi martedi dinsdag",
    "wednesday mittwoch miercoles mercredi mercoledi woensdag",
    "thursday donnerstag jueves jeudi giovedi donderdag",
    "friday freitag viernes vendredi venerdi vrijdag",
    "saturday samstag sonnabend sabado samedi sabato zaterdag",
    "sunday sonntag domingo dimanche domenica zondag",
)
_DAYS_AHEAD = (
    "today heute hoy aujourd'hui oggi vandaag",
    "tomorrow morgen manana demain domani",
    "ubermorgen apres-demain dopodomani overmorgen",
)
_UNITS_S = {
    word: seconds
    for seconds, words in {
        1: "s sec secs second seconds",
        60: "m min mins minute minutes minuten minuto minutos minuti minuut",
        3600: "h hr hrs hour hours std stunde stunden hora horas heure heures ora ore uur",
        86400: "d day days tag tage tagen dia dias jour jours giorno giorni dag dagen",
        604800: "w week weeks woche wochen semana semanas semaine semaines settimana settimane "
        "weken",
    }.items()
    for word in words.split()
}
_FILLERS = (
    "until till til to for in on at the of this next bis zum am um fur nachsten hasta el la las de "
    "del por durante proximo jusqu'a jusqu'au le pour pendant prochain fino al alle il per "
    "prossimo tot op om voor volgende a"
)
_FILLER = re.compile(rf"(?<!\S)(?:{'|'.join(_FILLERS.split())})(?!\S)")
_ONE = re.compile(r"\b(?:an?|one|eine?n?|una?|une|een)[ '](?=([a-z]+)$)")
_LENGTH = r"(\d{1,9}(?:[.,]\d{1,2})?)\s*([a-z]+)\s*"
_CLOCK = re.compile(
    r"(?<![\d./-])(\d\d?)(?:[:.](?=\d\d\s*(?:[ap]\.?m|uhr|uur))|:|h(?![a-z])|(?=\s*(?:[ap]\.?m|uhr|uur)))"
    r"(\d\d)?(?::(\d\d))?\s*(?:([ap])\.?m\b\.?|uhr|uur)?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|e|\.)?"
_DATES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4}|\d\d)?",
    r"(?P<day>\d\d?)(?P<either_order>[-/.])(?P<month>\d\d?)(?:[-/](?P<year>\d{4}|\d\d))?",
    rf"{_DAY} ?(?P<month>[a-z]+)\.?(?: (?P<year>\d{{4}}))?",
    rf"(?P<month>[a-z]+)\.? ?{_DAY}(?: (?P<year>\d{{4}}))?",
)


def end_from(text: str, now: datetime, *, away: bool = False) -> datetime:
    """The end that a length, a day or a time of day gives, in the time zone of `now`.

    A day without a time means the midnight that begins it or, for being `away`, `HOME_BY`.
    """
    if len(text) > _LONGEST_TEXT:
        raise DateError("unreadable")
    try:
        end = _end(_plain(text), now, HOME_BY if away else time())
        has_passed = end.timestamp() <= now.timestamp()
    except DateError:
        raise
    except (ValueError, OverflowError):
        raise DateError("unreadable") from None
    if has_passed:
        raise DateError("passed")
    return end


def length_s(text: str) -> float | None:
    """The seconds of "90s", "1h 30m" or "a week". None if the text is no length."""
    text = _plain(text[: _LONGEST_TEXT + 1])
    text = _without_fillers(_ONE.sub(lambda one: "1 " if one[1] in _UNITS_S else one[0], text))
    parts = re.findall(_LENGTH, text) if re.fullmatch(f"(?:{_LENGTH})+", text) else []
    if not parts or any(unit not in _UNITS_S for _, unit in parts):
        return None
    return sum(float(number.replace(",", ".")) * _UNITS_S[unit] for number, unit in parts)


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold().replace("\u2019", "'"))
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())


def _without_fillers(text: str) -> str:
    return " ".join(_FILLER.sub("", text).split())


def _end(text: str, now: datetime, of_day: time) -> datetime:
    # "18 uur" and "18h" are a time of day after "until", and otherwise a length.
    is_clock = re.match(r"(?:tot|jusqu'a) \d", text)
    if not is_clock and (seconds := length_s(text)) is not None:
        return datetime.fromtimestamp(now.timestamp() + seconds, now.tzinfo)
    if not is_clock and re.fullmatch(r"\d+h\d+", _without_fillers(text)):
        raise DateError("ambiguous")
    text = _without_fillers(re.sub(r",|!|(?<=[a-z]{2})\.$", " ", text))
    if re.fullmatch(r"\d{4}-\d\d-\d\d[t ]\d\d:.*", text) and not text.endswith(("m", "r")):
        end = datetime.fromisoformat(re.sub("z$", "+00:00", text).upper())
        if end.tzinfo:
            return datetime.fromtimestamp(end.timestamp(), now.tzinfo)
        return end.replace(tzinfo=now.tzinfo)
    if clock := _CLOCK.search(text):
        of_day, text = _time_of_day(clock), " ".join(text.replace(clock[0], " ", 1).split())
    today = datetime.combine(now.date(), of_day, now.tzinfo)
    if clock and not text:
        return today + timedelta(days=today <= now)
    if (weekday := _number_of(text, _WEEKDAYS)) is not None:
        ahead = (weekday - now.weekday()) % 7
        return today + timedelta(days=ahead or 7 * (today <= now or not clock))
    if (days := _number_of(text, _DAYS_AHEAD)) is not None:
        return today + timedelta(days=days)
    return datetime.combine(_date(text, now.date()), of_day, now.tzinfo)


def _time_of_day(clock: re.Match[str]) -> time:
    hour, minute, second = (int(each or 0) for each in clock.groups()[:3])
    if clock[4] and 1 <= hour <= 12:
        hour = hour % 12 + 12 * (clock[4] == "p")
    return time(hour, minute, second)


def _number_of(word: str, names: tuple[str, ...]) -> int | None:
    """Three letters will do, if only one begins with them."""
    found = [n for n, each in enumerate(names) if len(word) >= 3 and f" {word}" in f" {each}"]
    return found[0] if len(found) == 1 else None


def _date(text: str, today: date) -> date:
    first, _, rest = text.partition(" ")
    if not (found := next(filter(None, (re.fullmatch(each, text) for each in _DATES)), None)):
        if (weekday := _number_of(first.rstrip("."), _WEEKDAYS)) is None:
            raise DateError("unreadable")
        if (named := _date(rest, today)).weekday() != weekday:
            raise DateError("ambiguous")
        return named
    day, name = int(found["day"]), found["month"]
    if name.isdigit():
        month = int(name)
    elif (number := _number_of(name, _MONTHS)) is not None:
        month = number + 1
    else:
        raise DateError("unreadable")
    if order := found.groupdict().get("either_order"):
        if order == "." or (day != month and max(day, month) <= 12):  # "12.10" may be a time
            raise DateError("ambiguous")
        day, month = max(day, month), min(day, month)
    if year := found["year"]:
        return date(int(year) + 2000 * (len(year) == 2), month, day)
    earliest = today - _JUST_PASSED
    return date(earliest.year + ((month, day) < (earliest.month, earliest.day)), month, day)
