"""Lists, durations and dates in the language in use."""

from collections.abc import Sequence
from datetime import date

from penumbra.contract.language import tr

_MOST_NAMED = 8


def listed(names: Sequence[str]) -> str:
    """Write "a, b and c". The end of a long list is only counted."""
    if len(names) > _MOST_NAMED:
        more = tr("{count} more", count=len(names) - _MOST_NAMED + 1)
        names = [*names[: _MOST_NAMED - 1], more]
    if len(names) < 2:
        return "".join(names)
    return tr("{others} and {last}", others=", ".join(names[:-1]), last=names[-1])


def duration(seconds: float) -> str:
    """Write 45 s, 12 min or 3 h 20 min. A unit's symbol needs no plural and no case."""
    if round(seconds) < 90:
        return tr("{count} s", count=round(seconds))
    if (minutes := round(seconds / 60)) < 90:
        return tr("{count} min", count=minutes)
    hours, minutes = divmod(minutes, 60)
    whole = tr("{count} h", count=hours)
    return f"{whole} {tr('{count} min', count=minutes)}" if minutes else whole


def day_in_words(day: date) -> str:
    """Write Thu 31 Dec."""
    weekdays = tr("Mon Tue Wed Thu Fri Sat Sun")
    months = tr("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec")
    return tr(
        "{weekday} {day} {month}",
        weekday=_word(weekdays, day.weekday()),
        day=day.day,
        month=_word(months, day.month - 1),
    )


def _word(words: str, index: int) -> str:
    return "".join(words.split()[index : index + 1])  # a translation may have too few
